// Moves the steps that only move samples to where they cost least. The result stays the same.
#pragma once

#include "recipe/recipe.hpp"

namespace halfpixel {

/// Moves each crop as far forward as it can go, or into the table of the step before it on its
/// axis, so that nothing is computed and then dropped.
void crop_early(Recipe& recipe);

/// Puts off each transposition until the passes after it have made the array smallest.
void transpose_late(Recipe& recipe);

}  // namespace halfpixel
