#include "files/shell_pattern.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

#include "core/text.hpp"
#include "files/walk.hpp"

namespace halfpixel::files {
namespace {

using Text = std::string_view;

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

std::string without(Text text, int (*is_dropped)(int)) {
  std::string rest(text);
  std::erase_if(rest, [&](unsigned char letter) { return is_dropped(letter) != 0; });
  return rest;
}

/// By bytes, or as a locale sorts, without regard to case and perhaps to punctuation. Where the
/// names part at other letters than ASCII, any order may be some locale's.
bool may_be_sorted(const std::string& first, const std::string& second) {
  const auto [a, b] = std::ranges::mismatch(first, second);
  const bool is_foreign = a != first.end() && b != second.end() && ((*a | *b) & 0x80) != 0;
  return first < second || is_foreign || lower_case(first) < lower_case(second) ||
         lower_case(without(first, std::ispunct)) < lower_case(without(second, std::ispunct));
}

/// As "[ab].jpg" and "{8..12}.jpg" give them, which pass over any neighbour.
bool are_of_a_series(Text first, Text second) {
  const auto at = std::ranges::mismatch(first, second).in1 - first.begin();
  return (first.size() == second.size() && first.substr(at + 1) == second.substr(at + 1)) ||
         without(first, std::isdigit) == without(second, std::isdigit);
}

/// Whether `name` has all that the two have in common, so that their pattern would match it too.
bool resembles(Text name, Text first, Text second) {
  const auto start = std::ranges::mismatch(first, second).in1 - first.begin();
  const auto end =
      std::mismatch(first.rbegin(), first.rend(), second.rbegin(), second.rend()).first -
      first.rbegin();
  if (!name.starts_with(first.substr(0, start)) ||
      !name.ends_with(first.substr(first.size() - end)) ||
      (first.size() == second.size() && name.size() != first.size())) {
    return false;
  }
  for (std::size_t at = 0; at + 2 <= first.size(); ++at) {
    const Text pair = first.substr(at, 2);
    if (second.find(pair) != Text::npos && name.find(pair) == Text::npos) return false;
  }
  return !name.starts_with('.');
}

/// Whether a file that is not among the words differs from `path` only in the part from `start`,
/// and resembles it and `other` there.
bool has_unlisted_neighbour(const std::string& path, std::size_t start, Text part, Text other,
                            const std::set<Text>& words) {
  const std::string folder = path.substr(0, start);
  if (::access((folder + '.').c_str(), R_OK) != 0) return true;  // No shell could list it.
  return std::ranges::any_of(entries_of(folder), [&](const Entry& entry) {
    const std::string neighbour = folder + entry.name + path.substr(start + part.size());
    return resembles(entry.name, part, other) && !words.contains(neighbour) && exists(neighbour);
  });
}

/// "**/*.jpg" matches at any depth.
bool may_come_from_any_depth(const std::string& first, const std::string& second,
                             const std::set<Text>& words) {
  const std::size_t a = first.rfind('/') + 1;
  const std::size_t b = second.rfind('/') + 1;
  const Text one = Text(first).substr(a);
  const Text other = Text(second).substr(b);
  const std::size_t dot = one.rfind('.');
  return dot != Text::npos && other.ends_with(one.substr(dot)) &&
         !has_unlisted_neighbour(first, a, one, other, words) &&
         !has_unlisted_neighbour(second, b, other, one, words);
}

}  // namespace

bool may_come_from_one_pattern(std::span<const std::string> words) {
  if (words.size() < 2) return false;
  const std::string& first = words[0];
  const std::string& second = words[1];
  if (first.starts_with('/') != second.starts_with('/') ||
      first.ends_with('/') != second.ends_with('/') || !exists(first) || !exists(second) ||
      !may_be_sorted(first, second)) {
    return false;
  }
  const std::set<Text> listed(words.begin(), words.end());
  if (std::ranges::count(first, '/') != std::ranges::count(second, '/'))
    return may_come_from_any_depth(first, second, listed);
  for (std::size_t a = 0, b = 0; a < first.size() && b < second.size();) {
    const Text one = Text(first).substr(a, first.find('/', a) - a);
    const Text other = Text(second).substr(b, second.find('/', b) - b);
    if (one != other) {
      // No wildcard matches these.
      for (const Text part : {one, other}) {
        if (part.empty() || part == "." || part == "..") return false;
      }
      if (!are_of_a_series(one, other) && (has_unlisted_neighbour(first, a, one, other, listed) ||
                                           has_unlisted_neighbour(second, b, other, one, listed))) {
        return false;
      }
    }
    a += one.size() + 1;
    b += other.size() + 1;
  }
  return true;
}

}  // namespace halfpixel::files
