// Telling whether two paths mean one file, and whether a file has changed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

namespace halfpixel::files {

using Inode = std::pair<std::uint64_t, std::uint64_t>;

struct Status {
  Inode inode;
  std::int64_t bytes = 0;
  /// In nanoseconds. A move or a copy may keep `modified`, but nothing can set `changed` back.
  std::int64_t modified = 0;
  std::int64_t changed = 0;
};

/// Of a regular file only, since no other can be lost by writing to it, or be read twice.
/// "-" has none.
std::optional<Status> status_of(const std::string& path);

/// Nothing has that name, not even a broken link.
bool is_absent(const std::string& path);

/// Differs once the file is rewritten or replaced. Empty where there is no status.
std::string stamp_of(const std::string& path);

/// Gives all the spellings of a place one name, whether or not a file is there yet.
class Places {
 public:
  std::string of(const std::string& path);
  /// That of the folder in which `path` is named. It ends in a slash.
  const std::string& folder_of(const std::string& path);

 private:
  std::unordered_map<std::string, std::string> folders_;
};

}  // namespace halfpixel::files
