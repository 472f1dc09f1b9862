#include "profiles/profile.hpp"

#include <algorithm>
#include <array>

#include "core/synonyms.hpp"
#include "core/text.hpp"

namespace halfpixel {
namespace {

template <class Items>
std::vector<std::string_view> names_of(const Items& items) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

std::string spelled(const Key& key, std::string_view value) {
  switch (key.kind) {
    case Key::Kind::toggle:
      if (key.fallback == "0") return parse_bool(value) ? "1" : "0";
      return parse_bool(value) ? "true" : "false";
    case Key::Kind::number: return to_text(parse_number(value));
    case Key::Kind::numbers: return join(parse_numbers(value, ':'), ":");
    default:
      if (key.name == "version" && lower_case(value) == "latest") {
        return std::string(key.values.back());
      }
      return std::string(key.values[parse_choice("value", value, key.values)]);
  }
}

/// Where there are only keys, the name of a filter selects the entry of its family.
const FrameworkMode& mode_by_family(const Framework& framework, std::string_view word) {
  constexpr auto names = std::to_array<std::string_view>({"nearest", "linear", "cubic"});
  const auto family = find_meaning(word, names);
  for (const FrameworkMode& mode : framework.modes) {
    if (family == static_cast<std::size_t>(mode.family)) return mode;
  }
  fail(framework.name, " has no mode '", word, "', only keys, as in ", framework.name, ",",
       framework.modes.front().keys);
}

}  // namespace

std::string_view name_of(Evidence evidence) {
  constexpr std::array<std::string_view, 3> names{"recorded", "modelled", "documented"};
  return names.at(static_cast<std::size_t>(evidence));
}

const Framework& find_framework(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Framework* framework : frameworks()) names.push_back(framework->name);
  return *frameworks()[parse_choice("framework", name, names)];
}

Profile::Profile(std::string_view text)
    : framework_(&find_framework(text.substr(0, text.find_first_of(":,.")))),
      mode_(framework_->default_mode) {
  for (const Key& key : framework_->keys) values_.emplace_back(key.fallback);

  auto pieces = split(text, ',');
  // A dot also ends the framework's name, as in cv2.INTER_AREA.
  if (const auto colon = pieces[0].find_first_of(":."); colon != std::string_view::npos) {
    const std::string_view word = pieces[0].substr(colon + 1);
    if (framework_->modes.front().name.empty()) {
      pieces.push_back(mode_by_family(*framework_, word).keys);
    } else {
      const auto names = names_of(framework_->modes);
      mode_ = names[parse_choice(concat(framework_->name, " mode"), word, names)];
    }
  }

  std::vector<bool> given(values_.size());
  for (const auto piece : std::span(pieces).subspan(1)) {
    auto sides = split(piece, '=');
    const auto is_this_switch = [&](const Key& key) {
      return key.kind == Key::Kind::toggle && bare_word(key.name) == bare_word(piece);
    };
    if (sides.size() == 1 && std::ranges::any_of(framework_->keys, is_this_switch))
      sides.emplace_back("true");
    if (sides.size() != 2) fail("expected key=value, not '", piece, "'");
    if (given[position_of(sides[0])]) fail("the key '", sides[0], "' is given twice");
    given[position_of(sides[0])] = true;
    set(sides[0], sides[1]);
  }
}

const FrameworkMode& Profile::mode_entry() const {
  const auto selects = [&](const FrameworkMode& mode) {
    if (mode.keys.empty()) return mode.name == mode_;
    const auto sides = split(mode.keys, '=');
    return value(sides[0]) == sides[1];
  };
  return *std::ranges::find_if(framework_->modes, selects);
}

std::size_t Profile::position_of(std::string_view key) const {
  const auto& keys = framework_->keys;
  const auto exact = std::ranges::find(keys, key, &Key::name);
  if (exact != keys.end()) return exact - keys.begin();
  return parse_choice(concat(framework_->name, " key"), key, names_of(keys));
}

const std::string& Profile::value(std::string_view key) const { return values_[position_of(key)]; }

bool Profile::toggle(std::string_view key) const {
  return value(key) == "true" || value(key) == "1";
}

double Profile::number(std::string_view key) const { return parse_number(value(key)); }

std::vector<double> Profile::numbers(std::string_view key) const {
  return value(key).empty() ? std::vector<double>{} : parse_numbers(value(key), ':');
}

void Profile::set(std::string_view key, std::string_view value) {
  const std::size_t position = position_of(key);
  try {
    values_[position] = spelled(framework_->keys[position], value);
  } catch (const Error& error) {
    fail(key, ": ", error.what());
  }
}

std::string Profile::text() const {
  std::string text(framework_->name);
  if (!mode_.empty()) text += concat(":", mode_);
  for (std::size_t position = 0; position < values_.size(); ++position) {
    const Key& key = framework_->keys[position];
    if (values_[position] != key.fallback || key.name == "version") {
      text += concat(",", key.name, "=", values_[position]);
    }
  }
  return text;
}

}  // namespace halfpixel
