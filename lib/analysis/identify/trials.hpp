// Tries candidates on a few outputs of the lead, hands the promising ones to the verifier, and
// remembers how near the others came.
#pragma once

#include <functional>
#include <set>

#include "analysis/identify/candidate.hpp"
#include "analysis/identify/verifier.hpp"

namespace halfpixel::diagnosis {

struct Attempt {
  Candidate candidate;
  Levels levels;
  /// What the resize itself gives.
  DType dtype = DType::uint8;
  Residual residual{HUGE_VAL, HUGE_VAL};
  /// Its result may depend on `--fill`.
  bool reads_fill = false;
  bool is_ponderous = false;

  [[nodiscard]] bool resizes_floats() const {
    return is_float(dtype) || candidate.settling != Candidate::Settling::none;
  }
};

class Trials {
 public:
  using Wanted = std::function<bool(const Candidate&)>;

  /// Methods of other frameworks than the `chosen` guide the search, and are never its answer.
  Trials(Verifier& verifier, std::vector<const Framework*> chosen, int threads)
      : verifier_(verifier), chosen_(std::move(chosen)), threads_(threads) {}

  /// Passes over what was tried before, and methods that have matched.
  void run(std::span<const Candidate> candidates);

  [[nodiscard]] bool is_chosen(const Method* method) const;
  /// Each of these was run on every pair, and kept the promise.
  [[nodiscard]] const std::vector<Attempt>& exact() const { return exact_; }
  /// One of each recipe that was not.
  [[nodiscard]] const std::vector<Attempt>& misses() const { return misses_; }
  /// Takes those that fit the lead's excerpt and failed later, perhaps only on another pair.
  std::vector<Candidate> take_near_hits() { return std::exchange(near_hits_, {}); }
  /// Whether a candidate came about as near as any of its scene and fit.
  [[nodiscard]] bool came_near(const Candidate& candidate) const;
  /// The same, or it was refused, which a cast may mend.
  [[nodiscard]] bool is_hopeful(const Candidate& candidate) const;

  /// The misses to search on from, best first.
  std::vector<Attempt> leaders(const Wanted& wanted);
  /// The nearest misses of the chosen methods, best first, with their endings.
  std::vector<Attempt> nearest();
  /// The first pair to refute steps that the reading's lead agreed with, if any did.
  [[nodiscard]] const Example* dissenter_in(const Reading& reading) const;
  /// They will lead no further search, and be no answer.
  void forget_misses(const Reading& reading);
  /// How far a candidate is off after any levels, as `leaders` measures it.
  double miss_of(const Candidate& candidate);
  /// A candidate's result less the output, on some pixels of the lead. Empty if it is refused.
  std::vector<double> errors_of(const Candidate& candidate);

 private:
  using Key = std::pair<const Scene*, std::uint64_t>;
  /// What a recipe makes of one excerpt.
  struct Glance {
    Residual residual{HUGE_VAL, HUGE_VAL};
    /// Where they bring it much nearer.
    std::optional<Levels> levels;
    bool may_match = false;
    bool normalizes = false;
  };
  struct Outcome {
    Attempt attempt;
    std::optional<Key> key;
    bool is_promising = false;
    /// From the first that the verifier has screened.
    std::vector<Candidate> endings;
    const Example* dissenter = nullptr;
  };

  [[nodiscard]] bool is_answer(const Candidate& candidate) const;
  std::optional<Recipe> recipe_of(const Candidate& candidate);
  Glance glance_at(const Scene& scene, const Recipe& recipe, const Excerpt& excerpt);
  const Glance& closer_look(const Scene& scene, const Recipe& recipe);
  Outcome outcome_of(const Candidate& candidate);
  void record(Outcome outcome);
  /// The `count` best misses that `wanted` takes, by their first excerpt.
  [[nodiscard]] std::vector<Attempt> best_misses(
      std::size_t count, const std::function<bool(const Attempt&)>& wanted) const;

  Verifier& verifier_;
  std::vector<const Framework*> chosen_;
  int threads_;
  Memo<Key, Glance> glances_;
  Memo<Key, Glance> closer_looks_;
  /// The error of each candidate that was tried, less its rounding, or NaN where it was refused.
  std::map<decltype(Candidate{}.identity()), double> tried_;
  std::map<std::pair<const Scene*, const Fit*>, double> least_errors_;
  std::set<std::pair<const Method*, const Method*>> matched_;
  std::set<std::pair<Key, bool>> listed_;
  std::vector<Attempt> exact_;
  std::vector<Attempt> misses_;
  std::vector<Candidate> near_hits_;
  std::map<const Reading*, const Example*> dissenters_;
  /// The last answer of `nearest`, and how many misses there were then.
  std::pair<std::vector<Attempt>, std::size_t> nearest_;
};

/// An attempt's error as a share of the output's spread, and more for what people seldom write.
double handicapped(const Attempt& attempt);

}  // namespace halfpixel::diagnosis
