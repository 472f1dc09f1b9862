#pragma once

#include "halfpixel/request.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel {

/// Every step of a request, in the framework's own order and arithmetic.
Recipe make_recipe(const Request& request, const TensorType& input);

}  // namespace halfpixel
