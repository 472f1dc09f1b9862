// A spline's recipe holds its whole input as doubles, several times over. Its prefilter forgets a
// sample within a few dozen others, though, so overlapping bands give the same result.
#pragma once

#include <optional>

#include "halfpixel/tensor.hpp"

namespace halfpixel {
struct Recipe;
}

namespace halfpixel::compare {

/// Runs the recipe on bands of about `band_values` input values, and uses it up. Nothing, and the
/// recipe stays, unless it has a spline, the input is large, and every step and value allows it.
std::optional<Tensor> run_in_bands(Recipe& recipe, const View& input, std::int64_t band_values,
                                   int threads);

}  // namespace halfpixel::compare
