// Finds how two sides frame one picture when they lie too far apart for tiles to meet: a letterbox
// at the top and one in the middle, or a centre crop and a squashed whole.
#include <algorithm>

#include "analysis/diff/causes.hpp"

namespace halfpixel::causes {
namespace {

constexpr std::int64_t thumbnail_side = 32;

/// Between the cells' centres, with places from -0.5 to 0.5.
double value_between(const Block& thumbnail, double y, double x) {
  const auto split = [](double place) {
    const double at = std::clamp(((place + 0.5) * thumbnail_side) - 0.5, 0.0, thumbnail_side - 1.0);
    const auto cell = std::min(static_cast<std::int64_t>(at), thumbnail_side - 2);
    return std::pair(cell, at - static_cast<double>(cell));
  };
  const auto [row, down] = split(y);
  const auto [column, right] = split(x);
  const double* upper = &thumbnail.values[(row * thumbnail_side) + column];
  const double* lower = upper + thumbnail_side;
  return ((1 - down) * (upper[0] + (right * (upper[1] - upper[0])))) +
         (down * (lower[0] + (right * (lower[1] - lower[0]))));
}

class FramingSearch {
 public:
  explicit FramingSearch(const Sides& sides)
      : a_(sides.thumbnail(sides.a, thumbnail_side)),
        b_(sides.thumbnail(sides.b, thumbnail_side)) {}

  /// Keeps the motion if it fits best so far. It counts in shares of each axis.
  bool consider(const Motion& by, int points) {
    if (3 * by.reach() > 1) return false;
    const auto places = [&](int axis, int k) {
      const double place = (((k + 0.5) / points) - 0.5) * (1 - by.reach(axis));
      const double half = (by.offset[axis] + (by.growth[axis] * place)) / 2;
      return std::pair(place - half, place + half);
    };
    Samples in_a;
    Samples in_b;
    for (int row = 0; row < points; ++row) {
      const auto [y_in_a, y_in_b] = places(1, row);
      for (int column = 0; column < points; ++column) {
        const auto [x_in_a, x_in_b] = places(2, column);
        in_a.push_back(value_between(a_, y_in_a, x_in_a));
        in_b.push_back(value_between(b_, y_in_b, x_in_b));
      }
    }
    const double own = 1 - statistics_of(in_a, in_b).correlation();
    if (!(own < misfit)) return false;
    misfit = own;
    best = by;
    return true;
  }

  Motion best;
  double misfit = HUGE_VAL;

 private:
  Block a_;
  Block b_;
};

}  // namespace

std::optional<Motion> find_framing(const Sides& sides) {
  const auto [depth, height, width] = sides.lengths();
  const auto [shorter, longer] = std::minmax(height, width);
  if (depth > 1 || shorter < 2 * thumbnail_side || longer > 16 * shorter) return {};
  constexpr int few_points = 12;
  FramingSearch search(sides);
  search.consider({}, few_points);
  const double unmoved = search.misfit;
  for (int y = -8; y <= 8; ++y) {
    for (int x = -8; x <= 8; ++x) {
      search.consider({.offset = {0, y / 24.0, x / 24.0}}, few_points);
      search.consider({.growth = {0, y / 12.0, x / 12.0}}, few_points);
    }
  }
  if (!(search.misfit < 0.7 * unmoved)) return {};

  search.misfit = HUGE_VAL;
  search.consider(search.best, thumbnail_side);
  for (int parts = 48, round = 0; parts < 2000 && round < 24; ++round) {
    bool has_moved = false;
    for (int move = 0; move < 8; ++move) {
      Motion next = search.best;
      (move < 4 ? next.offset : next.growth)[1 + (move / 2 % 2)] +=
          (move % 2 == 0 ? 1.0 : -1.0) / parts;
      has_moved = search.consider(next, thumbnail_side) || has_moved;
    }
    if (!has_moved) parts *= 2;
  }
  if (!(search.misfit < 0.3 * unmoved)) return {};
  Motion motion = search.best;
  for (const int axis : {1, 2}) {
    motion.offset[axis] *= static_cast<double>(sides.lengths()[axis]);
    motion.growth[axis] *= static_cast<double>(sides.lengths()[axis]);
  }
  return motion;
}

}  // namespace halfpixel::causes
