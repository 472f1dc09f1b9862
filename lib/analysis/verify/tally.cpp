#include "analysis/verify/tally.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace halfpixel::golden {

void Tally::add(const Outcome& outcome) {
  for (std::size_t unit = 0; unit < largest_errors.size(); ++unit) {
    largest_errors.at(unit) = std::max(largest_errors.at(unit), outcome.errors.at(unit));
  }
  if (outcome.verdict == Outcome::Verdict::passed) {
    ++passed;
    if (!outcome.compared) ++rejected;
    if (outcome.modelled) ++modelled;
  } else {
    ++(outcome.verdict == Outcome::Verdict::failed ? failed : refused);
  }
}

void Verification::add(const Recording& recording, int threads) {
  FrameworkResult& result = frameworks[recording.framework];
  if (recording.is_recorded) result.evidence = "recorded";
  if (std::ranges::count(result.versions, recording.version) == 0) {
    result.versions.push_back(recording.version);
  }
  for (std::int64_t index = 0; const Case& golden : recording.cases) {
    const Outcome outcome = check(golden, threads);
    for (Tally* tally : {&total, &result.total, &result.modes[golden.label]}) tally->add(outcome);
    if (outcome.verdict == Outcome::Verdict::failed) {
      const std::string request =
          concat(golden.input.dtype(), " ", golden.input.shape(), " ", golden.flags);
      failures.push_back({recording.path, index, request, outcome.reason});
    }
    ++index;
  }
}

}  // namespace halfpixel::golden
