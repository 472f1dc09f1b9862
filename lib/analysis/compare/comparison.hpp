// Runs every contender on one input, and sorts the results into groups that agree.
#pragma once

#include <functional>
#include <optional>

#include "analysis/compare/contenders.hpp"
#include "halfpixel/diff.hpp"
#include "halfpixel/limits.hpp"
#include "halfpixel/mapping.hpp"

namespace halfpixel::compare {

struct Result {
  Contender contender;
  /// As the contender returns it.
  TensorType type;
  /// What its values were multiplied by to undo its framework's change of range.
  double rescaled_by = 1;
  /// From an output's column to where it samples the source, if that is known.
  std::optional<Affine> map;
  /// The baseline's is 0.
  std::size_t group = 0;
  /// The baseline is A.
  Diff diff;
  /// Where it was written, if it was.
  std::string file;
};

struct Refusal {
  Contender contender;
  std::string reason;
};

struct ModeComparison {
  Family family{};
  /// By group, with the baseline first. Empty if every contender refuses.
  std::vector<Result> results;
  std::vector<Refusal> refusals;
  /// The largest difference between each two groups: NaN for different shapes, and infinite for an
  /// unmatched NaN.
  std::vector<std::vector<double>> distances;
  /// What `Settings::pack_scene` made of it.
  std::string scene;

  [[nodiscard]] double distance(const Result& a, const Result& b) const {
    return distances[a.group][b.group];
  }
};

struct Comparison {
  std::string input;
  TensorType input_type;
  /// The request has steps after the resize, which the comparison leaves out.
  bool has_other_steps = false;
  std::vector<ModeComparison> modes;
};

/// The values behind a mode's results, which are dropped before the next mode is run.
struct ModeValues {
  struct Picture {
    View values;
    std::string layout;
  };

  std::string input;
  std::int64_t input_width = 0;
  /// One for each group.
  std::vector<Picture> pictures;
  /// This mode's share of all the contenders.
  double share = 1;
};

struct Settings {
  Choices choices;
  LiveOpenCv opencv;
  int threads = 0;
  std::int64_t max_bytes = default_max_bytes;
  /// Called for each result but the references, with what its contender returned. Results with the
  /// same bytes come one after another with the same tensor.
  std::function<void(Family, Result&, const Tensor&)> on_result;
  /// Called for each mode that has results.
  std::function<std::string(const ModeComparison&, const ModeValues&)> pack_scene;
};

/// Uses the geometry of the request's first resize, and the steps before it. Throws Error if they
/// do not fit the input.
Comparison run_comparison(const std::string& name, const View& input, const Request& request,
                          const Settings& settings);

}  // namespace halfpixel::compare
