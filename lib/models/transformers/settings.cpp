#include "models/transformers/settings.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace halfpixel::transformers {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t largest_whole = std::int64_t{1} << 50;

/// The keys that a size may have together, sorted.
constexpr auto size_forms = std::to_array<Text>({"height,width", "shortest_edge", "longest_edge",
                                                 "longest_edge,shortest_edge",
                                                 "max_height,max_width", "max_pixels,min_pixels"});

/// 224.0 counts too.
std::int64_t whole_number(Text key, const Json& value, std::int64_t least = 1) {
  if (!value.is_number() || value < least || value > largest_whole ||
      value != value.get<std::int64_t>()) {
    fail(key, " holds ", value.dump(), ", which is no whole number from ", least, " up");
  }
  return value.get<std::int64_t>();
}

}  // namespace

struct Settings::Values {
  Json file;
  Json defaults = Json::object();
  Json current;
};

Settings::Settings(const Json& file, Text class_name, const std::vector<Text>& defaults)
    : values_(std::make_unique<Values>()), class_name_(class_name) {
  for (const Text part : defaults) values_->defaults.update(Json::parse(concat("{", part, "}")));
  values_->file = file;
  values_->current = values_->defaults;
  values_->current.update(file);
}

Settings::~Settings() = default;

Json Settings::found(Text key) const {
  const std::size_t dot = key.find('.');
  if (dot == Text::npos) return values_->current.value(key, Json());
  return size_fields(key.substr(0, dot)).value(key.substr(dot + 1), Json());
}

Json Settings::value(Text key) const {
  const Json given = found(key);
  return given.is_null() ? values_->defaults.value(key, Json()) : given;
}

Json Settings::size_fields(Text key) const {
  Json size = value(key);
  if (size.is_null()) return Json::object();
  if (size.is_array() && size.size() == 2) return {{"height", size[0]}, {"width", size[1]}};
  if (!size.is_object()) {
    const std::int64_t length = whole_number(key, size);
    if (key == "size" && !is_on("default_to_square")) return {{"shortest_edge", length}};
    return {{"height", length}, {"width", length}};
  }
  return size;
}

bool Settings::is_on(Text key) const {
  const Json given = found(key);
  if (given.is_boolean()) return given.get<bool>();
  if (key.starts_with("do_") && !given.is_null() && !given.is_number()) {
    fail(key, " must be true or false, not ", given.dump());
  }
  return !given.is_null() && given != 0;
}

bool Settings::is_given(Text key) const { return values_->file.contains(key); }

bool Settings::holds(Text key, Text json) const { return found(key) == Json::parse(json); }

std::int64_t Settings::whole(Text key, std::int64_t least) const {
  const std::size_t dot = key.find('.');
  if (dot == Text::npos) return whole_number(key, value(key), least);
  const Text size = key.substr(0, dot);
  std::vector<std::string> names;
  const Json fields = size_fields(size);
  for (const auto& [name, length] : fields.items()) {
    if (!length.is_null()) names.push_back(name);
  }
  if (found(key).is_null() || std::ranges::count(size_forms, join(names, ",")) == 0) refuse(size);
  return whole_number(size, found(key), least);
}

double Settings::positive(Text key) const {
  const Json given = value(key);
  if (!given.is_number() || given <= 0) fail(key, " must be above zero, not ", given.dump());
  return given.get<double>();
}

std::vector<double> Settings::numbers(Text key) const {
  const Json given = value(key);
  const Json list = given.is_array() ? given : Json::array({given});
  if (list.empty() || !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number))) {
    fail(key, " must be a number or a list of them, not ", given.dump());
  }
  return list.get<std::vector<double>>();
}

std::string Settings::word(Text key) const {
  const Json given = value(key);
  if (!given.is_string()) fail(key, " must be text, not ", given.dump());
  std::string text = given.get<std::string>();
  if (text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos) refuse(key);
  return text;
}

Size Settings::size(Text key) const {
  return {whole(concat(key, ".width")), whole(concat(key, ".height"))};
}

std::vector<Size> Settings::sizes(Text key) const {
  const Json list = value(key);
  const auto is_pair = [](const Json& pair) { return pair.is_array() && pair.size() == 2; };
  if (!list.is_array() || list.empty() || !std::all_of(list.begin(), list.end(), is_pair)) {
    fail(key, " must be a list of heights and widths");
  }
  std::vector<Size> sizes;
  for (const Json& pair : list) {
    sizes.push_back({whole_number(key, pair[1]), whole_number(key, pair[0])});
  }
  return sizes;
}

std::string Settings::spelled(Text field) const {
  const auto parts = split(field, ':');
  const Text key = parts[0];
  const Text form = parts.size() > 1 ? parts[1] : "";
  if (form == "number") return to_text(positive(key));
  if (form == "numbers") return join(numbers(key), ",");
  if (form == "toggle") return is_on(key) ? "true" : "false";
  if (form == "word") return word(key);
  if (form.starts_with("size")) {
    std::vector<std::string> texts;
    for (const auto [width, height] : form == "size" ? std::vector{size(key)} : sizes(key)) {
      texts.push_back(concat(width, "x", height));
    }
    return join(texts, ":");
  }
  std::int64_t product = 1;
  for (const Text factor : split(key, '*')) {
    if (whole(factor) > largest_whole / product) fail(factor, " is too large");
    product *= whole(factor);
  }
  return to_text(product);
}

std::string Settings::expanded(Text pattern) const {
  std::string text;
  for (std::size_t open = 0; (open = pattern.find('{')) != Text::npos;) {
    const std::size_t close = pattern.find('}');
    text += concat(pattern.substr(0, open), spelled(pattern.substr(open + 1, close - open - 1)));
    pattern.remove_prefix(close + 1);
  }
  return concat(text, pattern);
}

void Settings::set(Text key, Text json) {
  const std::size_t dot = key.find('.');
  if (dot == Text::npos) {
    values_->current[key] = Json::parse(json);
    return;
  }
  Json fields = size_fields(key.substr(0, dot));
  fields[key.substr(dot + 1)] = Json::parse(json);
  values_->current[key.substr(0, dot)] = fields;
}

void Settings::copy(Text key, Text source) { set(key, found(source).dump()); }

void Settings::refuse(Text key) const {
  fail("the setting '", key, "' as ", found(key).dump(), " is not reproduced for ", class_name_,
       "; ", identify_hint);
}

}  // namespace halfpixel::transformers
