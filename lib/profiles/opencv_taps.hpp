// Where cv::resize samples, and with which weights.
#pragma once

#include <array>

#include "profiles/call.hpp"
#include "recipe/filters.hpp"

namespace halfpixel::opencv {

struct Axis {
  int axis = 0;
  std::int64_t input = 1;
  std::int64_t output = 1;
  /// fx or fy: the factor given, or else the ratio of the lengths.
  double zoom = 1;

  /// Through two divisions, so not always input / output.
  [[nodiscard]] double step() const { return 1 / zoom; }
};

/// `area` is what INTER_AREA does when either axis grows.
enum class Kernel : std::uint8_t { linear, area, cubic, lanczos4 };

/// The last weight is what the others leave of 1.
template <class Real>
std::array<Real, 4> cubic_weights(Real t, Real a = -0.75) {
  const Real before = cubic_far(t + 1, a);
  const Real left = cubic_near(t, a);
  const Real right = cubic_near(1 - t, a);
  return {before, left, right, 1 - before - left - right};
}

/// float32 coordinates and weights. Beyond the outer centres, a horizontal linear pass takes the
/// edge sample alone, while a vertical one blends it with itself.
Taps interpolating_taps(const Axis& axis, Kernel kernel, bool horizontal);

/// INTER_AREA's overlaps, on an axis that does not grow.
Taps overlap_taps(const Axis& axis);

/// INTER_LINEAR_EXACT: whole weights that add up to 2^bits.
Taps exact_linear_taps(const Axis& axis, int bits);

/// The model of IPP: linear or cubic, with coordinates and weights in double.
Taps ipp_taps(const Axis& axis, Kernel kernel);

}  // namespace halfpixel::opencv
