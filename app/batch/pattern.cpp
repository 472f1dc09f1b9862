#include "batch/pattern.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "core/text.hpp"
#include "files/walk.hpp"
#include "io/format.hpp"

namespace halfpixel::batch {
namespace {

namespace fs = std::filesystem;
using Text = std::string_view;

bool is_present(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// "*.{jpg,png}" is "*.jpg" and "*.png".
void expand_braces(const std::string& part, std::vector<std::string>& choices) {
  constexpr std::size_t most_choices = 1000;
  const std::size_t close = part.find('}');
  const std::size_t open = part.rfind('{', close);
  if (close == Text::npos || open == Text::npos) {
    choices.push_back(part);
    return;
  }
  if (choices.size() > most_choices) fail("the braces give over ", most_choices, " patterns");
  for (const Text choice : split(Text(part).substr(open + 1, close - open - 1), ',')) {
    expand_braces(concat(part.substr(0, open), choice, part.substr(close + 1)), choices);
  }
}

/// Cameras write .JPG, so an extension matches in any letter case.
std::string with_any_case_extension(const std::string& part) {
  const Text extension = io::extension_of(part);
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.';
  };
  if (!std::ranges::all_of(extension, is_plain)) return part;
  std::string result = part.substr(0, part.size() - extension.size());
  for (const char letter : extension) {
    result +=
        letter == '.' ? "." : concat("[", lower_case({&letter, 1}), upper_case({&letter, 1}), "]");
  }
  return result;
}

/// Counts files, and names the first few of their extensions.
std::string describe(const std::vector<std::string>& paths) {
  constexpr std::size_t most_named = 8;
  std::set<std::string> kinds;
  for (const fs::path path : paths) {
    if (kinds.size() == most_named) break;
    kinds.insert(path.has_extension() ? lower_case(path.extension().string()) : "none");
  }
  return concat(paths.size(), paths.size() == 1 ? " file" : " files", " with another extension (",
                join(kinds, ", "), ")");
}

/// Every folder here is empty or ends in a slash.
class Search {
 public:
  Search(const std::string& folder, Text pattern) {
    walk_from(folder, pattern);
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
  }

  std::vector<std::string> found;

 private:
  void walk_from(const std::string& folder, Text pattern) {
    const std::size_t slash = pattern.find('/');
    const std::string part(pattern.substr(0, slash));
    const bool last = slash == Text::npos;
    const Text rest = last ? "*" : pattern.substr(slash + 1);
    if (part == "**") {
      files::for_each_folder(folder, false,
                             [&](const std::string& inner) { walk_from(inner, rest); });
      return;
    }
    const auto visit = [&](const std::string& path, bool leads_on) {
      if (last && !leads_on) found.push_back(path);
      if (!last && leads_on) walk_from(path + '/', rest);
    };
    if (!has_wildcards(part)) {
      if (is_present(folder + part)) visit(folder + part, is_folder(folder + part));
      return;
    }
    std::vector<std::string> choices;
    expand_braces(part, choices);
    if (last) std::ranges::transform(choices, choices.begin(), with_any_case_extension);
    for (const files::Entry& entry : files::entries_of(folder)) {
      const auto fits = [&](const std::string& choice) {
        return ::fnmatch(choice.c_str(), entry.name.c_str(), FNM_PERIOD) == 0;
      };
      if (std::ranges::any_of(choices, fits)) visit(folder + entry.name, entry.is_folder);
    }
  }
};

}  // namespace

Match literal_match(std::string path) {
  const std::size_t name = path.rfind('/') + 1;
  return {std::move(path), name};
}

bool has_wildcards(Text pattern) { return pattern.find_first_of("*?[{") != Text::npos; }

std::string fixed_folder_of(const std::string& pattern) {
  return pattern.substr(0, pattern.rfind('/', pattern.find('{')) + 1);
}

std::string folder_pattern(std::string folder) {
  if (!folder.ends_with('/')) folder += '/';
  return folder.find("{dir}") == std::string::npos ? folder + "{dir}/" : folder;
}

std::string under(const std::string& base, const std::string& path) {
  if (!path.starts_with("~/")) return path.starts_with('/') ? path : base + path;
  const char* const home = std::getenv("HOME");
  if (home == nullptr) fail("'", path, "' starts with ~, and HOME is not set");
  return home + path.substr(1);
}

std::vector<Match> find_inputs(const std::string& base, const std::string& pattern,
                               std::vector<std::string>& notes) {
  if (pattern.empty()) fail("the name is empty");
  const std::string whole = under(base, pattern);
  if (is_present(whole) && !is_folder(whole)) return {literal_match(whole)};

  // A folder such as "trip [2020]" is taken by its own name.
  std::string fixed = is_folder(whole) && !whole.ends_with('/') ? whole + '/' : whole;
  fixed.erase(fixed.rfind('/') + 1);
  while (fixed.size() > 1 && !is_folder(fixed)) fixed.erase(fixed.rfind('/', fixed.size() - 2) + 1);

  const bool takes_folder = fixed.size() >= whole.size();
  std::vector<Match> matches;
  std::vector<std::string> others;
  for (std::string& path : Search(fixed, takes_folder ? "**" : whole.substr(fixed.size())).found) {
    if (!takes_folder || io::format_by_extension(path)) {
      matches.push_back({std::move(path), fixed.size()});
    } else {
      others.push_back(std::move(path));
    }
  }
  if (matches.empty()) {
    if (whole.ends_with(']') && io::format_by_extension(whole.substr(0, whole.rfind('['))))
      fail("'", whole, "' matches no file; --frame picks a frame or a page");
    fail("'", whole, takes_folder ? "' holds no image or array" : "' matches no file",
         others.empty() ? "" : concat(", only ", describe(others)),
         pattern.find('\\') == Text::npos ? "" : "; / separates folders, not \\");
  }
  if (!others.empty()) notes.push_back(concat(whole, ": passed over ", describe(others)));
  return matches;
}

std::string output_for(Text pattern, const Match& input) {
  constexpr auto words = std::to_array<Text>({"{dir}", "{stem}", "{ext}", "{name}"});
  const Text relative = Text(input.path).substr(input.below);
  const Text name = relative.substr(relative.rfind('/') + 1);
  const Text dir = relative.substr(0, relative.size() == name.size() ? 0 : relative.rfind('/'));
  const Text stem = io::stem_of(name);
  const std::array values{dir, stem, stem == name ? Text{} : io::extension_of(name), name};

  std::string output;
  for (std::size_t open = 0; (open = pattern.find('{')) != Text::npos;) {
    const Text word =
        pattern.substr(open, std::min(pattern.find('}', open), pattern.size()) - open + 1);
    output += pattern.substr(0, open);
    if (constexpr Text cutting = "{stem%"; word.starts_with(cutting) && word.ends_with('}')) {
      const Text suffix = word.substr(cutting.size(), word.size() - cutting.size() - 1);
      const bool has_it = stem.ends_with(suffix) && stem != suffix;
      output += stem.substr(0, stem.size() - (has_it ? suffix.size() : 0));
    } else {
      output += values.at(parse_choice("placeholder", word, words));
    }
    pattern.remove_prefix(open + word.size());
    // An empty {dir} takes its slash with it, or the path could start at the root.
    if (pattern.starts_with('/') && (output.empty() || output.ends_with('/')))
      pattern.remove_prefix(1);
  }
  return output += pattern;
}

}  // namespace halfpixel::batch
