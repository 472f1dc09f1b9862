#include "pipeline/rule.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>

#include "pipeline/poses.hpp"
#include "pipeline/slices.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;

/// Rules multiply lengths in double, which must stay exact.
constexpr std::int64_t longest_length = std::int64_t{1} << 24;
constexpr std::int64_t largest_area = std::int64_t{1} << 50;
/// Rules try every grid of up to so many tiles.
constexpr std::int64_t most_tiles = 1024;

std::int64_t within(Text text, std::int64_t lowest, std::int64_t highest) {
  const std::int64_t value = parse_integer(text);
  if (value < lowest || value > highest) fail(value, " is not between ", lowest, " and ", highest);
  return value;
}

Size size_from(Text text) {
  const auto sides = split(text, 'x');
  if (sides.size() > 2) fail("expected WxH or one number, not '", text, "'");
  return {within(sides.front(), 1, longest_length), within(sides.back(), 1, longest_length)};
}

std::string as_size(Text text) {
  const auto [width, height] = size_from(text);
  return concat(width, "x", height);
}

std::string as_sizes(Text text) {
  std::vector<std::string> sizes;
  for (const Text size : split(text, ':')) sizes.push_back(as_size(size));
  return join(sizes, ":");
}

std::string as_numbers(Text text) { return join(parse_numbers(text, ':'), ":"); }

std::string as_poses(Text text) {
  std::vector<Text> names;
  for (const Pose& pose : parse_poses(text)) names.push_back(pose.name);
  return join(names, ":");
}

std::string as_slice(Text text) {
  const auto [start, stop] = parse_slice(text);
  const bool reaches_end = stop.denominator == stop.number;
  return concat(start.number == 0 ? "" : start.text(), ":", reaches_end ? "" : stop.text());
}

/// A number, or a fraction such as 1/255.
std::string as_positive(Text text) {
  const std::size_t slash = text.find('/');
  double value = parse_number(text.substr(0, slash));
  if (slash != Text::npos) value /= parse_number(text.substr(slash + 1));
  if (std::isnan(value) || value < 1e-6 || value > longest_length) fail(value, " is out of range");
  return to_text(value);
}

template <std::int64_t lowest, std::int64_t highest>
std::string as_integer(Text text) {
  return to_text(within(text, lowest, highest));
}

struct KeyKind {
  Text keys;
  /// Checks a value, and gives its one spelling.
  std::string (*spelled)(Text);
};

constexpr auto kinds = std::to_array<KeyKind>({
    {"size,patch,of,whole", as_size},
    {"canvases", as_sizes},
    {"step,margin,min_ratio,crop_pct,scalefactor,reducing_gap,to", as_positive},
    {"mean", as_numbers},
    {"poses", as_poses},
    {"rows,columns", as_slice},
    {"edge,max_edge,min_edge,multiple,merge,frames,max_patches,resize",
     as_integer<1, longest_length>},
    {"count,min_patches,stride,left,top,right,bottom,plus", as_integer<0, longest_length>},
    {"min_pixels,max_pixels", as_integer<1, largest_area>},
    {"min_tiles,max_tiles,max_side,copies", as_integer<1, most_tiles>},
    {"batch", as_integer<0, 2>},
    {"enlarge,keep_aspect,scaleup,center,swapRB,crop,antialias,cover,even",
     [](Text text) { return to_text(parse_bool(text) ? "true" : "false"); }},
    {"overview,order,limit", [](Text text) { return to_text(text); }},
});

/// Null for a key that takes only its own words.
const KeyKind* kind_of(Text key) {
  static const auto by_key = [] {
    std::map<Text, const KeyKind*> all;
    for (const KeyKind& kind : kinds) {
      for (const Text one : split(kind.keys, ',')) all.emplace(one, &kind);
    }
    return all;
  }();
  const auto found = by_key.find(key);
  return found == by_key.end() ? nullptr : found->second;
}

std::string spelled(const RuleKey& key, Text value) {
  if (key.is_choice()) return std::string(key.words[parse_choice(key.name, value, key.words)]);
  if (lower_case(value) == "none" && std::ranges::count(key.words, "none") != 0) return "none";
  try {
    return kind_of(key.name)->spelled(value);
  } catch (const Error& error) {
    fail(key.name, ": ", error.what());
  }
}

}  // namespace

bool RuleKey::is_choice() const { return kind_of(name) == nullptr; }

std::vector<RuleKey> rule_keys(Text keys) {
  std::vector<RuleKey> all;
  for (const Text declared : split(keys, ',')) {
    if (declared.empty()) continue;
    const auto pair = split(declared, '=');
    all.push_back({pair[0], pair.size() > 1 ? split(pair[1], '|') : std::vector<Text>{}});
  }
  return all;
}

Rule::Rule(Text text, Text keys) {
  const std::vector<Text> parts = split(text, ',');
  name_ = text_ = lower_case(parts.front());
  const std::vector<RuleKey> declared = rule_keys(keys);
  std::vector<Text> names;
  for (const RuleKey& key : declared) {
    names.push_back(key.name);
    values_.emplace_back(key.name, key.words.empty() ? "" : spelled(key, key.words[0]));
  }
  const auto defaults = values_;
  for (const Text part : std::span(parts).subspan(1)) {
    const auto pair = split(part, '=');
    if (pair.size() != 2) fail("expected key=value, not '", part, "'");
    const std::size_t position = parse_choice("key", pair[0], names);
    values_[position].second = spelled(declared[position], pair[1]);
  }
  for (std::size_t k = 0; k < values_.size(); ++k) {
    const auto& [key, value] = values_[k];
    if (value.empty()) fail(name_, " needs ", key, "=");
    if (value != defaults[k].second) text_ += concat(",", key, "=", value);
  }
}

const std::string& Rule::word(Text key) const {
  for (const auto& [name, value] : values_) {
    if (name == key) return value;
  }
  throw std::logic_error(concat(name_, " has no key ", key));
}

std::int64_t Rule::integer(Text key) const { return parse_integer(word(key)); }
double Rule::number(Text key) const { return parse_number(word(key)); }
bool Rule::toggle(Text key) const { return parse_bool(word(key)); }
Size Rule::size(Text key) const { return size_from(word(key)); }

std::vector<Size> Rule::sizes(Text key) const {
  std::vector<Size> sizes;
  for (const Text size : split(word(key), ':')) sizes.push_back(size_from(size));
  return sizes;
}

}  // namespace halfpixel
