#include "files/walk.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"

namespace halfpixel::files {
namespace {

namespace fs = std::filesystem;

void descend(const std::string& folder, bool enters_hidden,
             const std::function<void(const std::string&)>& visit,
             std::vector<fs::path>& ancestors) {
  fs::path real = fs::canonical(folder + '.');
  if (std::ranges::count(ancestors, real) != 0) return;
  ancestors.push_back(std::move(real));
  visit(folder);
  for (const auto& [name, is_folder] : entries_of(folder)) {
    if (is_folder && (enters_hidden || !name.starts_with('.')))
      descend(folder + name + '/', enters_hidden, visit, ancestors);
  }
  ancestors.pop_back();
}

}  // namespace

std::vector<Entry> entries_of(const std::string& folder) {
  std::vector<Entry> entries;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder + '.', error)) {
    std::error_code ignored;
    entries.push_back({entry.path().filename().string(), entry.is_directory(ignored)});
  }
  if (error) fail("cannot list ", folder, ": ", error.message());
  return entries;
}

void for_each_folder(const std::string& folder, bool enters_hidden,
                     const std::function<void(const std::string&)>& visit) {
  std::vector<fs::path> ancestors;
  descend(folder, enters_hidden, visit, ancestors);
}

std::vector<std::string> files_below(const std::string& folder) {
  const std::string top = fs::path(folder) / "";
  std::vector<std::string> paths;
  for_each_folder(top, true, [&](const std::string& inner) {
    for (const auto& [name, is_folder] : entries_of(inner)) {
      if (!is_folder) paths.push_back(inner.substr(top.size()) + name);
    }
  });
  std::ranges::sort(paths);
  return paths;
}

}  // namespace halfpixel::files
