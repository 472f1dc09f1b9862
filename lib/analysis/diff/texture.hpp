// How the fine detail of one side relates to that of the other, as a list of figures. Any filter of
// the same samples leaves the coarse picture predictable from the other side. Aliasing folds fine
// detail into it, which nothing predicts.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/sides.hpp"

namespace halfpixel::causes {

struct Texture {
  bool b_is_softer = false;
  /// Of the sharp side's fine detail to the soft side's.
  double ratio = 1;
  /// The least variance, in square pixels, of a blur that would give the coarse picture.
  double blur = 0;
  /// The mean square of the difference, beside the sharp side's fine detail.
  double excess = 0;
  /// None depends on the sides' order or range. softness.cpp's network is fitted to them.
  std::vector<double> figures;
};

/// Nothing for sides that are too small or too flat to tell.
std::optional<Texture> texture_of(const Sides& sides);

}  // namespace halfpixel::causes
