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
  GridPair pair;
  for_each_piece(first, [&](std::int64_t plane, const Rect& rect) {
    if (all.size() >= most_differing) return;
    first.read(plane, rect, pair.a);
    second.read(plane, rect, pair.b);
    for (std::size_t k = 0; k < pair.a.values.size() && all.size() < most_differing; ++k) {
      const auto [x, y] = std::pair(pair.a.values[k], pair.b.values[k]);
      if (std::abs(y - x) > float_bound * std::abs(x)) all.insert(all.end(), {x, y});
    }
  });
  for (const View* side : {&a, &b}) std::ranges::copy(sample(*side), std::back_inserter(all));
  return all;
}

constexpr std::int64_t neighbourhood = 2;

double largest_around(const Grid& grid, std::int64_t row, std::int64_t column) {
  constexpr std::int64_t reach = neighbourhood;
  double largest = 0;
  for (auto y = std::max(row - reach, {}); y < std::min(row + reach + 1, grid.height); ++y) {
    for (auto x = std::max(column - reach, {}); x < std::min(column + reach + 1, grid.width); ++x) {
      if (std::isfinite(grid.row(y)[x])) largest = std::max(largest, std::abs(grid.row(y)[x]));
    }
  }
  return largest;
}

Rect with_neighbours(const Rect& rect, const Planes& planes) {
  const std::int64_t top = std::max(rect.top - neighbourhood, {});
  const std::int64_t left = std::max(rect.left - neighbourhood, {});
  return {top, left, std::min(rect.top + rect.height + neighbourhood, planes.height()) - top,
          std::min(rect.left + rect.width + neighbourhood, planes.width()) - left};
}

}  // namespace

Closeness closeness(const View& a, const View& b, std::string_view layout, double largest,
                    double source_magnitude) {
  const Planes first(a, layout);
  const Planes second(b, layout);
  Closeness result{.ordinary = ordinary_range(first, samples_of(a, b, first, second))};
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

  const bool has_floats = is_float(a.dtype) || is_float(b.dtype);
  const bool has_halves = a.dtype == DType::float16 || b.dtype == DType::float16;
  const double rounding = has_halves ? 0x1p-9 : rounding_share;
  result.agrees = largest <= result.promised;
  result.worst = largest;
  if (result.agrees || !has_floats) return result;
  const double most_rounding = rounding * magnitude_of(finite_range(first));
  if (largest > most_rounding) return result;

  result.agrees = true;
  result.worst = 0;
  GridPair pair;
  for_each_piece(first, [&](std::int64_t plane, const Rect& rect) {
    const Rect wider = with_neighbours(rect, first);
    first.read(plane, wider, pair.a);
    second.read(plane, wider, pair.b);
    const auto [top, left] = std::pair(rect.top - wider.top, rect.left - wider.left);
    for (std::int64_t y = top; y < top + rect.height; ++y) {
      for (std::int64_t x = left; x < left + rect.width; ++x) {
        const double distance = std::abs(pair.b.row(y)[x] - pair.a.row(y)[x]);
        if (!std::isfinite(distance)) continue;
        if (distance > result.promised && (result.agrees || distance > result.worst)) {
          // What is left of a filter's zeros beside the ones of a mask can pass for ordinary.
          const double around = largest_around(pair.a, y, x);
          const double size =
              std::abs(pair.a.row(y)[x]) > ordinary ? around : std::min(around, 1.0);
          result.agrees = result.agrees && distance <= promised(size);
          if (size > 2 * ordinary && distance <= rounding * size) continue;
        }
        result.worst = std::max(result.worst, distance);
      }
    }
  });
  // Integers beyond a double's precision differ by less than the loop can see.
  result.agrees = result.agrees && floats;
  return result;
}

}  // namespace halfpixel
