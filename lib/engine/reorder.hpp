// Moves the steps that only move samples to where they cost least. The result stays the same.
#pragma once

#include "recipe/recipe.hpp"

namespace halfpixel {

/// Moves each crop as far forward as it can go, or into the table of the step before it on its
/// axis, so that nothing is computed and then dropped. Other picks that shrink pass conversions.
void crop_early(Recipe& recipe);

/// Whether a step is a conversion that refuses nothing, so that samples may be dropped before it.
bool converts_any_value(const Step& step);

/// Puts off each transposition until the passes after it have made the array smallest.
void transpose_late(Recipe& recipe);

/// Puts off each flip of the first axis as far as it can go, so that the passes that it crosses
/// read their rows from the top.
void flip_late(Recipe& recipe);

/// Whether it picks consecutive samples.
bool is_crop(const Gather& gather);

/// Reverses an axis of this length.
Gather flip_of(int axis, std::int64_t length);

}  // namespace halfpixel
