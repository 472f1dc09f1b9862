// A real OpenCV, which the core library does not link: whoever has one lends it to a comparison.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "halfpixel/request.hpp"

namespace halfpixel::compare {

struct LiveOpenCv {
  /// The profile that stands for it in one of its modes.
  std::string (*profile)(std::string_view mode) = nullptr;
  /// Throws Error where the library does.
  Tensor (*resize)(const View& input, const Request& request) = nullptr;
};

/// What a request asks of a library that resizes one picture at a time.
struct PictureCall {
  int height_axis = 0;
  int width_axis = 0;
  std::optional<int> channel_axis;
  /// Absent where the request gives the factors instead.
  std::optional<Size> size;
  double width_scale = 1;
  double height_scale = 1;
  /// That of the request's profile.
  std::string_view mode;
};

/// Throws Error unless the request resizes the height and the width alone.
PictureCall picture_call(const Request& request, const View& input);

}  // namespace halfpixel::compare
