#include "analysis/identify/clamp_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/measure/wording.hpp"

namespace halfpixel::diagnosis {
namespace {

/// For ends that no sample reaches. `--clamp` takes only what the type holds.
ValueRange open_ends(DType dtype) {
  const double far = dtype == DType::float16 ? 65504 : 1e30;
  return is_float(dtype) ? ValueRange{-far, far} : range_of(dtype);
}

/// The power of ten of which the input spans 8 to 80.
double unit_of(const Scene& scene) {
  const auto [lowest, highest] = scene.lead().range;
  return std::pow(10.0, std::floor(std::log10((highest - lowest) / 8)));
}

/// Moves each end on ever finer decimal grids, so that it keeps the fewest digits that fit.
class ClampFitter {
 public:
  ClampFitter(Trials& trials, const Candidate& start, const Budget& budget)
      : trials_(trials), share_(budget, 80'000'000), best_(start), least_(trials.miss_of(start)) {}

  std::optional<Candidate> fit() && {
    const double unclamped = least_;
    const auto [lowest, highest] = best_.scene->lead().range;
    if (!std::isnormal(highest - lowest) || highest < lowest) return std::nullopt;
    const double unit = unit_of(*best_.scene);
    const auto scan = [&] {
      for (const bool is_lowest : {true, false}) {
        for (auto k = std::llround(lowest / unit); k <= std::llround(highest / unit); ++k) {
          const double end = unit * static_cast<double>(k);
          try_ends(is_lowest ? end : best_.clamp->lowest, is_lowest ? best_.clamp->highest : end);
        }
      }
    };
    scan();
    if (!(least_ < 0.9 * unclamped)) return std::nullopt;
    // An end that few samples reach shows only once the other is right.
    for (int round = 0; round < 2; ++round) {
      scan();
      for (const double step : {0.5, 0.1, 0.05, 0.01, 0.005, 0.001}) descend(step * unit);
    }
    return least_ < 0.7 * unclamped ? std::optional(best_) : std::nullopt;
  }

 private:
  bool try_ends(double lowest, double highest) {
    if (lowest >= highest || share_.is_spent()) return false;
    Candidate moved = best_;
    moved.clamp->lowest = significant(lowest, 10) + 0.0;
    moved.clamp->highest = significant(highest, 10) + 0.0;
    const double miss = trials_.miss_of(moved);
    if (!(miss < 0.99 * least_)) return false;
    std::tie(best_, least_) = std::pair(std::move(moved), miss);
    return true;
  }

  /// The levels make up for a window that is too wide or too narrow, so its ends also move
  /// together.
  void descend(double step) {
    constexpr auto moves =
        std::to_array<std::pair<int, int>>({{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, -1}, {-1, 1}});
    const auto helps = [&](std::pair<int, int> move) {
      return try_ends(best_.clamp->lowest + (move.first * step),
                      best_.clamp->highest + (move.second * step));
    };
    for (bool moved = true; moved;) moved = std::ranges::any_of(moves, helps);
  }

  Trials& trials_;
  BudgetShare share_;
  Candidate best_;
  double least_;
};

/// The lowest or the highest output, in the input's values, if many outputs have it and the inputs
/// go well beyond it. `sign` is 1 for the highest.
std::optional<double> plateau_of(const Attempt& attempt, double sign) {
  constexpr int fewest = 16;
  double peak = -HUGE_VAL;
  double reach = -HUGE_VAL;
  std::int64_t count = 0;
  const Reading& reading = *attempt.candidate.scene->reading;
  for (const Example& example : reading.examples) {
    reach = std::max(reach, sign > 0 ? example.range.highest : -example.range.lowest);
    for (std::int64_t at = 0, size = example.output.size(); at < size; ++at) {
      const double value = sign * example.output.at(at);
      if (value > peak) std::tie(peak, count) = std::pair(value, 0);
      if (value == peak) ++count;
    }
  }
  const Levels::Line& line = attempt.levels.of(0);
  const double end = ((sign * peak) - line.offset) / line.gain;
  const double margin = 0.01 * (reading.lead().range.highest - reading.lead().range.lowest);
  if (count < fewest || !(line.gain > 0) || !(sign * end < reach - margin)) return std::nullopt;
  return significant(end, 5);
}

}  // namespace

std::vector<Candidate> with_fitted_clamps(Trials& trials, const Attempt& start,
                                          const Budget& budget) {
  const Scene& scene = *start.candidate.scene;
  // A clamp beyond all samples would make anything flat.
  if (!(standard_deviation(scene.more.values.view()) > 0)) return {};
  // An end that few samples reach may lie outside the excerpt, where the rest fits already.
  const bool fits = start.residual.rms < 2e-3 * scene.spread && start.levels.lines.size() == 1;
  const std::optional<double> lowest = fits ? plateau_of(start, -1) : std::nullopt;
  const std::optional<double> highest = fits ? plateau_of(start, 1) : std::nullopt;
  std::vector<Candidate> found;
  for (const bool is_first : {true, false}) {
    Candidate one = start.candidate;
    const ValueRange open = open_ends(is_first ? scene.lead().input.dtype : start.dtype);
    one.clamp = {open.lowest, open.highest, is_first};
    if (lowest || highest) {
      one.clamp = {lowest.value_or(open.lowest), highest.value_or(open.highest), is_first};
      found.push_back(std::move(one));
    } else if (auto fitted = ClampFitter(trials, one, budget).fit()) {
      found.push_back(std::move(*fitted));
    }
  }
  return found;
}

Candidate with_round_ends(Candidate clamped) {
  const auto [lowest, highest] = clamped.scene->lead().range;
  const double step = unit_of(*clamped.scene) / 2;
  for (double* end : {&clamped.clamp->lowest, &clamped.clamp->highest}) {
    if (*end > lowest && *end < highest)
      *end = significant(step * std::rint(*end / step), 10) + 0.0;
  }
  return clamped;
}

}  // namespace halfpixel::diagnosis
