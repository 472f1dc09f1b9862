#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/compare/comparison.hpp"
#include "report/document.hpp"
#include "report/golden_counts.hpp"

namespace halfpixel::report {

Document compare_document(const compare::Comparison& comparison, int threads);

// What the summary of many files shares with it.

/// How many different results the frameworks give.
std::size_t framework_groups(const compare::ModeComparison& mode);
/// The largest finite difference between the results of any two frameworks.
double spread_of(const compare::ModeComparison& mode);
/// What the evidence and goldens columns mean, and what a transform row is.
std::vector<std::string> reading_notes(bool has_other_steps);
nlohmann::ordered_json to_json(const compare::Contender& contender, const GoldenCounts& goldens);

}  // namespace halfpixel::report
