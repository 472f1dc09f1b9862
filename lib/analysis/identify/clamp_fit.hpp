// Finds the ends of a clamp, such as a CT's window.
#pragma once

#include "analysis/identify/trials.hpp"

namespace halfpixel::diagnosis {

/// `start` with those clamps, before or after its resize, that bring it much nearer or that give
/// the outputs their plateaus.
std::vector<Candidate> with_fitted_clamps(Trials& trials, const Attempt& start,
                                          const Budget& budget);

/// With each end at the nearest of some dozens of round values within the input's range.
Candidate with_round_ends(Candidate clamped);

}  // namespace halfpixel::diagnosis
