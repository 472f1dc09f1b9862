// The two halves of the size rule `scaled`: where its factor comes from, and how it rounds.
#pragma once

#include <string>

#include "analysis/identify/size_guesses.hpp"

namespace halfpixel::diagnosis {

struct RuleText {
  std::string text;
  double oddness = 0;
};

/// Rules without a rounding, from the round lengths within `slack` of the estimates.
std::vector<RuleText> guess_scalings(std::span<const SizeEstimate> estimates, double slack,
                                     std::int64_t multiple);

/// Keys to append to one.
std::vector<RuleText> usual_roundings(std::int64_t multiple);

}  // namespace halfpixel::diagnosis
