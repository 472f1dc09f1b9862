// The one way in which commands list a folder. Every folder here is empty or ends in a slash.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace halfpixel::files {

struct Entry {
  std::string name;
  /// True for a link to a folder too.
  bool is_folder = false;
};

/// In no order. Throws if the folder cannot be listed.
std::vector<Entry> entries_of(const std::string& folder);

/// Visits `folder` and those below it. Follows links, as data sets are often made of them, but not
/// back into an ancestor.
void for_each_folder(const std::string& folder, bool enters_hidden,
                     const std::function<void(const std::string&)>& visit);

/// The files at any depth, hidden ones included, as sorted paths from `folder`. Its slash is
/// optional.
std::vector<std::string> files_below(const std::string& folder);

}  // namespace halfpixel::files
