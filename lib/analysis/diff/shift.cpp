// Fits B(p + d/2) = A(p - d/2) by Gauss-Newton, where d changes linearly along each axis. Both
// sides are smoothed, which hides aliasing. Their levels and a blur of either are fitted along with
// d, so that neither is mistaken for a shift.
#include <algorithm>

#include "analysis/diff/causes.hpp"
#include "analysis/measure/least_squares.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel::causes {
namespace {

constexpr double least_shift = 0.03;

/// Gain and offset, three terms of blur for each axis, then a shift and its growth along each.
constexpr std::size_t level_terms = 2;
constexpr std::size_t still_terms = level_terms + 9;
using ShiftSystem = LeastSquares<still_terms + 6>;

ShiftSystem sum_of(const std::vector<ShiftSystem>& systems) {
  ShiftSystem sum;
  for (const ShiftSystem& system : systems) sum.add(system, 1);
  return sum;
}

double reach_between(Motion a, const Motion& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.offset[axis] -= b.offset[axis];
    a.growth[axis] -= b.growth[axis];
  }
  return a.reach();
}

/// `motion`, with the correction that a system gives.
Motion stepped(Motion motion, const ShiftSystem& system) {
  const auto step = system.solve().coefficients;
  for (int axis = 0; axis < 3; ++axis) {
    motion.offset[axis] += step[still_terms + axis];
    motion.growth[axis] += step[still_terms + 3 + axis];
  }
  return motion;
}

/// How well the sides agree under a motion.
struct ShiftTrial {
  Motion motion;
  /// The mean squared error, blur and levels aside.
  double error = HUGE_VAL;
  std::int64_t points = 0;
  /// Of the smoothed values, whose errors those are.
  Samples a;
  Samples b;
  /// One for each spot.
  std::vector<ShiftSystem> tiles;
  /// Their sum. Aliasing at a few strong edges, or a patch, could sway a plain fit, so a tile
  /// counts less the worse it agrees.
  std::vector<double> weights;
  ShiftSystem weighted;
};

class ShiftSearch {
 public:
  ShiftSearch(const Sides& sides, bool any_levels)
      : sides_(any_levels ? sides.standardised() : sides), any_levels_(any_levels) {
    sides_.motion = {};
  }

  ShiftTrial tried(const Motion& motion) {
    // Levels are far larger than slopes, which the solver would then damp.
    const double level = any_levels_ ? 0.02 : 0;
    if (!sides_.can_move(motion)) return {};
    sides_.motion = motion;
    ShiftTrial trial{motion};
    for (BlockPair& sharp : sides_.tiles(Sides::grey, 4)) {
      const BlockPair tile = smoothed(std::move(sharp));
      const Triple steps = tile.steps();
      ShiftSystem& system = trial.tiles.emplace_back();
      tile.for_each_inside({2, 2, 2}, [&](std::int64_t offset, const Triple& index) {
        const double* a = tile.a.values.data() + offset;
        const double* b = tile.b.values.data() + offset;
        ShiftSystem::Vector terms{level * (*a + *b), level};
        for (int axis = 0; axis < 3; ++axis) {
          const double slope = (slope_at(a, steps[axis]) + slope_at(b, steps[axis])) / 2;
          terms[level_terms + axis] = curve_at(a, steps[axis]) + curve_at(b, steps[axis]);
          for (const int turn : {0, 1}) {
            const std::int64_t second = steps[(axis + turn) % 3];
            terms[level_terms + (3 * (turn + 1)) + axis] =
                ripple_at(a, steps[axis], second) + ripple_at(b, steps[axis], second);
          }
          terms[still_terms + axis] = slope;
          terms[still_terms + 3 + axis] = slope * tile.places[axis][index[axis]];
        }
        system.add(terms, *a - *b);
        ++trial.points;
        trial.a.push_back(*a);
        trial.b.push_back(*b);
      });
    }
    const double residual = std::max(sum_of(trial.tiles).solve(still_terms).residual, 0.0);
    trial.error = residual / static_cast<double>(trial.points);
    double mean = 0;
    for (const ShiftSystem& tile : trial.tiles) {
      mean += trial.weights.emplace_back(tile.energy());
    }
    mean /= static_cast<double>(trial.tiles.size());
    for (std::size_t k = 0; k < trial.tiles.size(); ++k) {
      trial.weights[k] = mean > 0 ? 1 / (trial.weights[k] + (0.1 * mean)) : 1;
      trial.weighted.add(trial.tiles[k], trial.weights[k]);
    }
    return trial;
  }

  ShiftTrial refined(ShiftTrial trial) {
    for (int round = 0; round < 12 && !trial.tiles.empty(); ++round) {
      const Motion next = stepped(trial.motion, trial.weighted);
      // The last small step is taken on trust.
      if (reach_between(trial.motion, next) < 0.04) break;
      ShiftTrial better = tried(next);
      if (!(better.error < trial.error)) break;
      trial = std::move(better);
    }
    return trial;
  }

  /// The whole shift that fits best, for those too far for the slopes to find.
  Motion whole_shift() {
    sides_.motion = {};
    const bool is_volume = sides_.is_spatial(0);
    Triple far{};
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t most = is_volume ? 6 : 16;
      far[axis] = sides_.is_spatial(axis) ? std::min(most, sides_.lengths()[axis] / 4) : 0;
    }
    const Triple size{(2 * far[0]) + 1, (2 * far[1]) + 1, (2 * far[2]) + 1};
    std::vector<double> errors(size[0] * size[1] * size[2]);
    const std::vector<Spot>& spots = sides_.spots();
    const std::size_t count = std::min<std::size_t>(spots.size(), 10);
    for (std::size_t k = 0; k < count; ++k) {
      const BlockPair tile =
          sides_.tile(spots[((2 * k) + 1) * spots.size() / (2 * count)], Sides::grey, far);
      const Triple strides = tile.b.strides();
      tile.for_each_inside({2, 2, 2}, [&](std::int64_t offset, const Triple& index) {
        if (is_volume && (index[0] + index[1] + index[2]) % 8 != 0) return;
        const double own = tile.a.values[offset];
        const double* corner =
            &tile.b.values[offset - (far[0] * strides[0]) - (far[1] * strides[1]) - far[2]];
        for (std::int64_t line = 0; line < size[0] * size[1]; ++line) {
          const double* row =
              corner + (line / size[1] * strides[0]) + (line % size[1] * strides[1]);
          double* sums = &errors[line * size[2]];
#pragma omp simd
          for (std::int64_t x = 0; x < size[2]; ++x) sums[x] += std::abs(row[x] - own);
        }
      });
    }

    Motion best;
    double least = HUGE_VAL;
    for (std::int64_t k = 0; k < std::ssize(errors); ++k) {
      const Triple by{(k / size[2] / size[1]) - far[0], (k / size[2] % size[1]) - far[1],
                      (k % size[2]) - far[2]};
      // A pattern that repeats fits at many distances; the nearest is the likeliest.
      const auto distance =
          static_cast<double>(std::abs(by[0]) + std::abs(by[1]) + std::abs(by[2]));
      const double error = (errors[k] + 1e-300) * (1 + (0.02 * distance));
      if (error >= least) continue;
      least = error;
      std::ranges::copy(by, best.offset.begin());
    }
    return best;
  }

  /// Zeroes a shift and its growth along one axis, or makes the shift whole, unless they stand out
  /// from their scatter, as seen by leaving out each strip of tiles in turn.
  void drop_uncertain(Motion& motion, const ShiftTrial& trial, int axis) const {
    std::vector<ShiftSystem> strips(sides_.cells()[axis]);
    const auto count = static_cast<double>(strips.size());
    if (count < 4) return;
    for (std::size_t k = 0; k < trial.tiles.size(); ++k) {
      strips[sides_.spots()[k].cell[axis]].add(trial.tiles[k], trial.weights[k]);
    }
    const Motion fitted = stepped({}, trial.weighted);
    double offset_variance = 0;
    double growth_variance = 0;
    for (const ShiftSystem& strip : strips) {
      ShiftSystem rest = trial.weighted;
      rest.add(strip, -1);
      const Motion without = stepped({}, rest);
      offset_variance += std::pow(without.offset[axis] - fitted.offset[axis], 2);
      growth_variance += std::pow(without.growth[axis] - fitted.growth[axis], 2);
    }
    const auto drop = [&](double& amount, double variance, double deviations) {
      if (std::abs(amount) < deviations * std::sqrt(variance * (count - 1) / count)) amount = 0;
    };
    drop(motion.offset[axis], offset_variance, 3);
    drop(motion.growth[axis], growth_variance, 4);
    const double whole = std::round(motion.offset[axis]);
    double part = motion.offset[axis] - whole;
    if (std::abs(part) < 0.2) drop(part, offset_variance, 3);
    motion.offset[axis] = whole + part;
  }

 private:
  Sides sides_;
  bool any_levels_;
};

/// Whether far more tiles pull the way of the motion than chance would allow. Heavy aliasing can
/// leave a true shift with little explained, but not with the tiles in disagreement.
bool is_borne_out(const Motion& motion, const std::vector<ShiftSystem>& tiles) {
  double lead = 0;
  double voters = 0;
  for (const ShiftSystem& tile : tiles) {
    double support = 0;
    for (int axis = 0; axis < 3; ++axis) {
      support += (tile.with_target()[still_terms + axis] * motion.offset[axis]) +
                 (tile.with_target()[still_terms + 3 + axis] * motion.growth[axis]);
    }
    if (std::abs(support) < 1e-12) continue;
    lead += support > 0 ? 1 : -1;
    ++voters;
  }
  // By chance, the lead would be about the root of their number.
  return lead > 3.5 * std::sqrt(voters);
}

/// A shift that changes by less than this from side to side is called even. Nearest's wobbles.
bool grows(double shift, double growth) {
  return std::abs(growth) > 0.12 + std::min(std::abs(shift), 0.5);
}

/// Drops what is too small to tell from zero, or from a whole number.
Motion tidied(Motion motion) {
  for (int axis = 0; axis < 3; ++axis) {
    double& offset = motion.offset[axis];
    if (std::abs(motion.growth[axis]) < 2 * least_shift) motion.growth[axis] = 0;
    if (std::abs(offset - std::round(offset)) < least_shift) offset = std::round(offset) + 0.0;
  }
  return motion;
}

/// "0.5 pixels right", or "from 0.4 pixels left to 0.4 pixels right".
std::string movement(const Motion& motion, int axis) {
  constexpr std::array<std::array<std::string_view, 3>, 3> words{
      {{"slice", "earlier", "later"}, {"pixel", "up", "down"}, {"pixel", "left", "right"}}};
  const auto one = [&](double amount) {
    return concat(counted(std::round(std::abs(amount) * 100) / 100, words[axis][0]), " ",
                  words[axis][amount < 0 ? 1 : 2]);
  };
  const auto [shift, growth] = std::pair(motion.offset[axis], motion.growth[axis]);
  if (!grows(shift, growth)) return one(shift);
  return concat("from ", one(shift - (growth / 2)), " to ", one(shift + (growth / 2)));
}

}  // namespace

ShiftFit fit_shift(const Sides& sides, bool any_levels) {
  // Fewer points than this fit almost anything.
  constexpr std::int64_t fewest_points = 20;
  ShiftSearch search(sides, any_levels);
  const ShiftTrial still = search.tried({});
  if (still.points < fewest_points || !std::isfinite(still.error) || still.error == 0) return {};

  ShiftTrial best = search.refined(still);
  if (best.error > 0.02 * still.error && best.error > 1e-4) {
    const Motion start = search.whole_shift();
    if (reach_between(start, {best.motion.offset}) > 1) {
      ShiftTrial far = search.refined(search.tried(start));
      if (far.error < 0.5 * best.error) best = std::move(far);
    }
  }
  Motion motion = stepped(best.motion, best.weighted);
  if (reach_between(motion, best.motion) > 0.5) motion = best.motion;
  for (int axis = 0; axis < 3; ++axis) search.drop_uncertain(motion, best, axis);
  motion = tidied(motion);
  if (motion.reach() == 0 || !sides.can_move(motion)) return {};

  const double left = std::max(sum_of(best.tiles).solve().residual, 0.0);
  const double explained = 1 - (left / static_cast<double>(best.points) / still.error);
  // Real growth starts from the centre or from an edge. Aliasing can pass for a smaller one.
  for (int axis = 0; axis < 3 && explained < 0.8; ++axis) {
    if (std::abs(motion.growth[axis]) < std::min(1.6 * std::abs(motion.offset[axis]), 0.6)) {
      motion.growth[axis] = 0;
    }
  }
  // With few points, or a long way to look, chance explains a lot.
  const double least = motion.reach() > 1.5 ? 0.6 : 0.35;
  const double needed = std::clamp(1 - (static_cast<double>(best.points) / 500), least, 0.9);
  const bool is_consistent = motion.reach() <= 1.5 && is_borne_out(motion, still.tiles);
  // Two filters can lean apart by this much.
  const bool is_slight = motion.reach() < 0.1 && explained < 0.8;
  const PairStatistics both = statistics_of(best.a, best.b);
  const bool is_related =
      1 - (best.error / (both.variance_a + both.variance_b)) > sides.telling_correlation(motion);
  return {motion, explained, (explained >= needed || is_consistent) && is_related && !is_slight};
}

Finding shift_finding(const Motion& motion) {
  const double noticeable = std::max(least_shift, 0.1 * motion.reach());
  std::vector<std::string> parts;
  bool is_growing = false;
  double most_growth = 0;
  for (int axis = 2; axis >= 0; --axis) {
    const bool grows_here = grows(motion.offset[axis], motion.growth[axis]);
    if (grows_here || std::abs(motion.offset[axis]) >= std::min(noticeable, 0.2)) {
      parts.push_back(movement(motion, axis));
    }
    is_growing = is_growing || grows_here;
    most_growth = std::max(most_growth, std::abs(motion.growth[axis]));
  }
  if (is_growing || parts.empty()) {
    return {Cause::shift,
            concat("B's content is shifted by an amount that grows across the picture",
                   parts.empty() ? "" : ": ", join(parts, ", and "), "."),
            most_growth > 4
                ? "One side shows more of the picture: compare the crop, the pad and the aspect "
                  "ratio. Enlarging many times with align_corners does the same."
                : "One side probably uses align_corners, or samples by a scale factor where the "
                  "other uses the two sizes. Give both the same coordinate transform."};
  }
  return {Cause::shift, concat("B's content is shifted ", join(parts, " and "), "."),
          Motion{motion.offset}.is_whole()
              ? "Shifts by whole pixels usually come from a crop or a pad; see --crop-rounding."
              : "One side probably samples at pixel centres (half_pixel) and the other at corners "
                "(asymmetric, or nearest with floor). Give both the same coordinate transform."};
}

}  // namespace halfpixel::causes
