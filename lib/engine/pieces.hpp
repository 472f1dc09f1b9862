#pragma once

#include "recipe/recipe.hpp"

namespace halfpixel {

/// Steps that give the same bytes, but take a spline's channels or slices one at a time, as a
/// `Stack`. Empty if nothing would change.
std::vector<Step> in_pieces(std::span<const Step> steps, const TensorType& input);

}  // namespace halfpixel
