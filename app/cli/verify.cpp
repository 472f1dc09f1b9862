#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/report_flag.hpp"
#include "core/text.hpp"
#include "golden/golden.hpp"
#include "halfpixel/plan.hpp"
#include "report/figures.hpp"
#include "report/verify_report.hpp"

namespace halfpixel::cli {
namespace {

using golden::Tally;
using golden::Verification;
using Json = nlohmann::ordered_json;

constexpr std::size_t failures_in_table = 20;
constexpr int label_width = 34;

Json to_json(const Tally& tally) {
  constexpr std::array units{"levels", "relative", "float16_ulps"};
  Json errors = Json::object();
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (const auto error = tally.largest_errors.at(unit)) errors[units.at(unit)] = *error;
  }
  return {{"cases", tally.cases()},   {"passed", tally.passed},     {"failed", tally.failed},
          {"refused", tally.refused}, {"rejected", tally.rejected}, {"modelled", tally.modelled},
          {"largest_error", errors}};
}

Json to_json(const Verification& verification) {
  Json result = to_json(verification.total);
  result["instruction_set"] = instruction_set();
  for (const auto& [name, framework] : verification.frameworks) {
    Json entry{{"name", name}, {"evidence", framework.evidence}, {"versions", framework.versions}};
    entry.update(to_json(framework.total));
    for (const auto& [mode, tally] : framework.modes) entry["modes"][mode] = to_json(tally);
    result["frameworks"].push_back(entry);
  }
  result["failures"] = Json::array();
  for (const auto& [file, index, request, reason] : verification.failures) {
    result["failures"].push_back(
        {{"file", file.string()}, {"case", index}, {"request", request}, {"reason", reason}});
  }
  return result;
}

void print_row(std::string_view label, const std::array<std::string, 4>& counts,
               std::string_view error) {
  std::cout << std::left << std::setw(label_width) << label << std::right;
  for (const std::string& count : counts) std::cout << std::setw(9) << count;
  std::cout << "  " << error << '\n';
}

void print_row(std::string_view label, const Tally& tally) {
  const auto unless_zero = [](std::int64_t count) { return count == 0 ? "-" : to_text(count); };
  print_row(label,
            {to_text(tally.passed), to_text(tally.failed), unless_zero(tally.refused),
             unless_zero(tally.modelled)},
            golden::largest_error_text(tally));
}

void print_table(const Verification& verification) {
  print_row("", {"passed", "failed", "refused", "modelled"}, "largest error");
  for (const auto& [name, framework] : verification.frameworks) {
    std::cout << name << " (" << framework.evidence << ": " << join(framework.versions, ", ")
              << ")\n";
    for (const auto& [mode, tally] : framework.modes) print_row("  " + mode, tally);
  }
  std::cout << "\nA float's error is a share of the input's largest magnitude.\n";

  const auto& failures = verification.failures;
  for (const auto& [file, index, request, reason] :
       std::span(failures).first(std::min(failures.size(), failures_in_table))) {
    std::cout << concat("\n", file.string(), ", case ", index, "\n  ", request, "\n  ", reason,
                        "\n");
  }
  if (failures.size() > failures_in_table) std::cout << "\n--json lists every failure.\n";

  const Tally& total = verification.total;
  std::cout << concat("\n", total.passed, " passed (", total.rejected, " by rejecting what the ",
                      "framework rejects), ", total.failed, " failed, ", total.refused,
                      " refused for having no right answer\n");
}

int run_verify(const Arguments& arguments) {
  const auto folder = arguments.value("FOLDER");
  files::Guard guard = guard_of(arguments);
  if (folder) {
    for (const auto& path : golden::find_recordings(*folder)) guard.add_input(path);
  }
  const auto report = report_file(arguments, guard);
  const Verification verification =
      golden::verify(folder ? std::filesystem::path(*folder) : golden::shipped_folder(),
                     arguments.value("framework").value_or(""), arguments.threads());
  const std::string json = report::json_text(to_json(verification));
  if (report) report->write(report::verify_document(verification, json));
  if (arguments.json()) {
    std::cout << json << '\n';
  } else {
    print_table(verification);
  }
  return verification.total.failed == 0 ? exit_done : exit_differs;
}

}  // namespace

Command verify_command() {
  return {
      "verify",
      "Check this build against what the real frameworks returned",
      {"verify", "verify --framework pillow --json", "verify my-goldens/ --report goldens.html"},
      {{"FOLDER", "", "Goldens from scripts/record, or one file of them (default: those shipped)"},
       {"framework", "NAME", "Check only this framework, or a set of chains such as presets"},
       report_flag(),
       overwrite_flag(),
       threads_flag()},
      run_verify};
}

}  // namespace halfpixel::cli
