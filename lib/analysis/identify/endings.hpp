#pragma once

#include "analysis/identify/candidate.hpp"
#include "analysis/identify/levels.hpp"

namespace halfpixel::diagnosis {

/// The candidate with each ending that could turn the result of its `recipe` into the output, the
/// likeliest first. `levels` lead from one to the other, where those differ.
std::vector<Candidate> with_endings(const Candidate& candidate, const Recipe& recipe,
                                    const std::optional<Levels>& levels);

/// The colours of the lead's first and last corner, as `--fill` would give them. What a region
/// reads beyond the input shows in one of those.
std::vector<std::vector<double>> corner_fills(const Scene& scene);

}  // namespace halfpixel::diagnosis
