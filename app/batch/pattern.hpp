// The patterns that name inputs, and those that name each one's output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halfpixel::batch {

struct Match {
  std::string path;
  /// Where the part of `path` below the pattern's fixed folders starts.
  std::size_t below = 0;
};

/// A file by its own name.
Match literal_match(std::string path);

bool has_wildcards(std::string_view pattern);

/// The files, sorted, that `pattern` names from `base`, which is empty or ends in a slash.
/// A folder names the images and arrays at any depth in it, and `notes` hears of the rest.
/// Throws if there are none.
std::vector<Match> find_inputs(const std::string& base, const std::string& pattern,
                               std::vector<std::string>& notes);

/// Fills in {dir}, {stem}, {stem%SUFFIX}, {ext} and {name}. Throws for any other word in braces.
std::string output_for(std::string_view pattern, const Match& input);

/// A pattern's folders before its first placeholder.
std::string fixed_folder_of(const std::string& pattern);

/// The start of a pattern for the files in `folder`, which keep their inputs' folders.
std::string folder_pattern(std::string folder);

/// `path`, seen from `base`. No shell expands "~/" in a job or a quoted pattern, so this does.
std::string under(const std::string& base, const std::string& path);

}  // namespace halfpixel::batch
