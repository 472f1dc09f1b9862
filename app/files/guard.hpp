// The one check that stands between a slip of the shell and a lost original.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "files/identity.hpp"
#include "io/files.hpp"

namespace halfpixel::files {

inline constexpr std::string_view overwrite_help =
    "Also replace a file that looks like an original, though never an input";

/// Why an existing file looks like an original rather than an earlier output. Empty if it does not.
using Doubt = std::string;

/// A command names what it reads, and then checks each path before it writes to any.
class Guard {
 public:
  /// `words` is the command line.
  Guard(std::vector<std::string> words, bool overwrite)
      : words_(std::move(words)), overwrite_(overwrite) {}

  void add_input(const std::string& path);

  /// Refuses an input, whatever its name and whatever --overwrite says.
  void check_not_input(const std::string& path) const;
  /// Whether there is something to lose, and --overwrite is not given.
  [[nodiscard]] bool protects(const std::string& path) const;
  /// Also refuses a file in doubt. `doubt` is asked only of one that it protects.
  void check(const std::string& path, const std::function<Doubt()>& doubt) const;

  /// For what is written to `value`, if the shell may have put it after its flag.
  [[nodiscard]] Doubt doubt_of_value(const std::string& value) const;

 private:
  std::vector<std::string> words_;
  bool overwrite_;
  std::set<Inode> inputs_;
};

/// For a file that is not of the format to be written. What is unreadable under that format's
/// extension is a damaged output.
Doubt doubt_of_format(const std::string& path, io::Format format);

/// Up to `count` bytes, and none if the file cannot be read.
std::string start_of(const std::string& path, std::size_t count);

bool ends_with(const std::string& path, std::string_view bytes);

/// Whether the file is these bytes, so that writing them would change nothing.
bool holds(const std::string& path, const io::Encoded& bytes);
/// Whether it is these bytes or their start, so that writing them would lose nothing.
bool holds_start_of(const std::string& path, const io::Encoded& bytes);

}  // namespace halfpixel::files
