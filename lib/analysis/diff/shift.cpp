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

/// Gain and offset, three terms of blur for each axis, then a shift and its growth along each, and
/// last a rotation, which is only looked at.
constexpr std::size_t level_terms = 2;
constexpr std::size_t still_terms = level_terms + 9;
constexpr std::size_t moving_terms = still_terms + 6;
using ShiftSystem = LeastSquares<moving_terms + 1>;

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
  const auto step = system.solve(moving_terms).coefficients;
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
  /// The energy of the fine detail that the smoothing took out of A and of B.
  std::array<double, 2> details{};
  /// One for each spot.
  std::vector<ShiftSystem> tiles;
  /// Their sum. Aliasing at a few strong edges, or a patch, could sway a plain fit, so a tile
  /// counts less the worse it agrees.
  std::vector<double> weights;
  ShiftSystem weighted;

  /// About the correlation of the sides.
  [[nodiscard]] double likeness() const {
    const PairStatistics both = statistics_of(a, b);
    return 1 - (error / (both.variance_a + both.variance_b));
  }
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
    const double aspect =
        static_cast<double>(sides_.lengths()[1]) / static_cast<double>(sides_.lengths()[2]);
    const double tallness = aspect / (1 + aspect);
    for (BlockPair& sharp : sides_.tiles(Sides::grey, 4)) {
      sharp.for_each_inside({2, 2, 1}, [&, steps = sharp.steps()](std::int64_t at, const Triple&) {
        for (const std::int64_t step : steps) {
          trial.details[0] += std::pow(curve_at(&sharp.a.values[at], step), 2);
          trial.details[1] += std::pow(curve_at(&sharp.b.values[at], step), 2);
        }
      });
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
        terms[moving_terms] = (terms[still_terms + 2] * tile.places[1][index[1]] * tallness) -
                              (terms[still_terms + 1] * tile.places[2][index[2]] * (1 - tallness));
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

  /// The trial that fits best, however far it has to look.
  ShiftTrial best_from(const ShiftTrial& still) {
    ShiftTrial best = refined(still);
    const auto consider = [&](const Motion& start) {
      ShiftTrial far = refined(tried(start));
      if (far.error < 0.5 * best.error) best = std::move(far);
    };
    // A pattern that repeats can fit well at the wrong distance.
    if (best.error > 0.02 * still.error || best.motion.reach() > 1.5) {
      const Motion start = with_whole_shift({});
      if (reach_between(start, {best.motion.offset}) > 1) consider(start);
    }
    if (best.likeness() < 0.98) {
      const auto framing = find_framing(sides_);
      if (framing && framing->reach() > 3 && sides_.can_move(*framing)) {
        consider(with_whole_shift(*framing));
      }
    }
    return best;
  }

 private:
  /// Adds the whole shift that fits best, for those too far for the slopes to find.
  Motion with_whole_shift(const Motion& start) {
    sides_.motion = start;
    const bool is_volume = sides_.is_spatial(0);
    Triple far{};
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t most = is_volume ? 6 : 20;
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
      std::vector<double> sums(errors.size());
      std::vector<double> squares(errors.size());
      double points = 0;
      tile.for_each_inside({2, 3, 3}, [&](std::int64_t offset, const Triple& index) {
        if (is_volume && (index[0] + index[1] + index[2]) % 8 != 0) return;
        ++points;
        const double own = tile.a.values[offset];
        const double* corner =
            &tile.b.values[offset - (far[0] * strides[0]) - (far[1] * strides[1]) - far[2]];
        for (std::int64_t line = 0; line < size[0] * size[1]; ++line) {
          const double* row =
              corner + (line / size[1] * strides[0]) + (line % size[1] * strides[1]);
          double* sum = &sums[line * size[2]];
          double* square = &squares[line * size[2]];
#pragma omp simd
          for (std::int64_t x = 0; x < size[2]; ++x) {
            sum[x] += row[x] - own;
            square[x] += (row[x] - own) * (row[x] - own);
          }
        }
      });
      // Levels are known only roughly, and on a gradient their error would pass for a shift.
      for (std::size_t at = 0; at < errors.size() && points > 0; ++at) {
        errors[at] += std::sqrt(std::max(squares[at] - (sums[at] * sums[at] / points), 0.0));
      }
    }

    Motion best = start;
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
      std::ranges::transform(start.offset, by, best.offset.begin(), std::plus());
    }
    return best;
  }

  Sides sides_;
  bool any_levels_;
};

/// A motion, with the standard error of each of its numbers.
struct Estimate {
  Motion motion;
  Motion error;
};

using AxisFlags = std::array<bool, 3>;

/// Fewer tiles along an axis than this say nothing about their scatter.
constexpr std::int64_t fewest_strips = 4;

/// One more step from a trial, which lets the shift grow only along the given axes. The errors come
/// from leaving out each tile in turn, and each strip of them, as one long edge can mislead a whole
/// strip. `bias` is the error that all tiles may share.
Estimate estimate_from(const ShiftTrial& trial, const Sides& sides, const AxisFlags& growing,
                       double bias) {
  Motion start = trial.motion;
  for (int axis = 0; axis < 3; ++axis) start.growth[axis] = growing[axis] ? start.growth[axis] : 0;
  const auto without = [&](const ShiftSystem& part, double weight) {
    ShiftSystem rest = trial.weighted;
    rest.add(part, -weight);
    for (int axis = 0; axis < 3; ++axis) {
      if (!growing[axis]) rest.hold(still_terms + 3 + axis, -trial.motion.growth[axis]);
    }
    return stepped(start, rest);
  };
  const Motion motion = without({}, 0);
  std::vector<Motion> by_tile;
  by_tile.reserve(trial.tiles.size());
  for (std::size_t k = 0; k < trial.tiles.size(); ++k) {
    by_tile.push_back(without(trial.tiles[k], trial.weights[k]));
  }

  Motion error{{bias, bias, bias}, {2 * bias, 2 * bias, 2 * bias}};
  for (int axis = 0; axis < 3; ++axis) {
    if (sides.cells()[axis] < fewest_strips) continue;
    std::vector<ShiftSystem> strips(sides.cells()[axis]);
    for (std::size_t k = 0; k < trial.tiles.size(); ++k) {
      strips[sides.spots()[k].cell[axis]].add(trial.tiles[k], trial.weights[k]);
    }
    std::vector<Motion> others = by_tile;
    for (const ShiftSystem& strip : strips) others.push_back(without(strip, 1));
    for (const auto part : {&Motion::offset, &Motion::growth}) {
      double variance = std::pow((error.*part)[axis], 2);
      for (const Motion& other : others) {
        variance += std::pow((other.*part)[axis] - (motion.*part)[axis], 2) / 2;
      }
      (error.*part)[axis] = std::sqrt(variance);
    }
  }
  return {motion, error};
}

/// The axes whose growth stands out from its error. Where the shift explains little, aliasing can
/// pass for growth along one axis, but `align_corners` gives all of them about the same.
AxisFlags growing_axes(const Estimate& free, const Sides& sides, bool is_clear) {
  const auto& [motion, error] = free;
  double sum = 0;
  double weight = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!sides.is_spatial(axis)) continue;
    sum += motion.growth[axis] / std::pow(error.growth[axis], 2);
    weight += 1 / std::pow(error.growth[axis], 2);
  }
  const double common = sum / weight;
  bool is_common = std::abs(common) > std::max(is_clear ? 0.15 : 0.35, 4 / std::sqrt(weight));
  for (int axis = 0; axis < 3; ++axis) {
    const bool agrees = std::abs(motion.growth[axis] - common) < 3 * error.growth[axis];
    is_common = is_common && (agrees || !sides.is_spatial(axis));
  }
  AxisFlags growing{};
  for (int axis = 0; axis < 3; ++axis) {
    const double growth = std::abs(motion.growth[axis]);
    // Real growth starts from the centre or from an edge.
    const double least = is_clear ? 0 : std::min(1.6 * std::abs(motion.offset[axis]), 0.6);
    growing[axis] = growth > std::max(least, 2 * least_shift) &&
                    (is_common || growth > (is_clear ? 4 : 10) * error.growth[axis]);
  }
  return growing;
}

/// By how many standard errors the shift at the centre is more than none.
double deviations_of(const Estimate& estimate) {
  double squares = 0;
  for (int axis = 0; axis < 3; ++axis) {
    squares += std::pow(estimate.motion.offset[axis] / estimate.error.offset[axis], 2);
  }
  return std::sqrt(squares);
}

/// Makes a shift whole if its error allows, since crops and pads move by whole pixels.
Motion snapped(const Estimate& estimate) {
  Motion motion = estimate.motion;
  for (int axis = 0; axis < 3; ++axis) {
    double& offset = motion.offset[axis];
    const double whole = std::round(offset) + 0.0;
    const double slack = (whole == 0 ? 2.5 : 4) * estimate.error.offset[axis];
    if (std::abs(offset - whole) < std::clamp(slack, least_shift, 0.3)) offset = whole;
  }
  return motion;
}

/// A rotation moves each part its own way, and some shift would fit the parts with most detail.
std::optional<Finding> find_turn(const ShiftTrial& trial) {
  const auto turned = trial.weighted.solve();
  const double amount = turned.coefficients[moving_terms];
  if (trial.points < 1000 || std::abs(amount) < 1 ||
      !(turned.residual < 0.7 * trial.weighted.solve(moving_terms).residual)) {
    return {};
  }
  return Finding{Cause::other,
                 concat("B is A turned a little ", amount > 0 ? "anticlockwise." : "clockwise."),
                 "Check for a rotation, as augmentation or an alignment applies."};
}

/// A shift that changes by less than this from side to side is called even. Nearest's wobbles.
bool grows(double shift, double growth) {
  return std::abs(growth) > 0.12 + std::min(std::abs(shift), 0.5);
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

  const ShiftTrial best = search.best_from(still);
  if (auto turn = find_turn(best)) return {.turn = std::move(turn)};
  const double left = std::max(sum_of(best.tiles).solve(moving_terms).residual, 0.0);
  const double explained = 1 - (left / static_cast<double>(best.points) / still.error);
  // Two filters can lean apart a little. Between sides that are equally sharp, a lean is a shift.
  const auto [less, more] = std::minmax(best.details[0], best.details[1]);
  const bool is_like_filter = more < 1.2 * less;
  const bool is_clear = explained > 0.8 || is_like_filter;
  const double bias = is_like_filter ? 0.01 : 0.015 + (0.03 * std::min(1 - explained, 1.0));
  const AxisFlags growing =
      growing_axes(estimate_from(best, sides, {true, true, true}, bias), sides, is_clear);
  Estimate estimate = estimate_from(best, sides, growing, bias);
  // Slopes say nothing about so long a step.
  if (reach_between({estimate.motion.offset}, {best.motion.offset}) > 1) {
    estimate.motion.offset = best.motion.offset;
  }
  const Motion motion = snapped(estimate);
  if (motion.reach() == 0 || !sides.can_move(motion)) return {};

  // With few points, or a long way to look, chance explains a lot.
  const bool is_far = motion.reach() > 1.5;
  const double needed =
      std::clamp(1 - (static_cast<double>(best.points) / 500), is_far ? 0.6 : 0.5, 0.9);
  // Heavy aliasing can leave a true shift with little explained, but not with tiles that disagree.
  const bool stands_out = (deviations_of(estimate) > 3.7 || growing != AxisFlags{}) &&
                          std::ssize(best.tiles) >= fewest_strips * fewest_strips &&
                          (!is_far || explained > 0.4);
  const bool is_slight = motion.reach() < 0.1 && !is_clear;
  const bool is_related = best.likeness() > sides.telling_correlation(motion);
  return {motion, explained, (explained >= needed || stands_out) && is_related && !is_slight};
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
