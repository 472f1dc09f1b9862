// What the reports of differences share.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "halfpixel/diff.hpp"
#include "report/document.hpp"

namespace halfpixel::report {

/// The name of a cause of results that are not equal, where a bare "identical" would puzzle.
std::string_view phrase_of(Cause cause);
/// For people: "shift + antialias".
std::string causes_text(const Diff& diff);

/// `leading`, then the cause and the metrics.
std::vector<Column> with_diff_columns(std::vector<Column> leading);
std::vector<Cell> with_diff_cells(std::vector<Cell> leading, const Diff& diff);

/// Indented. A byte of a name that is not UTF-8 becomes \xNN.
std::string json_text(const nlohmann::ordered_json& json);

}  // namespace halfpixel::report
