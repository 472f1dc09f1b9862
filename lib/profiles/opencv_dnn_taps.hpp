// Where the Resize layer of OpenCV's dnn module samples, and with which weights.
#pragma once

#include "profiles/onnx_operator.hpp"

namespace halfpixel::opencv_dnn {

/// In float32, from the distance between two outputs, which is worked out first.
std::vector<double> coordinates_of(const OnnxAxis& axis, Coord coord, float step);

/// For sums of the kind `Sum::lerp`.
Taps linear_taps(std::span<const double> coordinates, std::int64_t length);

Taps cubic_taps(std::span<const double> coordinates, std::int64_t length, float a,
                bool exclude_outside);

/// The linear or cubic window, which widens with a `step` above 1. Edges are always clamped.
Taps antialiased_taps(std::span<const double> coordinates, std::int64_t length, float step,
                      const Profile& profile);

}  // namespace halfpixel::opencv_dnn
