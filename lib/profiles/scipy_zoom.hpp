// scipy.ndimage.zoom, and the Gaussian that scikit-image runs before it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profiles/call.hpp"

namespace halfpixel {

struct ZoomAxis {
  int axis = 0;
  std::int64_t input = 1;
  std::int64_t output = 1;
  /// Of the Gaussian that is run first; 0 for none.
  double sigma = 0;
};

struct Zoom {
  /// The axes of the array that SciPy is given.
  std::vector<ZoomAxis> axes;
  int order = 0;
  /// SciPy's word for the edge rule.
  std::string_view mode;
  bool grid_mode = false;
  double cval = 0;
  /// SciPy 1.17 starts the prefilter of `reflect` slightly off, which shows on short axes.
  bool before_1_18 = false;
  /// How a sum becomes an integer.
  Rounding rounding = Rounding::half_away;
  /// Floats are summed in SciPy's own order, as integers always are, and not one axis at a time.
  bool keeps_last_bits = false;
};

/// With the call's order and fill. A scale's lengths are rounded half to even, and may be 0.
Zoom zoom_of(const Call& call, std::string_view mode);

/// What each output reads along an axis: samples, or from order 2 on the spline's coefficients.
Taps spline_taps(const Zoom& zoom, const ZoomAxis& axis);
AxisMap map_of(const Zoom& zoom, const ZoomAxis& axis);

/// Adds the steps, which keep the recipe's type, and sets the maps.
void add_zoom(Recipe& recipe, const Zoom& zoom);

}  // namespace halfpixel
