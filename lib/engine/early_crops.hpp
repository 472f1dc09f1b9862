#pragma once

#include "recipe/recipe.hpp"

namespace halfpixel {

/// Moves each crop as far forward as it can go, or into the table of the step before it on its
/// axis, so that nothing is computed and then dropped. The result stays the same.
void crop_early(Recipe& recipe);

}  // namespace halfpixel
