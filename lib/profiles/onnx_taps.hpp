// Tables from each output's source coordinate: ONNX Runtime's, which other runtimes follow.
#pragma once

#include "profiles/onnx_operator.hpp"

namespace halfpixel {

/// Keys' cubic, bracketed as antialiasing windows have it.
float windowed_cubic(float x, float a);
/// Beyond this, an output is extrapolated whatever its taps, and its index might not fit.
float within_reach(double coordinate, std::int64_t length);

/// The nearest index, not yet clamped, where what is within `tolerance` of a tie is one.
std::int64_t index_near_tie(double coordinate, std::int64_t length, Nearest rule, float tolerance);

/// Two taps for each coordinate, which is first clamped to the axis. Weights are float32.
Taps clamped_linear_taps(std::span<const double> coordinates, std::int64_t length);
/// Linear taps for `outputs` exact coordinates on a line, which are first clamped to the axis.
Taps linear_taps_along(const AxisMap& map, std::int64_t length, std::int64_t outputs);

/// Linear weights that add up to 2^bits, from a truncated coordinate.
Taps fixed_linear_taps(std::span<const double> coordinates, std::int64_t length, int bits);

Taps four_cubic_taps(std::span<const double> coordinates, std::int64_t length, float a,
                     bool exclude_outside);

/// ONNX Runtime's antialiasing linear or cubic window, which widens on a shrinking axis.
Taps windowed_taps(const OnnxAxis& axis, std::span<const double> coordinates,
                   const Profile& profile);

}  // namespace halfpixel
