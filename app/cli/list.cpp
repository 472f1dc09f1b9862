#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "json/frameworks.hpp"
#include "models/presets.hpp"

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
  std::cout
      << "\nrecorded: checked against the real library. modelled: the same, but only to a "
         "stated bound.\ndocumented: from a specification. 'halfpixel list FRAMEWORK' gives "
         "its version and keys,\nand 'halfpixel list presets' the names that --preset takes.\n";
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

Json presets_json() {
  Json result;
  for (const Preset& preset : presets()) {
    Json entry{{"name", preset.name},
               {"meaning", preset.meaning},
               {"output", preset.output},
               {"reader", preset.reader}};
    for (const RuleKey& key : rule_keys(preset.keys)) {
      entry["keys"][key.name]["default"] = key.words.front();
      if (key.is_choice()) entry["keys"][key.name]["choices"] = key.words;
    }
    result["presets"].push_back(entry);
  }
  return result;
}

void print_presets() {
  for (const Preset& preset : presets()) {
    std::cout << preset.name << ": " << preset.meaning << "\n  Gives " << preset.output << '\n';
    for (const RuleKey& key : rule_keys(preset.keys))
      std::cout << "  " << key.name << '=' << join(key.words, "|") << '\n';
    std::cout << '\n';
  }
  std::cout << "Give one as --preset NAME[,key=value...]; a key's first value is its default.\n"
               "'halfpixel explain --preset NAME' prints it as flags.\n";
}

int run_list(const Arguments& arguments) {
  const auto name = arguments.value("FRAMEWORK");
  if (name == "presets") {
    if (arguments.json()) {
      std::cout << presets_json().dump(2) << '\n';
    } else {
      print_presets();
    }
  } else if (arguments.json()) {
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
  return {
      "list",
      "List the profiles that --like takes, with their evidence, or the presets",
      {"list", "list opencv", "list presets", "list --json"},
      {{"FRAMEWORK", "", "Show this framework's modes, keys and defaults; or the word presets"}},
      run_list};
}

}  // namespace halfpixel::cli
