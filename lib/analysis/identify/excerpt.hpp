// A few outputs of a recipe, for the cost of only those.
#pragma once

#include "analysis/measure/weights.hpp"

namespace halfpixel::diagnosis {

/// Some positions on each axis, which select the grid of their combinations.
using Picks = std::vector<Indices>;

/// A dense copy of the picked elements.
Tensor picked(const View& view, const Picks& picks);

/// False for a recipe that cuts axes up, stacks tiles or leaves out missing samples; and for one
/// that clips each slice to its own range, whose excerpts are clipped to the whole one.
bool has_excerpts(const Recipe& recipe);

/// The picked elements of the result of a recipe, in its own arithmetic. `range` is that of the
/// whole input. Every channel must be picked. `elements` grows by the number that its steps read.
Tensor run_excerpt(const Recipe& recipe, const View& input, ValueRange range, const Picks& picks,
                   std::int64_t* elements = nullptr);

/// How many elements of the input those are made from.
std::int64_t elements_behind(const Recipe& recipe, const Picks& picks);

/// The smallest and largest of the finite elements.
ValueRange finite_range(const View& dense);

/// The distinct samples that some taps read.
Indices sources_of(const Taps& taps);

/// The same taps, for an axis that holds only `sources`.
Taps renumbered(Taps taps, const Indices& sources);

}  // namespace halfpixel::diagnosis
