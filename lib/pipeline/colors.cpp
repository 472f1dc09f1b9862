#include "pipeline/colors.hpp"

#include <algorithm>
#include <cctype>
#include <limits>

#include "core/text.hpp"

namespace halfpixel {
namespace {

constexpr double paint_marker = std::numeric_limits<double>::max();
constexpr std::string_view hex_digits = "0123456789abcdef";

struct NamedPaint {
  std::string_view name;
  Paint paint;
};

/// As in CSS and Pillow.
constexpr auto named_paints = std::to_array<NamedPaint>({
    {"white", {255, 255, 255, 255}},
    {"black", {0, 0, 0, 255}},
    {"transparent", {0, 0, 0, 0}},
    {"none", {0, 0, 0, 0}},
    {"gray", {128, 128, 128, 255}},
    {"grey", {128, 128, 128, 255}},
    {"silver", {192, 192, 192, 255}},
    {"red", {255, 0, 0, 255}},
    {"green", {0, 128, 0, 255}},
    {"lime", {0, 255, 0, 255}},
    {"blue", {0, 0, 255, 255}},
    {"yellow", {255, 255, 0, 255}},
    {"cyan", {0, 255, 255, 255}},
    {"magenta", {255, 0, 255, 255}},
    {"orange", {255, 165, 0, 255}},
    {"purple", {128, 0, 128, 255}},
});

Paint paint_from_hex(std::string_view text) {
  const std::string digits = lower_case(text.substr(1));
  const std::size_t width = digits.size() > 4 ? 2 : 1;
  const std::size_t count = digits.size() / width;
  if (count < 3 || count > 4 || count * width != digits.size() ||
      digits.find_first_not_of(hex_digits) != std::string::npos) {
    fail("expected #rrggbb, such as #ff8000, not '", text, "'");
  }
  Paint paint{0, 0, 0, 255};
  for (std::size_t k = 0; k < count; ++k) {
    paint.at(k) = static_cast<double>((16 * hex_digits.find(digits[k * width])) +
                                      hex_digits.find(digits[(k * width) + width - 1]));
  }
  return paint;
}

Paint paint_from_rgb(std::string_view levels) {
  const auto pieces = split(levels, ',');
  if (pieces.size() != 3) fail("expected rgb(R,G,B), such as rgb(255,128,0)");
  Paint paint{0, 0, 0, 255};
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    const std::int64_t level = parse_integer(pieces[k]);
    if (level < 0 || level > 255) fail(level, " is not from 0 to 255");
    paint.at(k) = static_cast<double>(level);
  }
  return paint;
}

}  // namespace

std::optional<Paint> parse_paint(std::string_view text) {
  if (text.starts_with('#')) return paint_from_hex(text);
  const std::string word = lower_case(text);
  if (word.starts_with("rgb(") && word.ends_with(')'))
    return paint_from_rgb(text.substr(4, text.size() - 5));
  if (word.empty() || std::isalpha(static_cast<unsigned char>(word[0])) == 0 ||
      word.starts_with("nan") || word.starts_with("inf")) {
    return std::nullopt;
  }
  std::array<std::string_view, named_paints.size()> names;
  std::ranges::transform(named_paints, names.begin(), &NamedPaint::name);
  return named_paints.at(parse_choice("colour", text, names)).paint;
}

std::string text_of(const Paint& paint) {
  const auto* const named = std::ranges::find(named_paints, paint, &NamedPaint::paint);
  if (named != named_paints.end()) return std::string(named->name);
  std::string text = "#";
  for (const double level : std::span(paint).first(paint[3] == 255 ? 3 : 4)) {
    const auto byte = static_cast<std::size_t>(level);
    text += {hex_digits[byte / 16 % 16], hex_digits[byte % 16]};
  }
  return text;
}

std::vector<double> as_numbers(const Paint& paint) {
  return {paint_marker, paint[0], paint[1], paint[2], paint[3]};
}

std::optional<Paint> paint_in(std::span<const double> numbers) {
  if (numbers.size() != 5 || numbers[0] != paint_marker) return std::nullopt;
  return Paint{numbers[1], numbers[2], numbers[3], numbers[4]};
}

}  // namespace halfpixel
