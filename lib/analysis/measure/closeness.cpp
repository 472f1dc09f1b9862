#include "analysis/measure/closeness.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/metrics.hpp"
#include "analysis/measure/ordinary.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel {
namespace {

/// Samples of both sides, and of the pairs that differ, which may be too few for those to meet.
Samples samples_of(const View& a, const View& b, const Planes& first, const Planes& second) {
  constexpr std::size_t most_differing = 256;
  Samples all;
  for (std::int64_t plane = 0; plane < first.count() && all.size() < most_differing; ++plane) {
    const GridPair pair{first.grid(plane), second.grid(plane)};
    for (std::size_t k = 0; k < pair.a.values.size() && all.size() < most_differing; ++k) {
      const auto [x, y] = std::pair(pair.a.values[k], pair.b.values[k]);
      if (std::abs(y - x) > float_bound * std::abs(x)) all.insert(all.end(), {x, y});
    }
  }
  for (const View* side : {&a, &b}) std::ranges::copy(sample(*side), std::back_inserter(all));
  return all;
}

double largest_around(const Grid& grid, std::int64_t at) {
  constexpr std::int64_t reach = 2;
  const auto [row, column] = std::div(at, grid.width);
  double largest = 0;
  for (auto y = std::max(row - reach, {}); y < std::min(row + reach + 1, grid.height); ++y) {
    for (auto x = std::max(column - reach, {}); x < std::min(column + reach + 1, grid.width); ++x) {
      if (std::isfinite(grid.row(y)[x])) largest = std::max(largest, std::abs(grid.row(y)[x]));
    }
  }
  return largest;
}

}  // namespace

Closeness closeness(const View& a, const View& b, std::string_view layout,
                    double source_magnitude) {
  const Planes first(a, layout);
  const Planes second(b, layout);
  Closeness result{.ordinary = ordinary_range(first, samples_of(a, b, first, second)),
                   .largest = {first.height(), first.width(),
                               std::vector<double>(first.height() * first.width())}};
  const double ordinary = magnitude_of(result.ordinary);
  const bool floats = is_float(a.dtype) && is_float(b.dtype);
  const bool halves = a.dtype == DType::float16 && b.dtype == DType::float16;
  const double share =
      float_share(result.ordinary, needs_float64(sample(a)) && needs_float64(sample(b)));
  const auto promised = [&](double magnitude) {
    if (!floats || magnitude == 0) return 0.0;
    return halves ? std::ldexp(1.0, std::ilogb(magnitude) - 10) : share * magnitude;
  };
  // Sums do not cancel further than this. Such an input holds little but its spikes.
  result.promised = promised(
      source_magnitude < 1024 * ordinary ? std::max(source_magnitude, ordinary) : ordinary);

  const bool has_halves = a.dtype == DType::float16 || b.dtype == DType::float16;
  const double rounding = has_halves ? 0x1p-9 : rounding_share;
  const double most_rounding =
      is_float(a.dtype) || is_float(b.dtype) ? rounding * magnitude_of(finite_range(first)) : 0;
  for (std::int64_t plane = 0; plane < first.count(); ++plane) {
    const GridPair pair{first.grid(plane), second.grid(plane)};
    const Grid apart = distances(first, second, plane, pair);
    for (std::int64_t k = 0; k < std::ssize(apart.values); ++k) {
      double distance = apart.values[k];
      double allowed = result.promised;
      if (distance > allowed && distance <= most_rounding) {
        // What is left of a filter's zeros beside the ones of a mask can pass for ordinary values.
        const double around = largest_around(pair.a, k);
        const double size = std::abs(pair.a.values[k]) > ordinary ? around : std::min(around, 1.0);
        allowed = promised(size);
        if (size > 2 * ordinary && distance <= rounding * size) {
          result.agrees = result.agrees && distance <= allowed;
          continue;
        }
      }
      result.agrees = result.agrees && distance <= allowed;
      result.largest.values[k] = std::max(result.largest.values[k], distance);
      if (std::isfinite(distance)) result.worst = std::max(result.worst, distance);
    }
  }
  return result;
}

}  // namespace halfpixel
