// Formulas that many frameworks share, evaluated as bracketed in the precision of Real.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/numbers.hpp"
#include "halfpixel/request.hpp"

namespace halfpixel {

/// Keys' cubic at a distance up to 1.
template <class Real>
Real cubic_near(Real x, Real a) {
  return ((a + 2) * x - (a + 3)) * x * x + 1;
}

/// Keys' cubic at a distance from 1 to 2.
template <class Real>
Real cubic_far(Real x, Real a) {
  return ((a * x - 5 * a) * x + 8 * a) * x - 4 * a;
}

template <class Real>
Real keys_cubic(Real x, Real a) {
  x = std::abs(x);
  if (x < 1) return cubic_near(x, a);
  return x < 2 ? cubic_far(x, a) : 0;
}

template <class Real>
Real triangle(Real x) {
  return greater(1 - abs(x), 0);
}

/// Mitchell and Netravali's cubic with B = C = 1/3.
template <class Real>
Real mitchell(Real x) {
  x = std::abs(x);
  if (x < 1) return (Real{7} / 6 * x - 2) * x * x + Real{8} / 9;
  return x < 2 ? ((Real{-7} / 18 * x + 2) * x - Real{10} / 3) * x + Real{16} / 9 : 0;
}

template <class Number>
Like<double, Number> sinc(const Number& x) {
  const auto angle = x * std::numbers::pi;
  return select(x == 0, 1, sin(angle) / angle);
}

inline std::int64_t clamp_index(std::int64_t index, std::int64_t length) {
  return std::clamp<std::int64_t>(index, 0, length - 1);
}

/// b a | a b c | c b
template <class Int>
Int reflect_index(const std::type_identity_t<Int>& index, const Int& length) {
  const Int folded = greater(index, -index - 1) % (2 * length);
  return lesser(folded, (2 * length) - 1 - folded);
}

/// c b | a b c | b a
template <class Int>
Int mirror_index(const std::type_identity_t<Int>& index, const Int& length) {
  const Int period = greater((2 * length) - 2, 1);
  const Int folded = abs(index) % period;
  return lesser(folded, period - folded);
}

/// The index for a coordinate, not yet clamped. Ties are decided exactly.
inline std::int64_t nearest_index(double coordinate, Nearest rule) {
  const double below = std::floor(coordinate);
  const double fraction = coordinate - below;
  const bool up = (rule == Nearest::round_prefer_floor && fraction > 0.5) ||
                  (rule == Nearest::round_prefer_ceil && fraction >= 0.5) ||
                  (rule == Nearest::ceil && fraction > 0);
  return static_cast<std::int64_t>(below) + (up ? 1 : 0);
}

}  // namespace halfpixel
