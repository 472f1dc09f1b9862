#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/compare/comparison.hpp"
#include "io/files.hpp"
#include "report/document.hpp"
#include "report/golden_counts.hpp"

namespace halfpixel::report {

/// `reading` says how the input was opened, for the commands that reproduce each result.
Document compare_document(const compare::Comparison& comparison, const io::ReadOptions& reading,
                          int threads);
/// The finding, and a line for each kind of result. It has no JSON.
Document compare_summary(const compare::Comparison& comparison);

/// ".png", or ".npy" where a PNG cannot hold a result.
std::string_view extension_for(const TensorType& type, bool is_image);

// What the summary of many files shares with it.

/// The words of a command that read the input as the comparison did.
struct InputOrigin {
  std::vector<std::string> start;
  bool is_image = false;
  std::vector<std::string> flags;
};
InputOrigin origin_of(const compare::Comparison& comparison, const io::ReadOptions& reading);
Reproduction reproduction_of(const compare::Result& result, const InputOrigin& origin);

/// How many different results the frameworks give.
std::size_t framework_groups(const compare::ModeComparison& mode);
/// The largest finite difference between the results of any two frameworks.
double spread_of(const compare::ModeComparison& mode);
/// What the evidence and goldens columns mean, and what a transform row is.
std::vector<std::string> reading_notes(bool has_other_steps);
nlohmann::ordered_json to_json(const compare::Contender& contender, const GoldenCounts& goldens);

}  // namespace halfpixel::report
