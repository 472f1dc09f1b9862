// A timm model's config.json, read as timm's resolve_data_config reads it.
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "models/presets.hpp"

namespace halfpixel {
namespace {

using Json = nlohmann::json;

std::vector<double> numbers_at(const Json& settings, const char* key) {
  const Json& list = settings[key];
  if (!list.is_array() || list.empty() ||
      !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number))) {
    fail(key, " must be a list of numbers, not ", list.dump());
  }
  return list;
}

}  // namespace

bool is_timm_config(const Json& file) {
  return file.contains("architecture") &&
         (file.contains("pretrained_cfg") || file.contains("input_size"));
}

RequestText with_timm_config(const Json& file, RequestText given) {
  // Early files have the settings at the top.
  const Json settings = file.value("pretrained_cfg", file);
  if (!settings.is_object()) fail("pretrained_cfg must be an object");
  const auto has = [&](const char* key) { return !settings.value(key, Json()).is_null(); };

  std::string preset = "timm";
  if (has("input_size")) {
    const std::vector<double> shape = numbers_at(settings, "input_size");
    if (shape.size() != 3 || (shape[0] != 1 && shape[0] != 3))
      fail("input_size must be 1 or 3 channels, a height and a width");
    if (shape[0] == 1) given.own.emplace("color", "gray");
    preset += concat(",size=", shape[2], "x", shape[1]);
  }
  for (const char* key : {"crop_pct", "interpolation", "crop_mode"}) {
    if (!has(key)) continue;
    const Json& value = settings[key];
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (text.find(',') != std::string::npos) fail(key, " must be one value, not ", value.dump());
    preset += concat(",", key, "=", text);
  }
  for (const char* key : {"mean", "std"}) {
    if (has(key)) given.own.emplace(key, join(numbers_at(settings, key), ","));
  }
  return with_preset(preset, given);
}

}  // namespace halfpixel
