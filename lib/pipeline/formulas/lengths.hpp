// The lengths that each geometry gives. A `Length` is a double here, since a region need not be
// whole pixels, and a whole number in a graph, since not every runtime has float64.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "pipeline/formulas/sides.hpp"
#include "pipeline/geometry.hpp"

namespace halfpixel::formula {

using Rounding = std::optional<SizeRounding>;

template <class Number>
inline constexpr bool is_whole = std::is_same_v<Number, Whole<Number>>;

/// Exact, for two lengths.
template <class A, class B>
auto product(const A& a, const B& b) {
  if constexpr (PlainNumber<A> && PlainNumber<B>) {
    return static_cast<long double>(a) * b;
  } else {
    return a * b;
  }
}

/// Of two positive numbers, and half up by default.
template <class A, class B>
auto rounded_quotient(const A& a, const B& b, Rounding given) {
  const SizeRounding rounding = given.value_or(SizeRounding::half_up);
  if constexpr (is_whole<decltype(a / b)>) {
    if (rounding == SizeRounding::floor) return a / b;
    if (rounding == SizeRounding::ceil) return (a + b - 1) / b;
    auto up = ((2 * a) + b) / (2 * b);
    if (rounding == SizeRounding::half_up) return up;
    return select(up * 2 * b == (2 * a) + b, up / 2 * 2, up);
  } else {
    const auto exact = lesser(a / b, 0x1p62);
    switch (rounding) {
      case SizeRounding::half_up: return cast<std::int64_t>(round(exact));
      case SizeRounding::half_even: return cast<std::int64_t>(rint(exact));
      case SizeRounding::floor: return cast<std::int64_t>(floor(exact));
      default: return cast<std::int64_t>(ceil(exact));
    }
  }
}

template <class Length>
Whole<Length> rounded(const Length& length, Rounding rounding = {}) {
  if constexpr (is_whole<Length>) {
    return length;
  } else {
    return rounded_quotient(length, 1, rounding);
  }
}

/// length * to / from, and at least 1.
template <class Length>
Whole<Length> in_proportion(const Length& length, std::int64_t to, const Length& from,
                            Rounding rounding) {
  return greater(rounded_quotient(product(length, to), from, rounding), 1);
}

/// No length falls below one multiple.
template <class Length>
Whole<Length> to_multiple(const Length& length, std::int64_t multiple, Rounding rounding) {
  return multiple * clamped(rounded_quotient(length, multiple, rounding), 1, longest_axis + 1);
}

template <class Length>
Whole<Length> scaled_length(const Length& length, double factor, Rounding rounding) {
  const auto exact = length * factor;
  const auto tie = rint(2 * exact) / 2;
  const auto slack = 2 * std::numeric_limits<double>::epsilon() * exact;
  return rounded(select(abs(exact - tie) <= slack, tie, exact), rounding);
}

template <class Length>
Sides<Whole<Length>> size_for(const GivenSize& given, const Sides<Length>& from,
                              Rounding rounding) {
  const auto [width, height] = given.size;
  auto to = Sides<Whole<Length>>::of(given.size);
  if (width == 0) to.width = in_proportion(from.width, height, from.height, rounding);
  if (height == 0) to.height = in_proportion(from.height, width, from.width, rounding);
  return to;
}

/// DETR's rule. It works in double, so that the longer side may come out one short of its limit.
template <class Real>
Sides<Whole<Real>> sized_like_detr(const Sides<Real>& from, double short_edge, double max_edge) {
  using Lengths = Sides<Whole<Real>>;
  const Real exact = select(from.longer() / from.shorter() * short_edge > max_edge,
                            max_edge * from.shorter() / from.longer(), short_edge);
  const auto shorter = rounded(exact, SizeRounding::half_even);
  const auto longer = rounded(exact * from.longer() / from.shorter(), SizeRounding::floor);
  return select(
      rint(exact) == from.shorter(), Lengths{rounded(from.width), rounded(from.height)},
      select(from.width < from.height, Lengths{shorter, longer}, Lengths{longer, shorter}));
}

template <class Length>
Sides<Whole<Length>> size_for(const ShortEdge& edge, const Sides<Length>& from, Rounding rounding) {
  using Lengths = Sides<Whole<Length>>;
  if (edge.max_edge && edge.rule == MaxEdgeRule::detr) {
    return sized_like_detr(from.template as<double>(), edge.length, *edge.max_edge);
  }
  rounding = rounding.value_or(SizeRounding::floor);
  Lengths upright{edge.length, in_proportion(from.longer(), edge.length, from.shorter(), rounding)};
  if (const auto most = edge.max_edge) {
    const auto shorter =
        rounded_quotient(product(Whole<Length>(*most), edge.length), upright.height, rounding);
    upright = select(upright.height > *most, Lengths{shorter, *most}, upright);
  }
  return select(from.width <= from.height, upright, Lengths{upright.height, upright.width});
}

template <class Length>
Sides<Whole<Length>> size_for(const Bounds& bounds, const Sides<Length>& from, Rounding rounding) {
  const auto [width, height] = bounds.size;
  const auto by_width = size_for(GivenSize{{width, 0}}, from, rounding);
  const auto by_height = size_for(GivenSize{{0, height}}, from, rounding);
  return select(product(from.height, width) <= product(from.width, height),
                bounds.covers ? by_height : by_width, bounds.covers ? by_width : by_height);
}

/// As `SizeRules::apply`.
template <class Length>
void apply_rules(const SizeRules& rules, std::span<Whole<Length>> lengths,
                 std::span<const Length> from) {
  const std::int64_t unit = rules.multiple.value_or(1);
  std::vector<Length> wanted(lengths.begin(), lengths.end());
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    if (!rules.enlarges) wanted[k] = lesser(wanted[k], from[k]);
    lengths[k] = to_multiple(wanted[k], unit, rules.rounding);
  }
  if (rules.min_pixels || rules.max_pixels) {
    if (lengths.size() < 2)
      fail(rules.min_pixels ? "--min-pixels" : "--max-pixels", " needs a height");
    const std::size_t y = lengths.size() - 2;
    const std::size_t x = y + 1;
    const auto area = cast<double>(lengths[y]) * cast<double>(lengths[x]);
    const auto wanted_area = cast<double>(wanted[y]) * cast<double>(wanted[x]);
    // The order of these operations is that of Qwen2-VL's rule, since it decides whole results.
    for (const std::size_t k : {y, x}) {
      if (const auto least = rules.min_pixels) {
        const auto raised = wanted[k] * sqrt(*least / wanted_area);
        lengths[k] =
            select(area < *least, to_multiple(raised, unit, SizeRounding::ceil), lengths[k]);
      }
      if (const auto most = rules.max_pixels) {
        const auto lowered = wanted[k] / sqrt(wanted_area / *most);
        lengths[k] =
            select(area > *most, to_multiple(lowered, unit, SizeRounding::floor), lengths[k]);
      }
    }
  }
  for (std::size_t k = 0; k < lengths.size() && !rules.enlarges; ++k) {
    const Length whole = rounded(from[k], SizeRounding::ceil);
    lengths[k] = lesser(lengths[k], to_multiple(whole, unit, SizeRounding::floor));
  }
}

}  // namespace halfpixel::formula
