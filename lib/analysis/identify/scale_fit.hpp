// Finds the factor behind a resize by scale. Its output length only bounds the factor, yet many
// frameworks place their samples by it.
#pragma once

#include "analysis/identify/scenes.hpp"
#include "analysis/measure/methods.hpp"

namespace halfpixel::diagnosis {

struct ScaleGuess {
  Geometry geometry;
  std::vector<const Method*> methods;
};

/// Factors as people type them, one for all axes, that could give the scene's lengths.
std::vector<Geometry> round_scales(const Scene& scene, const View& input, const View& output);

/// `base` is the scene's request without a geometry, and `target` the output with the scene's
/// axes, on the input's scale.
/// Unless it `fits`, it guesses only ratios of the lengths.
std::vector<ScaleGuess> guess_scales(const Scene& scene, const Request& base, const View& input,
                                     const View& target, const std::vector<const Method*>& methods,
                                     bool fits, int threads);

}  // namespace halfpixel::diagnosis
