#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "json/frameworks.hpp"

namespace halfpixel::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string accepted_values(const FrameworkInfo::Key& key) {
  if (key.kind == "toggle") return "true, false";
  if (key.kind == "number") return "a number";
  if (key.kind == "numbers") return "a number for each axis, joined with colons";
  return join(key.choices, ", ") + (key.name == "version" ? ", latest" : "");
}

void print_overview() {
  std::cout << std::left;
  for (const FrameworkInfo& framework : catalog()) {
    std::cout << std::setw(19) << framework.name << std::setw(12) << framework.evidence
              << join(framework.mode_labels(), ", ") << '\n';
  }
  std::cout << "\nrecorded: checked against the real library. modelled: the same, but only to a "
               "stated bound.\ndocumented: from a specification. 'halfpixel list FRAMEWORK' gives "
               "its version and keys.\n";
}

void print_details(const FrameworkInfo& framework) {
  std::cout << std::left << framework.name << ": " << framework.title << "\nDefault: --like "
            << framework.default_profile << "\n\nModes:\n";
  for (const FrameworkInfo::Mode& mode : framework.modes) {
    std::cout << "  " << std::setw(32) << mode.label << mode.evidence << '\n';
  }
  if (!framework.keys.empty()) std::cout << "\nKeys:\n";
  for (const FrameworkInfo::Key& key : framework.keys) {
    std::cout << "  " << std::setw(32) << key.name << accepted_values(key)
              << " (default: " << (key.fallback.empty() ? "not set" : key.fallback) << ")\n";
  }
  if (framework.takes_roi) std::cout << "\nIt takes --roi.\n";
  if (framework.takes_box) std::cout << "\nIt takes --box.\n";
}

int run(const Arguments& arguments) {
  const auto name = arguments.value("FRAMEWORK");
  if (arguments.json()) {
    Json result;
    for (const FrameworkInfo& framework : name ? std::vector{framework_info(*name)} : catalog()) {
      result["frameworks"].push_back(json::to_json(framework));
    }
    std::cout << result.dump(2) << '\n';
  } else if (name) {
    print_details(framework_info(*name));
  } else {
    print_overview();
  }
  return exit_done;
}

}  // namespace

Command list_command() {
  return {"list",
          "List the profiles that --like takes, with their evidence",
          {"list", "list opencv", "list --json"},
          {{"FRAMEWORK", "", "Show this framework's modes, keys and defaults"}},
          run};
}

}  // namespace halfpixel::cli
