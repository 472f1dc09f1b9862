#pragma once

#include "analysis/identify/candidate.hpp"
#include "analysis/identify/levels.hpp"

namespace halfpixel::diagnosis {

/// The candidate with each ending that could turn the result of its `recipe` into the output, the
/// likeliest first. `levels` lead from one to the other, where those differ.
std::vector<Candidate> with_endings(const Candidate& candidate, const Recipe& recipe,
                                    const std::optional<Levels>& levels);

}  // namespace halfpixel::diagnosis
