// What `list` says of a framework.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "plan/catalog.hpp"

namespace halfpixel::json {

nlohmann::ordered_json to_json(const FrameworkInfo& framework);

}  // namespace halfpixel::json
