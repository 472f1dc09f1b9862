#pragma once

#include <nlohmann/json_fwd.hpp>

#include "halfpixel/audit.hpp"

namespace halfpixel::json {

/// What `audit` prints with --json.
nlohmann::ordered_json to_json(const Audit& audit);

}  // namespace halfpixel::json
