// Well-known preprocessing by name.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string_view>

#include "models/model.hpp"
#include "pipeline/rule.hpp"

namespace halfpixel {

struct Preset {
  std::string_view name;
  /// What it equals, and what that gives.
  std::string_view meaning;
  std::string_view output;
  /// Whose way of opening a file it follows.
  std::string_view reader;
  /// As `Rule` takes them.
  std::string_view keys;
  /// `given` has the user's own flags, which are not yet in their place.
  ModelSteps (*steps)(const Rule& keys, const OptionValues& given);
};

std::span<const Preset> presets();

/// The entry that NAME[,key=value...] names. Throws Error if there is none.
const Preset& find_preset(std::string_view text);

/// The steps of NAME[,key=value...], with `given` in place of its own flags.
RequestText with_preset(std::string_view text, const RequestText& given);

/// Whether this is the content of a timm model's config.json.
bool is_timm_config(const nlohmann::json& file);
/// The preset `timm` with that file's settings.
RequestText with_timm_config(const nlohmann::json& file, RequestText given);

}  // namespace halfpixel
