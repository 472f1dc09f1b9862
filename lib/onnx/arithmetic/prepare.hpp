#pragma once

#include "recipe/recipe.hpp"

namespace halfpixel::graph {

/// The same result from fewer samples. A kernel reads only what its taps name, but a graph would
/// turn and cast the rest too, so crops before the sums drop what those do not read.
Recipe with_early_crops(Recipe recipe);

/// The weights that the prefilter's recursions amount to, on an axis of this length.
Taps taps_of(SplinePrefilter prefilter, std::int64_t length);

}  // namespace halfpixel::graph
