// Runs every contender on one input, and sorts the results into groups that agree.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "analysis/compare/contenders.hpp"
#include "analysis/compare/distances.hpp"
#include "analysis/compare/shelf.hpp"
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
  /// All the flags of `resize` that give it, and its framework's own line. Either may be empty.
  std::vector<std::string> flags;
  std::string code;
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
  bool is_image = false;
  /// The request has steps after the resize, which the comparison leaves out.
  bool has_other_steps = false;
  std::vector<ModeComparison> modes;
};

/// The values behind a mode's results, which are dropped before the next mode is run.
struct ModeValues {
  struct Picture {
    View values;
    std::string layout;
    /// Set where nothing else keeps the values.
    Held owner;
  };

  std::string input;
  std::int64_t input_width = 0;
  /// A group's values, which may have to be computed again.
  std::function<Picture(std::size_t)> picture_of;
  /// Between each two groups.
  std::vector<std::vector<Gap>> gaps;
  /// For each group, the first one that differs from it by no more than rounding.
  std::vector<std::size_t> kinds;
  /// How the later of two such first groups, as B, differs from the earlier. The baseline's pairs
  /// are in the results.
  std::map<std::pair<std::size_t, std::size_t>, Finding> between_kinds;
  /// This mode's share of all the contenders.
  double share = 1;
};

struct Settings {
  Choices choices;
  LiveOpenCv opencv;
  int threads = 0;
  std::int64_t max_bytes = default_max_bytes;
  /// Called once for each result but the references, with what its contender returned. Results
  /// that are computed alike come together.
  std::function<void(Family, const std::vector<Result*>&, const Tensor&)> on_results;
  /// Called for each mode that has results.
  std::function<std::string(const ModeComparison&, const ModeValues&)> pack_scene;
};

/// Uses the geometry of the request's first resize, and the steps before it. Throws Error if they
/// do not fit the input.
Comparison run_comparison(const std::string& name, const View& input, const Request& request,
                          const Settings& settings);

}  // namespace halfpixel::compare
