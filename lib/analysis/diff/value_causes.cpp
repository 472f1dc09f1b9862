// What happened to the values: the order of the channels, and their range.
#include <algorithm>
#include <numeric>

#include "analysis/diff/causes.hpp"
#include "analysis/measure/least_squares.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel::causes {
namespace {

struct PairedSamples {
  Samples a;
  Samples b;

  void add(const BlockPair& tile, std::int64_t step = 3) {
    tile.for_each_inside({step, step, step}, [&](std::int64_t offset, const Triple&) {
      a.push_back(tile.a.values[offset]);
      b.push_back(tile.b.values[offset]);
    });
  }
};

/// For each channel of B, the channel of A that costs least; nothing unless that is a new order
/// whose cost is below `gain` of the old one's.
template <class Cost>
std::optional<Shape> better_order(std::int64_t channels, double gain, const Cost& cost) {
  struct Pairing {
    double cost;
    std::int64_t from;
    std::int64_t to;
  };
  std::vector<Pairing> pairings;
  double kept = 0;
  // Starting from each channel's own place settles ties in favour of no move.
  for (std::int64_t step = 0; step < channels; ++step) {
    for (std::int64_t to = 0; to < channels; ++to) {
      const std::int64_t from = (to + step) % channels;
      const double error = cost(from, to);
      pairings.push_back({std::isnan(error) ? HUGE_VAL : error, from, to});
    }
  }
  const std::vector<Pairing> in_place(pairings.begin(), pairings.begin() + channels);
  std::ranges::stable_sort(pairings, {}, &Pairing::cost);
  Shape order(channels, -1);
  double moved = 0;
  for (const auto& [error, from, to] : pairings) {
    if (order[to] >= 0 || std::ranges::count(order, from) != 0) continue;
    order[to] = from;
    moved += from == to ? 0 : error;
    kept += from == to ? 0 : in_place[to].cost;
  }
  return moved < gain * kept ? std::optional(order) : std::nullopt;
}

/// b = gain * a + offset.
struct LevelLine {
  PairStatistics both;
  double gain = 1;
  double offset = 0;
  /// The mean squared error that remains, in B's units.
  double residual = 0;
  /// The part of that which a curve would explain.
  double bend = 0;
  /// Half the variance of the blur between the sides.
  double blur = 0;
  /// As `change` and `residual`, for the tiles' means, which blur and aliasing hardly touch.
  double broad_change = 0;
  double broad_residual = 0;
  /// The values that B is clipped to, if it is.
  ValueRange limits{-HUGE_VAL, HUGE_VAL};

  /// The mean square of what it does to A.
  [[nodiscard]] double change() const {
    return (std::pow(gain - 1, 2) * both.variance_a) +
           std::pow(((gain - 1) * both.mean_a) + offset, 2);
  }
};

/// For sides that differ in nothing else.
LevelLine exact_line(const PairedSamples& samples) {
  const auto& [a, b] = samples;
  LevelLine line{statistics_of(a, b)};
  const auto [lowest, highest] = std::ranges::minmax(b);

  // Clipped values would bend the line, so they are left out unless little else remains.
  Samples other = b;
  std::size_t clipped = 0;
  for (double& value : other) {
    if (value != lowest && value != highest) continue;
    value = NAN;
    ++clipped;
  }
  PairStatistics used = statistics_of(a, other);
  if (4 * clipped > 3 * b.size() || used.variance_a == 0) used = line.both;
  if (used.variance_a > 0) line.gain = used.covariance / used.variance_a;
  line.offset = used.mean_b - (line.gain * used.mean_a);

  // In a picture of little contrast, rounding alone strays far beyond the line.
  const double scatter = std::sqrt(std::max(used.variance_b - (line.gain * used.covariance), 0.0));
  const double slack = std::max(0.01 * (highest - lowest), 4 * scatter);
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double free = (line.gain * a[k]) + line.offset;
    if (free < lowest - slack) line.limits.lowest = lowest;
    if (free > highest + slack) line.limits.highest = highest;
    other[k] = std::clamp(free, lowest, highest);
  }
  line.residual = statistics_of(other, b).squared_error;

  LeastSquares<3> curve;
  for (std::size_t k = 0; k < a.size() && line.both.variance_a > 0; ++k) {
    const double at = (a[k] - line.both.mean_a) / std::sqrt(line.both.variance_a);
    curve.add({1, at, at * at}, b[k] - other[k]);
  }
  line.bend = (curve.solve(2).residual - curve.solve().residual) / static_cast<double>(a.size());
  return line;
}

/// For sides that may also differ in fine detail. The tiles are smoothed, and a blur is allowed
/// for.
LevelLine coarse_line(const std::vector<BlockPair>& tiles) {
  PairedSamples samples;
  for (const BlockPair& tile : tiles) samples.add(tile);
  LevelLine line{statistics_of(samples.a, samples.b)};
  const PairStatistics& both = line.both;
  if (both.variance_a == 0 || both.variance_b == 0) return line;
  const double by_a = 1 / std::sqrt(both.variance_a);
  const double by_b = std::copysign(1 / std::sqrt(both.variance_b), both.covariance);

  // The difference of the standardised sides, as a function of their mean.
  LeastSquares<9> system;
  struct TileSums {
    LeastSquares<9>::Vector terms{};
    double a = 0;
    double difference = 0;
  };
  std::vector<TileSums> sums;
  for (const BlockPair& tile : tiles) {
    const Triple steps = tile.steps();
    TileSums& sum = sums.emplace_back();
    tile.for_each_inside({3, 3, 3}, [&](std::int64_t offset, const Triple&) {
      const double* at_a = tile.a.values.data() + offset;
      const double* at_b = tile.b.values.data() + offset;
      const double a = (*at_a - both.mean_a) * by_a;
      const double b = (*at_b - both.mean_b) * by_b;
      LeastSquares<9>::Vector terms{1, (a + b) / 2};
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t step = steps[axis];
        terms[2 + axis] = (curve_at(at_a, step) * by_a) + (curve_at(at_b, step) * by_b);
        terms[5 + axis] =
            (ripple_at(at_a, step, step) * by_a) + (ripple_at(at_b, step, step) * by_b);
      }
      terms[8] = terms[1] * terms[1];
      system.add(terms, b - a);
      std::ranges::transform(sum.terms, terms, sum.terms.begin(), std::plus());
      sum.a += *at_a;
      sum.difference += b - a;
    });
  }
  const auto straight = system.solve(8);
  const auto& weights = straight.coefficients;
  line.blur = std::abs(weights[2] + weights[3] + weights[4]);
  const double slope = straight.coefficients[1];
  line.gain = (2 + slope) / (2 - slope) * by_a / by_b;
  line.offset = both.mean_b + (straight.coefficients[0] / by_b) - (line.gain * both.mean_a);
  const double unit = both.variance_b / static_cast<double>(samples.a.size());
  line.residual = straight.residual * unit;
  line.bend = line.residual - (system.solve().residual * unit);
  for (const auto& [terms, a, difference] : sums) {
    const double fitted = std::inner_product(terms.begin(), terms.end(), weights.begin(), 0.0);
    line.broad_change += std::pow(((line.gain - 1) * a) + (line.offset * terms[0]), 2);
    line.broad_residual += std::pow(difference - fitted, 2) * both.variance_b;
  }
  return line;
}

/// The sums over the channels that are not flat on both sides.
struct LineTotals {
  double change = 0;
  double residual = 0;
  double bend = 0;
  double blur = 0;
  double broad_change = 0;
  double broad_residual = 0;
  double variance_a = 0;
  double variance_b = 0;
  double covariance = 0;
  double mean_change = 0;
  /// The mean square that rounding could leave, in B's units.
  double rounding = 0;
  bool has_lone_flat = false;
  bool one_is_centred = false;

  LineTotals(const std::vector<LevelLine>& lines, const Sides& sides) {
    for (std::size_t k = 0; k < lines.size(); ++k) {
      const LevelLine& line = lines[k];
      const PairStatistics& both = line.both;
      has_lone_flat = has_lone_flat || (both.variance_a == 0) != (both.variance_b == 0);
      if (both.variance_a == 0 || both.variance_b == 0) continue;
      one_is_centred = one_is_centred || (both.mean_a < 0.3 * std::sqrt(both.variance_a)) !=
                                             (both.mean_b < 0.3 * std::sqrt(both.variance_b));
      change += line.change();
      residual += line.residual;
      bend += line.bend;
      broad_change += line.broad_change;
      broad_residual += line.broad_residual;
      blur = std::max(blur, line.blur);
      variance_a += both.variance_a;
      variance_b += both.variance_b;
      covariance += std::abs(both.covariance);
      mean_change += std::pow(both.mean_b - both.mean_a, 2);
      const auto step = [&](const Side& side) {
        return std::max(side.channels[k].type_step, side.channels[k].lattice_step);
      };
      rounding += 0.25 * (std::pow(step(sides.b), 2) + std::pow(step(sides.a) * line.gain, 2));
    }
  }

  [[nodiscard]] bool is_straight() const {
    return !has_lone_flat && residual <= std::max(rounding, 1e-5 * variance_b) &&
           residual < 0.1 * change && residual < 0.25 * variance_b &&
           change > std::max(rounding, 1e-7 * variance_b) && !is_bent();
  }

  /// The sides differ in spread or in level as no tone curve would make them.
  [[nodiscard]] bool is_gross() const {
    const auto [low, high] = std::minmax(variance_a, variance_b);
    return high > 3.5 * low || mean_change > 100 * high || one_is_centred;
  }

  /// The change stands out from all that the line leaves.
  [[nodiscard]] bool is_evident(double least_correlation) const {
    const double left = residual / variance_b * std::max(variance_a, variance_b);
    // A strong blur lowers the contrast too, but keeps the mean.
    const bool keeps_mean = mean_change < 0.003 * std::max(variance_a, variance_b);
    const double margin = keeps_mean ? 16 : 4;
    const bool is_plain = change > (blur < 0.25 ? 1.5 : margin) * left;
    const bool is_broad = broad_change > 4 * broad_residual && change > 0.005 * variance_b;
    return !has_lone_flat && covariance > least_correlation * std::sqrt(variance_a * variance_b) &&
           (is_plain || is_broad) && change > 1.5 * rounding && change > 2e-4 * variance_b;
  }

  /// A curve explains that share of what the line leaves.
  [[nodiscard]] bool is_bent(double share = 0.5) const {
    return bend > share * residual && bend > 4e-4 * variance_b;
  }
};

std::string formula_of(const LevelLine& line) {
  const double size = std::abs(line.gain);
  std::string text = "A";
  if (std::abs(line.gain - 1) > 0.002) {
    text = size < 0.5 ? concat("A / ", brief(1 / line.gain)) : concat("A * ", brief(line.gain));
  }
  const double scale = std::abs(line.both.mean_b) + std::sqrt(line.both.variance_b);
  if (std::abs(line.offset) > 0.005 * scale) {
    text += concat(line.offset < 0 ? " - " : " + ", brief(std::abs(line.offset)));
  }
  return text;
}

/// Whether one line would do for all the channels, as far as their fits can tell.
std::optional<LevelLine> common_line(const std::vector<LevelLine>& lines) {
  LevelLine common{.gain = 0};
  const auto count = static_cast<double>(lines.size());
  for (const LevelLine& line : lines) {
    common.gain += line.gain / count;
    common.offset += line.offset / count;
    common.both.mean_b += line.both.mean_b / count;
    common.both.variance_b += line.both.variance_b / count;
  }
  const auto fits = [&](double gain, double offset, double share) {
    return std::ranges::all_of(lines, [&](const LevelLine& line) {
      const LevelLine apart{line.both, 1 + line.gain - gain, line.offset - offset};
      return apart.change() < std::max(share * line.residual, 1e-6 * line.both.variance_b);
    });
  };
  // Beneath another difference, a fit is a little off the number that was meant.
  constexpr std::array<std::array<double, 2>, 6> usual{
      {{1 / 255.0, 0}, {255, 0}, {1 / 127.5, -1}, {127.5, 127.5}, {2, -1}, {257, 0}}};
  for (const auto& [gain, offset] : usual) {
    if (fits(gain, offset, 0.5)) return LevelLine{common.both, gain, offset};
  }
  return fits(common.gain, common.offset, 0.1) ? std::optional(common) : std::nullopt;
}

Correction range_correction(const std::vector<LevelLine>& lines, const Sides& sides) {
  Sides undone = sides;
  std::vector<LevelLine> telling;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    LevelLine line = lines[k];
    if (line.both.variance_a > 0 && line.gain != 0) {
      telling.push_back(line);
    } else {
      line = {.offset = line.both.mean_b - line.both.mean_a};
    }
    undone.b.channels[k].gain = 1 / line.gain;
    undone.b.channels[k].offset = -line.offset / line.gain;
    const auto [lowest, highest] = std::minmax({(line.limits.lowest - line.offset) / line.gain,
                                                (line.limits.highest - line.offset) / line.gain});
    undone.a.channels[k].limits = {lowest, highest};
  }
  if (const auto common = common_line(telling)) telling = {*common};
  std::vector<std::string> formulas;
  formulas.reserve(telling.size());
  for (const LevelLine& line : telling) formulas.push_back(formula_of(line));
  const bool alike = std::ranges::count(formulas, formulas[0]) == std::ssize(formulas);
  const bool many = formulas.size() > 4;
  formulas.resize(alike ? 1 : std::min<std::size_t>(formulas.size(), 4));
  return {{Cause::range,
           concat("The value range differs: B is about ", join(formulas, ", "),
                  alike ? "." : concat(many ? " and so on" : "", ", channel by channel.")),
           "Scale both sides alike: 0..255 or 0..1, with the same mean and standard deviation "
           "(--divide, --mean, --std)."},
          std::move(undone)};
}

/// In a picture of one colour, only the channels together show a line.
std::optional<Correction> flat_range(const Sides& sides) {
  PairedSamples colours;
  for (int k = 0; k < sides.channels(); ++k) {
    if (sides.a.channels[k].spread > 0 || sides.b.channels[k].spread > 0) return {};
    colours.a.push_back(sides.a.channels[k].mean);
    colours.b.push_back(sides.b.channels[k].mean);
  }
  LevelLine line{statistics_of(colours.a, colours.b)};
  std::ranges::sort(colours.a);
  const auto distinct = std::ranges::unique(colours.a).begin() - colours.a.begin();
  if (distinct < 3 || line.both.correlation() < 1 - 1e-9 || line.both.squared_error == 0) return {};
  line.gain = line.both.covariance / line.both.variance_a;
  line.offset = line.both.mean_b - (line.gain * line.both.mean_a);
  return range_correction(std::vector(sides.channels(), line), sides);
}

}  // namespace

std::optional<Correction> find_channel_order(const Sides& sides) {
  const int channels = sides.channels();
  if (channels < 2 || channels != sides.a.planes.channels()) return {};
  const auto has_twin = [&](const SideChannel& one) {
    return std::ranges::count_if(sides.a.channels, [&](const SideChannel& other) {
             return std::abs(other.mean - one.mean) <= 0.03 * std::max(one.spread, other.spread);
           }) > 1;
  };
  if (sides.keeps_means() && std::ranges::none_of(sides.a.channels, has_twin)) return {};
  std::vector<PairedSamples> samples(channels);
  for (int channel = 0; channel < channels; ++channel) {
    for (BlockPair& tile : sides.tiles(channel, 2)) samples[channel].add(smoothed(std::move(tile)));
  }
  std::vector<PairStatistics> pairs;
  Samples shared(samples[0].a.size());
  for (const PairedSamples& from : samples) {
    for (const PairedSamples& to : samples) pairs.push_back(statistics_of(from.a, to.b));
    for (std::size_t k = 0; k < shared.size(); ++k) shared[k] += (from.b[k] - from.a[k]) / channels;
  }
  // What a blur does to all channels alike would drown the colours of a pale picture.
  const double in_grey = statistics_of(Samples(shared.size()), shared).squared_error;
  auto order = better_order(channels, 0.2, [&](std::int64_t from, std::int64_t to) {
    return std::max(pairs[(from * channels) + to].squared_error - (0.95 * in_grey), 0.0);
  });
  // Each channel may have a range of its own. The constant keeps rounding from ordering channels
  // that differ only in scale.
  const auto unlikeness = [&](std::int64_t from, std::int64_t to) {
    return 1.0002 - std::pow(pairs[(from * channels) + to].correlation(), 2);
  };
  const auto unlikeness_in = [&](const Shape& own) {
    double sum = 0;
    for (int to = 0; to < channels; ++to) sum += unlikeness(own[to], to);
    return sum;
  };
  if (samples[0].a.size() >= 32) {
    // Channels can share a shape, as in a picture of two colours, and then only the values tell.
    const auto by_shape = better_order(channels, 0.6, unlikeness);
    if (by_shape && (!order || unlikeness_in(*by_shape) < 0.6 * unlikeness_in(*order))) {
      order = by_shape;
    }
  }
  Shape kept(channels);
  std::iota(kept.begin(), kept.end(), 0);
  if (!order || unlikeness_in(*order) > 1.5 * unlikeness_in(kept)) return {};

  Sides undone = sides;
  for (int to = 0; to < channels; ++to) undone.b.channels[(*order)[to]] = sides.b.channels[to];
  const bool is_bgr = *order == Shape{2, 1, 0} || *order == Shape{2, 1, 0, 3};
  return Correction{
      {Cause::channel_order,
       is_bgr ? "The first and third channels are swapped: one side is RGB, the other BGR."
              : concat("B holds A's channels in the order ", join(*order, ", "), "."),
       is_bgr ? "OpenCV reads and writes BGR, and most other libraries RGB. Convert one side, as "
                "--color bgr does."
              : "Reorder the channels of one side."},
      std::move(undone)};
}

bool lies_in_place(const Sides& sides) {
  const Sides few = sides.thinned();
  std::vector<PairedSamples> samples(sides.channels());
  for (int channel = 0; channel < sides.channels(); ++channel) {
    for (const BlockPair& tile : few.tiles(channel, 0)) samples[channel].add(tile, 1);
  }
  return std::ranges::all_of(samples, [&](const PairedSamples& to) {
    return std::ranges::any_of(samples, [&](const PairedSamples& from) {
      return statistics_of(from.a, to.b).correlation() > 1 - 1e-9;
    });
  });
}

LevelFit fit_levels(const Sides& sides) {
  constexpr std::size_t fewest_samples = 4;
  constexpr std::size_t fewest_coarse_samples = 48;
  if (auto range = flat_range(sides)) return {std::move(range)};
  // So slight a change could only be seen if nothing else differs.
  const bool is_quick = sides.keeps_means();
  const Sides looked_at = is_quick ? sides.thinned() : sides;
  // Padding of another colour would spoil a fit to everything.
  std::vector<LevelLine> exact;
  std::vector<LevelLine> central;
  std::vector<LevelLine> coarse;
  for (int channel = 0; channel < sides.channels(); ++channel) {
    std::vector<BlockPair> tiles = looked_at.tiles(channel, is_quick ? 0 : 4);
    PairedSamples all;
    PairedSamples middle;
    for (std::size_t k = 0; k < tiles.size(); ++k) {
      all.add(tiles[k]);
      if (looked_at.spots()[k].is_central()) middle.add(tiles[k]);
      tiles[k] = smoothed(std::move(tiles[k]));
    }
    if (all.a.size() < fewest_samples) return {};
    exact.push_back(exact_line(all));
    if (middle.a.size() >= fewest_coarse_samples) central.push_back(exact_line(middle));
    if (!is_quick && all.a.size() >= fewest_coarse_samples) coarse.push_back(coarse_line(tiles));
  }
  for (const auto* lines : {&exact, &central}) {
    if (LineTotals(*lines, sides).is_straight()) return {range_correction(*lines, sides)};
  }

  if (is_quick) return {};

  const std::vector<LevelLine>& lines = coarse.empty() ? exact : coarse;
  const LineTotals totals(lines, sides);
  LevelFit fit;
  // Smoothing can hide a curve. Without it, a sharper filter's higher peaks look half like one.
  if (totals.is_bent() || LineTotals(exact, sides).is_bent(0.75)) {
    fit.curve = {Cause::other, "B's levels are a curve of A's, not a straight line.",
                 "Check whether one side applies a gamma, a colour profile or linear light."};
  }
  const bool may_be_mild = !coarse.empty() && !fit.curve;
  // Smoothing takes the spread out of a noisy picture, so the samples themselves say what is gross.
  if (totals.is_evident(sides.telling_correlation(sides.motion)) &&
      (LineTotals(exact, sides).is_gross() || may_be_mild)) {
    fit.range = range_correction(lines, sides);
  }
  return fit;
}

}  // namespace halfpixel::causes
