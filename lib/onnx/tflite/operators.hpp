// The resizes of a .tflite file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel::onnx::tflite {

/// RESIZE_BILINEAR or RESIZE_NEAREST_NEIGHBOR.
struct Resize {
  /// That of its output.
  std::string name;
  /// Empty for the first.
  std::string subgraph;
  bool is_nearest = false;
  bool align_corners = false;
  bool half_pixel_centers = false;
  /// A quantised tensor's is that of its integers.
  std::optional<DType> dtype;
  /// NHWC, with -1 for a length that varies.
  Shape input;
  Shape output;
};

bool is_tflite(std::string_view file);

/// Reads no weights. Throws Error for a file that is damaged, or has over `most` resizes.
std::vector<Resize> resizes_in(std::string_view file, std::size_t most);

}  // namespace halfpixel::onnx::tflite
