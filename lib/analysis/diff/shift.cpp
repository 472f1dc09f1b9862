// Fits B(p + d/2) = A(p - d/2) by Gauss-Newton, where d changes linearly along each axis. Both
// sides are read through a Gaussian, which interpolates and hides aliasing at once. A blur of
// either side is fitted along with d, so that it is not mistaken for a shift.
#include "analysis/diff/shift.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "analysis/measure/least_squares.hpp"

namespace halfpixel {
namespace {

constexpr std::int64_t shortest_moving_axis = 8;
constexpr std::int64_t most_points_per_axis = 112;
constexpr std::int64_t farthest_whole_shift = 16;
constexpr std::int64_t most_tiles_per_axis = 12;
constexpr int most_taps = 8;
/// Fewer points than this fit almost anything.
constexpr std::int64_t fewest_points = 20;

/// A value with its first and second derivatives, or the weights that give them.
struct Local {
  double value = 0;
  double slope = 0;
  double curve = 0;
};

struct ShiftWindow {
  std::int64_t first = 0;
  int count = 1;
  std::array<Local, most_taps> weights{Local{1, 0, 0}};
};

/// Nothing where the window would leave the axis.
std::optional<ShiftWindow> window_at(double position, std::int64_t length) {
  if (length < shortest_moving_axis) return ShiftWindow{std::llround(position)};
  const auto [count, variance] = length < 32 ? std::pair(4, 0.45) : std::pair(most_taps, 1.2);
  const double first = std::floor(position) + 1 - (count / 2.0);
  const bool inside = first >= 0 && first + count <= static_cast<double>(length);
  if (!inside) return std::nullopt;

  ShiftWindow window{static_cast<std::int64_t>(first), count};
  double total = 0;
  double mean = 0;
  double spread = 0;
  const auto offset = [&](int k) { return first + k - position; };
  for (int k = 0; k < count; ++k) {
    total += window.weights[k].value = std::exp(-offset(k) * offset(k) / (2 * variance));
  }
  for (int k = 0; k < count; ++k) mean += offset(k) * (window.weights[k].value /= total);
  for (int k = 0; k < count; ++k) spread += std::pow(offset(k) - mean, 2) * window.weights[k].value;
  // Centred on the truncated window's own moments, a flat input has no slope or curve.
  for (int k = 0; k < count; ++k) {
    Local& weight = window.weights[k];
    weight.slope = weight.value * (offset(k) - mean) / spread;
    weight.curve = weight.value * (std::pow(offset(k) - mean, 2) - spread) / (spread * spread);
  }
  return window;
}

/// A row or column at which the two sides are compared.
struct Station {
  std::int64_t tile = 0;
  /// From -0.5 at the first pixel to 0.5 at the last.
  double place = 0;
  ShiftWindow a;
  ShiftWindow b;
};

std::vector<Station> stations(std::int64_t length, double shift, double growth, bool is_only_axis) {
  const std::int64_t most = most_points_per_axis * (is_only_axis ? most_points_per_axis : 1);
  const std::int64_t tiles = std::clamp<std::int64_t>(length / 6, 1, most_tiles_per_axis);
  std::vector<Station> all;
  for (std::int64_t at = 0; at < length; at += 1 + ((length - 1) / most)) {
    const auto position = static_cast<double>(at);
    const double place = length == 1 ? 0 : (position / static_cast<double>(length - 1)) - 0.5;
    const double half = (shift + (growth * place)) / 2;
    const auto a = window_at(position - half, length);
    const auto b = window_at(position + half, length);
    if (a && b) all.push_back({at * tiles / length, place, *a, *b});
  }
  return all;
}

void blend_rows(const Grid& grid, const ShiftWindow& window, std::vector<Local>& blended) {
  for (std::int64_t x = 0; x < grid.width; ++x) {
    Local sum;
    const double* value = grid.row(window.first) + x;
    for (int k = 0; k < window.count; ++k, value += grid.width) {
      sum.value += *value * window.weights[k].value;
      sum.slope += *value * window.weights[k].slope;
      sum.curve += *value * window.weights[k].curve;
    }
    blended[x] = sum;
  }
}

struct Point {
  Local along_x;
  double slope_y = 0;
  double curve_y = 0;
};

Point point_at(const std::vector<Local>& row, const ShiftWindow& window) {
  Point point;
  for (int k = 0; k < window.count; ++k) {
    const Local& column = row[window.first + k];
    const Local& weight = window.weights[k];
    point.along_x.value += column.value * weight.value;
    point.along_x.slope += column.value * weight.slope;
    point.along_x.curve += column.value * weight.curve;
    point.slope_y += column.slope * weight.value;
    point.curve_y += column.curve * weight.value;
  }
  return point;
}

/// Its terms are two of blur, and then the four of a shift.
using System = LeastSquares<6>;

System sum_of(const std::vector<System>& systems) {
  System sum;
  for (const System& system : systems) sum.add(system, 1);
  return sum;
}

double reach_between(const Shift& a, const Shift& b) {
  return reach_of({a.x - b.x, a.y - b.y, a.x_growth - b.x_growth, a.y_growth - b.y_growth});
}

/// `shift`, with the correction that a system gives.
Shift stepped(const Shift& shift, const System& system) {
  const auto step = system.solve().coefficients;
  return {shift.x + step[2], shift.y + step[3], shift.x_growth + step[4], shift.y_growth + step[5]};
}

/// How well the sides agree under a shift, as mean squared errors, and a better shift.
struct Trial {
  Shift shift;
  double error = std::numeric_limits<double>::infinity();
  double error_without_blur = std::numeric_limits<double>::infinity();
  Shift next;
  std::int64_t points = 0;
  /// The parts of the picture, row by row.
  std::vector<System> tiles;
  std::int64_t tiles_across = 1;
};

Trial try_shift(std::span<const GridPair> pairs, const Shift& shift) {
  const auto [height, width] = std::pair(pairs[0].a.height, pairs[0].a.width);
  const auto columns = stations(width, shift.x, shift.x_growth, height < shortest_moving_axis);
  const auto rows = stations(height, shift.y, shift.y_growth, width < shortest_moving_axis);
  const std::int64_t points = std::ssize(pairs) * std::ssize(rows) * std::ssize(columns);
  if (points < fewest_points) return {};

  const std::int64_t tiles_across = columns.back().tile + 1;
  std::vector<System> tiles((rows.back().tile + 1) * tiles_across);
  std::vector<Local> row_a(width);
  std::vector<Local> row_b(width);
  for (const GridPair& pair : pairs) {
    for (const Station& row : rows) {
      blend_rows(pair.a, row.a, row_a);
      blend_rows(pair.b, row.b, row_b);
      for (const Station& column : columns) {
        const Point a = point_at(row_a, column.a);
        const Point b = point_at(row_b, column.b);
        const double slope_x = (a.along_x.slope + b.along_x.slope) / 2;
        const double slope_y = (a.slope_y + b.slope_y) / 2;
        tiles[(row.tile * tiles_across) + column.tile].add(
            {a.along_x.curve + b.along_x.curve, a.curve_y + b.curve_y, slope_x, slope_y,
             slope_x * column.place, slope_y * row.place},
            a.along_x.value - b.along_x.value);
      }
    }
  }
  const System system = sum_of(tiles);
  return {shift,
          system.energy() / static_cast<double>(points),
          std::max(system.solve(2).residual, 0.0) / static_cast<double>(points),
          stepped(shift, system),
          points,
          std::move(tiles),
          tiles_across};
}

Trial refined(std::span<const GridPair> pairs, Trial trial) {
  for (int round = 0; round < 12; ++round) {
    if (reach_between(trial.shift, trial.next) < 0.004) break;
    Trial next = try_shift(pairs, trial.next);
    if (!(next.error_without_blur < trial.error_without_blur)) break;
    trial = std::move(next);
  }
  return trial;
}

bool is_borne_out(const Shift& shift, const std::vector<System>& tiles) {
  double lead = 0;
  for (const System& tile : tiles) {
    const auto& pull = tile.with_target();
    const double support = (pull[2] * shift.x) + (pull[3] * shift.y) + (pull[4] * shift.x_growth) +
                           (pull[5] * shift.y_growth);
    if (support != 0) lead += support > 0 ? 1 : -1;
  }
  // By chance, the lead would be about the root of the number of tiles.
  return lead > 4.5 * std::sqrt(tiles.size());
}

/// Aliasing at a few strong edges can sway a plain fit, so a tile counts less the worse it agrees.
/// Returns the sums for each column of tiles, or for each row.
std::vector<System> weighted_strips(const Trial& trial, bool by_column) {
  const std::int64_t count = std::ssize(trial.tiles);
  const double mean = trial.error * static_cast<double>(trial.points) / static_cast<double>(count);
  std::vector<System> strips(by_column ? trial.tiles_across : count / trial.tiles_across);
  for (std::int64_t k = 0; k < count; ++k) {
    strips[by_column ? k % trial.tiles_across : k / trial.tiles_across].add(
        trial.tiles[k], mean > 0 ? 1 / (trial.tiles[k].energy() + (0.1 * mean)) : 1);
  }
  return strips;
}

/// Zeroes a shift and its growth along one axis unless they stand out from their scatter, as seen
/// by leaving out each strip in turn.
void drop_uncertain(Shift& shift, const Trial& trial, bool along_x) {
  const std::vector<System> strips = weighted_strips(trial, along_x);
  const auto count = static_cast<double>(strips.size());
  if (count < 4) return;
  const auto offset = along_x ? &Shift::x : &Shift::y;
  const auto growth = along_x ? &Shift::x_growth : &Shift::y_growth;
  const System all = sum_of(strips);
  const Shift fitted = stepped(trial.shift, all);
  double offset_variance = 0;
  double growth_variance = 0;
  for (const System& strip : strips) {
    System rest = all;
    rest.add(strip, -1);
    const Shift without = stepped(trial.shift, rest);
    offset_variance += std::pow(without.*offset - fitted.*offset, 2) * (count - 1) / count;
    growth_variance += std::pow(without.*growth - fitted.*growth, 2) * (count - 1) / count;
  }
  if (std::abs(shift.*offset) < 3 * std::sqrt(offset_variance)) shift.*offset = 0;
  if (std::abs(shift.*growth) < 3 * std::sqrt(growth_variance)) shift.*growth = 0;
}

/// The trial's shift, rid of what only a few parts of the picture speak for.
Shift robust_shift(std::span<const GridPair> pairs, const Trial& trial) {
  const auto improved = [](const Trial& from) {
    return stepped(from.shift, sum_of(weighted_strips(from, true)));
  };
  Shift shift = improved(trial);
  const Trial again = reach_between(shift, trial.shift) > 0.03 ? try_shift(pairs, shift) : Trial{};
  const Trial& last = again.tiles.empty() ? trial : again;
  shift = improved(last);
  drop_uncertain(shift, last, true);
  drop_uncertain(shift, last, false);
  return shift;
}

/// The whole shift that fits best, for those too far for the slopes to find.
Shift whole_shift(const GridPair& pair) {
  const auto [height, width] = std::pair(pair.a.height, pair.a.width);
  const auto farthest = [](std::int64_t length) {
    return length < shortest_moving_axis ? 0 : std::min(farthest_whole_shift, length / 4);
  };
  const auto [far_x, far_y] = std::pair(farthest(width), farthest(height));
  Shift best;
  double least = std::numeric_limits<double>::infinity();
  for (std::int64_t dy = -far_y; dy <= far_y; ++dy) {
    for (std::int64_t dx = -far_x; dx <= far_x; ++dx) {
      double error = std::numeric_limits<double>::min();
      for (std::int64_t y = far_y; y < height - far_y; y += 1 + (height / 32)) {
        for (std::int64_t x = far_x; x < width - far_x; x += 1 + (width / 32)) {
          error += std::abs(pair.b.row(y + dy)[x + dx] - pair.a.row(y)[x]);
        }
      }
      // A pattern that repeats fits at many distances; the nearest is the likeliest.
      error *= 1 + (0.02 * static_cast<double>(std::abs(dx) + std::abs(dy)));
      if (error < least) {
        least = error;
        best = {static_cast<double>(dx), static_cast<double>(dy)};
      }
    }
  }
  return best;
}

}  // namespace

double reach_of(const Shift& shift) {
  return std::max(std::abs(shift.x) + (std::abs(shift.x_growth) / 2),
                  std::abs(shift.y) + (std::abs(shift.y_growth) / 2));
}

ShiftFit fit_shift(std::span<const GridPair> pairs) {
  if (pairs.empty()) return {};
  const Trial still = try_shift(pairs, {});
  if (!std::isfinite(still.error) || !(still.error_without_blur > 0)) return {};

  Trial best = refined(pairs, still);
  if (best.error_without_blur > 0.02 * still.error_without_blur) {
    const Shift start = whole_shift(pairs[0]);
    if (std::max(std::abs(start.x - best.shift.x), std::abs(start.y - best.shift.y)) > 1) {
      const Trial far = refined(pairs, try_shift(pairs, start));
      if (far.error_without_blur < 0.5 * best.error_without_blur) best = far;
    }
  }
  Shift shift = robust_shift(pairs, best);
  shift.explained = 1 - (best.error_without_blur / still.error_without_blur);
  const bool is_consistent = reach_of(shift) <= 1.5 && is_borne_out(shift, still.tiles);
  if (reach_of(shift) == 0 || (shift.explained < 0.1 && !is_consistent)) return {};
  return {shift, 1 - (best.error / still.error), best.points, is_consistent};
}

}  // namespace halfpixel
