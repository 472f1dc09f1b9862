// Two resizes have too many sizes and methods between them to plan each. Plain filters in floats,
// on one channel, are a hundred times cheaper, and rank them.
#pragma once

#include "analysis/identify/budget.hpp"
#include "analysis/identify/scenes.hpp"

namespace halfpixel::diagnosis {

/// A filter, and the usual methods that come within rounding of it.
struct SketchFilter {
  Mode mode;
  bool antialias;
  double cubic_a;
  std::string_view on_bytes;
  /// Empty if there is none.
  std::string_view on_floats;
  double oddness;
  /// Only the last resize has another.
  Sampling sampling = Sampling::centres;
};

struct SketchOfTwo {
  const Fit* fit = nullptr;
  const SketchFilter* first = nullptr;
  const SketchFilter* last = nullptr;
};

/// The few dozen that come nearest to the scene's lead, best first. `fits` have the likeliest
/// first, and the later ones are left out beyond so much `work`.
std::vector<SketchOfTwo> sketch_two_resizes(const Scene& scene, std::span<const Fit* const> fits,
                                            std::int64_t work, Budget& budget, int threads);

}  // namespace halfpixel::diagnosis
