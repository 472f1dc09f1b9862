#pragma once

#include "analysis/compare/comparison.hpp"
#include "pipeline/pipeline.hpp"

namespace halfpixel::compare {

/// What every mode shares.
struct SharedInput {
  std::string name;
  View input;
  /// The steps that made `input` of the file.
  Pipeline before;
  /// Empty where the request fits no layout; `layout` is then a guess.
  std::string named_layout;
  std::string layout;
  /// Of all its values, and of the ordinary ones.
  double magnitude = 255;
  double ordinary_magnitude = 255;
};

/// Runs one mode's contenders and groups their results. `share` is their part of all contenders.
ModeComparison compare_mode(Family family, const std::vector<Contender>& contenders,
                            const SharedInput& subject, const Settings& settings, double share);

}  // namespace halfpixel::compare
