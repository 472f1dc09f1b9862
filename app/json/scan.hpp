#pragma once

#include <nlohmann/json_fwd.hpp>

#include "io/grid.hpp"

namespace halfpixel::json {

/// `spacing`, `unit`, `origin` and `direction`, each null where the file states none.
nlohmann::ordered_json to_json(const io::Grid& grid);

}  // namespace halfpixel::json
