#pragma once

#include <span>

#include "analysis/measure/planes.hpp"
#include "halfpixel/diff.hpp"

namespace halfpixel {

struct ShiftFit {
  /// Its `explained` leaves aside what a difference in sharpness accounts for.
  Shift shift;
  /// The share of the whole coarse difference that the shift alone accounts for.
  double share = 0;
  /// How many places were compared.
  std::int64_t points = 0;
  /// Far more parts of the picture bear it out than chance would allow. Heavy aliasing can leave a
  /// true shift with little explained, but not with the parts in disagreement.
  bool is_consistent = false;
};

/// The grids all have one size and finite values.
ShiftFit fit_shift(std::span<const GridPair> pairs);

/// The largest distance that the shift moves any pixel along an axis.
double reach_of(const Shift& shift);

}  // namespace halfpixel
