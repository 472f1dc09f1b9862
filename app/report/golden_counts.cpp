#include "report/golden_counts.hpp"

#include "core/for_each.hpp"
#include "core/text.hpp"
#include "plan/catalog.hpp"

namespace halfpixel::report {

using compare::Contender;

GoldenCounts::GoldenCounts(const std::vector<const Contender*>& contenders, int threads) {
  for (const Contender* contender : contenders) {
    if (contender->source != Contender::Source::profile) continue;
    frameworks_.try_emplace(std::string(profile_info(contender->request.like).framework));
  }
  for_each_index(frameworks_.size(), threads, [&](std::size_t k) {
    auto& [name, result] = *std::next(frameworks_.begin(), static_cast<std::ptrdiff_t>(k));
    try {
      result = golden::verify(golden::shipped_folder(), name, 1).frameworks.at(name);
    } catch (const Error&) {
      // It has no goldens, or they are not installed. Its rows then say "none".
      result = {};
    }
  });
}

const golden::Tally* GoldenCounts::of(const Contender& contender) const {
  if (contender.source != Contender::Source::profile) return nullptr;
  const ProfileInfo profile = profile_info(contender.request.like);
  const auto& modes = frameworks_.find(profile.framework)->second.modes;
  const auto found = modes.find(std::string(profile.mode.label));
  return found == modes.end() ? nullptr : &found->second;
}

std::string GoldenCounts::text_of(const Contender& contender) const {
  if (const golden::Tally* tally = of(contender)) {
    // A spreadsheet would read "9/12" as a date.
    return concat(tally->passed, " of ", tally->passed + tally->failed);
  }
  return contender.source == Contender::Source::profile ? "none" : "";
}

}  // namespace halfpixel::report
