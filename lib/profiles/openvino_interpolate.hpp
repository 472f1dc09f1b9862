// What OpenVINO's CPU plug-in computes for an Interpolate node, however that was made.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "profiles/call.hpp"

namespace halfpixel::openvino {

struct Interpolate {
  std::string_view mode;
  Coord coord = Coord::half_pixel;
  /// Absent for `simple`, which rounds up when shrinking, else down.
  std::optional<Nearest> nearest;
  bool antialias = false;
  float cube_coeff = -0.75F;
  /// Those that the kernel resamples, outermost first.
  std::vector<CallAxis> axes;
  /// Of the tensor that the kernel gets.
  std::size_t rank = 4;
};

Recipe interpolate(const Call& call, const Interpolate& node);

}  // namespace halfpixel::openvino
