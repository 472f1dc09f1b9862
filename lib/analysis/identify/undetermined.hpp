// What the pairs leave open, and the sizes that would settle it.
#pragma once

#include "analysis/identify/trials.hpp"

namespace halfpixel::diagnosis {

/// The words of `resize` for a request, with each group's method first.
std::vector<std::string> words_of(const Request& request, const Reading& reading);

/// Where likely rivals of the `first` answer would part from it. `ties` are exact, and the same on
/// the pairs as `first`, which may be named steps.
std::vector<Undetermined> undetermined_by(const Request& first, std::span<const Attempt> ties);

/// Of the core sweep, the sizes at which the first tie's method parts from the most others.
std::optional<Sizes> splitting_sizes(std::span<const Attempt> ties);

}  // namespace halfpixel::diagnosis
