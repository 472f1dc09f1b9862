#include "report/verify_report.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "halfpixel/plan.hpp"

namespace halfpixel::report {
namespace {

Table count_table(std::string title, std::string second_key) {
  return {std::move(title),
          {{"framework", "framework"},
           {second_key, second_key},
           {"evidence", "evidence"},
           {"passed", "passed"},
           {"failed", "failed"},
           {"refused", "refused"},
           {"modelled", "modelled"},
           {"largest_error", "largest error"}}};
}

void add_row(Table& table, const std::string& framework, const std::string& second,
             std::string_view evidence, const golden::Tally& tally) {
  table.rows.push_back({framework, second, evidence, tally.passed, tally.failed, tally.refused,
                        tally.modelled, golden::largest_error_text(tally)});
}

/// Failures count first, then errors in levels, then those of floats.
template <class Entries, class TallyOf>
auto worst_tally_first(const Entries& entries, const TallyOf& tally_of) {
  std::vector<std::pair<std::string, typename Entries::mapped_type>> sorted(entries.begin(),
                                                                            entries.end());
  std::ranges::stable_sort(sorted, std::greater(), [&](const auto& entry) {
    const golden::Tally& tally = tally_of(entry.second);
    const auto& [levels, floats, halves] = tally.largest_errors;
    return std::tuple(tally.failed, levels.value_or(0), floats.value_or(0), halves.value_or(0));
  });
  return sorted;
}

}  // namespace

Document verify_document(const golden::Verification& verification, std::string json) {
  const golden::Tally& total = verification.total;
  Document document{
      .title = concat("This build (instruction set: ", instruction_set(), ") against the goldens"),
      .finding = total.failed == 0 ? concat("All ", total.passed, " goldens pass.")
                                   : concat(total.failed, " of ", total.cases(), " goldens fail."),
      .footnotes =
          {"Refused cases are those that the framework accepts but has no right answer for. "
           "Modelled ones are held to a stated bound. A float's error is a share of the "
           "input's largest magnitude."},
      .json = std::move(json)};

  Table failures{
      .title = "Failures",
      .columns = {{"file", "file"}, {"case", "case"}, {"request", "request"}, {"reason", "reason"}},
      .in_csv = false};
  for (const auto& [file, index, request, reason] : verification.failures) {
    failures.rows.push_back({file.string(), index, request, reason});
  }
  if (!failures.rows.empty()) document.tables.push_back(failures);

  Table frameworks = count_table("By framework", "versions");
  frameworks.in_csv = false;
  Table modes = count_table("By mode", "mode");
  const auto sorted = worst_tally_first(
      verification.frameworks, [](const auto& one) -> const golden::Tally& { return one.total; });
  for (const auto& [name, framework] : sorted) {
    add_row(frameworks, name, join(framework.versions, ", "), framework.evidence, framework.total);
    for (const auto& [mode, tally] : worst_tally_first(framework.modes, std::identity()))
      add_row(modes, name, mode, framework.evidence, tally);
  }
  if (sorted.size() > 1) {
    const auto& [name, worst] = sorted.front();
    const std::string error = golden::largest_error_text(worst.total);
    if (total.failed > 0) {
      document.finding += concat(" ", name, " fails most: ", worst.total.failed, " of its ",
                                 worst.total.cases(), ".");
    } else if (error != "0") {
      document.finding += concat(" The largest error is that of ", name, ": ", error, ".");
    }
  }
  document.tables.insert(document.tables.end(), {frameworks, modes});
  return document;
}

}  // namespace halfpixel::report
