#pragma once

#include <optional>

#include "recipe/recipe.hpp"

namespace halfpixel {

/// The value of a type that `marker` stands for. None if no sample can have it.
std::optional<double> marker_in(DType dtype, double marker);

/// The same weights, with samples of the value `missing` left out of every sum. Throws Error for
/// a recipe that does more to the values than weigh them.
Recipe leaving_out(double missing, Recipe recipe);

}  // namespace halfpixel
