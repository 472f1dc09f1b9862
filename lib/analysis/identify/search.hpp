// Tries methods in a scene: on a few outputs, then on more, and only then on whole pairs.
#pragma once

#include <map>
#include <mutex>

#include "analysis/identify/example.hpp"
#include "analysis/identify/levels.hpp"
#include "analysis/identify/scenes.hpp"

namespace halfpixel::diagnosis {

/// A whole pipeline, and how it fared.
struct Attempt {
  const Scene* scene = nullptr;
  const Method* method = nullptr;
  /// The geometry and any cast.
  Flags before;
  /// The fill, the levels and the output's type.
  Flags after;
  Levels levels;
  /// What the resize itself gives.
  DType dtype = DType::uint8;
  Residual residual;
  /// Its recipe has samples that are `--fill`.
  bool reads_fill = false;
};

class Search {
 public:
  /// `lead` is the one of `examples` on which methods are pruned. All must outlive the search.
  Search(const std::vector<Example>& examples, const Example& lead, const IdentifyOptions& options);

  /// Methods that have already matched are left out. The scene must outlive the search.
  /// Returns those that came near or were refused, which a cast could make exact.
  std::vector<const Method*> try_methods(const Scene& scene, const Flags& before,
                                         const std::vector<const Method*>& methods);

  /// Each of these was run on every pair, and kept the promise.
  [[nodiscard]] const std::vector<Attempt>& exact() const { return exact_; }
  /// One of each recipe that was not.
  [[nodiscard]] const std::vector<Attempt>& others() const { return others_; }
  /// The first exact attempt, or else the nearest at first sight. Null before there is any.
  [[nodiscard]] const Attempt* leading() const;
  /// The nearest of the others on a few outputs, best first; their residuals are estimates.
  std::vector<Attempt> nearest();
  /// Sets the residual from whole runs. False if it cannot be run on every pair.
  bool measure(Attempt& attempt) const;

  /// The attempt's result less the output, on some pixels of the lead. Empty if it is refused.
  [[nodiscard]] std::vector<double> errors_of(const Attempt& attempt) const;

  /// A scene's flags that are the same for every geometry and method.
  [[nodiscard]] Flags scene_flags(const Scene& scene) const;
  [[nodiscard]] Flags flags_of(const Attempt& attempt) const;
  [[nodiscard]] Request request_of(const Flags& flags) const;

 private:
  /// Some of the lead's outputs.
  struct Sample {
    Picks picks;
    Tensor target;
  };
  struct Samples {
    Sample few;
    Sample more;
  };

  [[nodiscard]] Samples samples_of(const Scene& scene) const;
  [[nodiscard]] std::optional<Recipe> recipe_of(const Attempt& attempt) const;
  [[nodiscard]] Tensor excerpt(const Attempt& attempt, const Recipe& recipe,
                               const Sample& sample) const;
  /// The attempt with each ending that could turn its result into the output.
  [[nodiscard]] std::vector<Attempt> endings(const Attempt& attempt, const Recipe& recipe,
                                             bool normalizes) const;
  /// Returns whether it is exact, in which case it gains its ending.
  bool judge(Attempt& attempt, const Recipe& recipe) const;
  bool confirm(Attempt& attempt) const;
  /// Calls `visit` with the plan and each example, until it returns false.
  template <class Visit>
  bool run_whole(const Attempt& attempt, Visit visit) const;

  const std::vector<Example>& examples_;
  const Example& lead_;
  const IdentifyOptions& options_;
  std::map<const Scene*, Samples> samples_;
  std::vector<Attempt> exact_;
  std::vector<Attempt> others_;
  /// The last answer of `nearest`, and how many others there were then.
  std::pair<std::vector<Attempt>, std::size_t> nearest_;
};

}  // namespace halfpixel::diagnosis
