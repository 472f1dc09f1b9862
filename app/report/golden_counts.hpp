#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/compare/contenders.hpp"
#include "golden/golden.hpp"

namespace halfpixel::report {

/// How this build fares on the shipped goldens of the profiles in a report.
class GoldenCounts {
 public:
  /// Runs the goldens of these contenders' frameworks.
  GoldenCounts(const std::vector<const compare::Contender*>& contenders, int threads);

  /// Those of a profile's mode. Null for any other contender, or if it has none.
  [[nodiscard]] const golden::Tally* of(const compare::Contender& contender) const;
  /// "212 of 212", "none" for a profile without any, or nothing.
  [[nodiscard]] std::string text_of(const compare::Contender& contender) const;

 private:
  std::map<std::string, golden::FrameworkResult, std::less<>> frameworks_;
};

}  // namespace halfpixel::report
