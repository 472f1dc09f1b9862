#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

#include "core/synonyms.hpp"

namespace halfpixel {
namespace {

constexpr std::size_t most_listed_choices = 20;

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old = older;
  std::vector<std::size_t> row = older;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, old);
    std::swap(old, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

template <class Number>
Number parse_whole_text(std::string_view text, std::string_view what) {
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  Number value{};
  const char* const end = digits.data() + digits.size();
  const auto [stop, problem] = std::from_chars(digits.data(), end, value);
  if (problem == std::errc::result_out_of_range) fail("'", text, "' is out of range");
  if (problem != std::errc() || stop != end) fail("'", text, "' is not ", what);
  return value;
}

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

}  // namespace

std::string to_text(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

std::string to_text(const Shape& shape) { return "(" + join(shape, ", ") + ")"; }

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const auto end = text.find(separator);
    pieces.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::int64_t parse_integer(std::string_view text) {
  return parse_whole_text<std::int64_t>(trimmed(text), "a whole number");
}

double parse_number(std::string_view text) {
  const auto pieces = split(text, '/');
  if (pieces.size() > 2) fail("'", text, "' is not a number");
  auto value = parse_whole_text<double>(pieces[0], "a number");
  if (pieces.size() == 2) value /= parse_whole_text<double>(pieces[1], "a number");
  if (!std::isfinite(value)) fail("'", text, "' is not a finite number");
  return value;
}

std::vector<double> parse_numbers(std::string_view text, char separator) {
  std::vector<double> numbers;
  for (const auto piece : split(text, separator)) numbers.push_back(parse_number(piece));
  return numbers;
}

bool parse_bool(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "true" || word == "1" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "0" || word == "no" || word == "off") return false;
  fail("'", text, "' is neither true nor false");
}

std::string unknown_word(std::string_view what, std::string_view word,
                         std::span<const std::string_view> choices) {
  const std::string typed = lower_case(word);
  std::string_view nearest;
  std::size_t least = std::max<std::size_t>(typed.size() / 3, 1) + 1;
  for (const auto choice : choices) {
    const std::string known = lower_case(choice);
    // One word inside the other, as linear is in bilinear, counts as a near miss.
    const bool nested =
        std::min(typed.size(), known.size()) >= 4 &&
        (typed.find(known) != std::string::npos || known.find(typed) != std::string::npos);
    const std::size_t edits = edit_distance(typed, known);
    const std::size_t distance = nested ? std::min<std::size_t>(edits, typed.size() / 3) : edits;
    if (distance < least) {
      least = distance;
      nearest = choice;
    }
  }
  std::string message = concat("unknown ", what, " '", word, "'");
  if (!nearest.empty()) return concat(message, "; did you mean '", nearest, "'?");
  if (choices.empty() || choices.size() > most_listed_choices) return message;
  return concat(message, "; choose from ", join(choices, ", "));
}

std::size_t parse_choice(std::string_view what, std::string_view word,
                         std::span<const std::string_view> choices) {
  const auto same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  const std::string_view bare = trimmed(word);
  for (std::size_t position = 0; position < choices.size(); ++position) {
    if (std::ranges::equal(choices[position], bare, same_letter)) return position;
  }
  if (const auto position = find_meaning(bare, choices)) return *position;
  fail(unknown_word(what, word, choices));
}

}  // namespace halfpixel
