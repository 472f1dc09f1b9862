#pragma once

#include <nlohmann/json_fwd.hpp>

#include "halfpixel/export.hpp"
#include "io/policy.hpp"
#include "pairs/identify_files.hpp"

namespace halfpixel::json {

/// `asked` is what was exported.
nlohmann::ordered_json to_json(const Exported& exported, const io::FileRequest& asked);
/// That of the identification, with `export_args`.
nlohmann::ordered_json to_json(const pairs::Answer& answer);

}  // namespace halfpixel::json
