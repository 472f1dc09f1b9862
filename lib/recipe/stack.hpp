// Where the pieces of a Stack come from, and where they go.
#pragma once

#include "recipe/recipe.hpp"

namespace halfpixel {

/// The part of the step's input, or of its canvas, that a piece's recipe gets.
View source_of(const Stack::Piece& piece, const View& input, const View& canvas);

/// The part of the output that the piece at `index` fills. The rest of its entry is set to zero.
MutableView prepare_place(const Stack& stack, std::int64_t index, const MutableView& output);

/// Sets the entries after the last piece to zero.
void clear_unused(const Stack& stack, const MutableView& output);

}  // namespace halfpixel
