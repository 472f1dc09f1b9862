#include "json/frameworks.hpp"

#include <nlohmann/json.hpp>

namespace halfpixel::json {

namespace {
using Json = nlohmann::ordered_json;
}

Json to_json(const FrameworkInfo& framework) {
  Json result{{"name", framework.name},
              {"title", framework.title},
              {"evidence", framework.evidence},
              {"default", framework.default_profile},
              {"modes", framework.mode_labels()}};
  for (const FrameworkInfo::Mode& mode : framework.modes) {
    result["mode_evidence"][std::string(mode.label)] = mode.evidence;
  }
  result["keys"] = Json::array();
  for (const FrameworkInfo::Key& key : framework.keys) {
    Json entry{{"name", key.name},
               {"kind", key.kind},
               {"default", key.fallback.empty() ? Json() : Json(key.fallback)}};
    if (!key.choices.empty()) entry["values"] = key.choices;
    result["keys"].push_back(entry);
  }
  return result;
}

}  // namespace halfpixel::json
