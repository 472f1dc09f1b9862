// What a library does around its resize.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "halfpixel/request.hpp"
#include "recipe/arithmetic.hpp"

namespace halfpixel {

/// How red, green and blue become grey.
struct Luma {
  std::array<double, 3> weights;
  Arithmetic arithmetic;
  /// Each channel is first multiplied by this, in float32.
  double prescale = 1;
};

/// Rec. 601, rounded to nearest.
inline Luma plain_luma(DType dtype) {
  const bool wide = size_of(dtype) == 8 || dtype == DType::int32;
  return {{0.299, 0.587, 0.114},
          {wide ? Precision::float64 : Precision::float32, Sum::fused, {dtype}}};
}

struct Conventions {
  Luma (*luma)(DType) = plain_luma;
  /// Transparent pixels are laid over white. Nearly every library just leaves alpha out.
  bool blends_alpha = false;
  /// Integers become float64 from 0 to 1 before they are resized, blended or made grey.
  bool mixes_floats = false;
  /// It resizes scans where they lie, by their spacing.
  bool is_for_scans = false;
  /// Its filters above the linear one are splines, each of whose outputs depends on a whole line.
  bool has_splines = false;
  /// Its resize takes only lengths, and no factor.
  bool takes_only_lengths = false;
  bool needs_gpu = false;
  /// How its users open a file.
  std::string_view reader = "native";
  CropRounding crop_rounding = CropRounding::floor;
  /// For each rank at which the library knows only one layout, that one.
  std::vector<std::string_view> layouts;
};

}  // namespace halfpixel
