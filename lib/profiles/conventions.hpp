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
  /// Integers become float64 from 0 to 1 before they are blended or made grey.
  bool mixes_floats = false;
  /// How its users open a file.
  std::string_view reader = "native";
  CropRounding crop_rounding = CropRounding::floor;
  /// For each rank at which the library knows only one layout, that one.
  std::vector<std::string_view> layouts;
};

}  // namespace halfpixel
