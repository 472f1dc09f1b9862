#pragma once

#include <array>

namespace halfpixel {

/// Takes a coordinate to `coordinate * scale + offset`.
struct Affine {
  double scale = 1;
  double offset = 0;

  double operator()(double coordinate) const { return (coordinate * scale) + offset; }
};

/// Where boxes and keypoints go, through every step. Coordinates run from 0 at the first
/// pixel's outer edge, so that pixel k has its centre at k + 0.5.
struct Mapping {
  /// The W, H and D axes; without a layout, the last three.
  struct Axes {
    Affine x;
    Affine y;
    Affine z;
    /// After a quarter turn, `x` gives the new x from the old y, and `y` the new y from the old x.
    bool swaps_xy = false;

    /// The new x and y of a point.
    std::array<double, 2> operator()(double old_x, double old_y) const {
      return {x(swaps_xy ? old_y : old_x), y(swaps_xy ? old_x : old_y)};
    }
  };

  Axes forward;  ///< From the input to the output.
  Axes inverse;  ///< From the output to the input.
};

}  // namespace halfpixel
