// What each `Sum` means for floats. `Real` is float or double, or a symbolic form of one.
#pragma once

#include "core/numbers.hpp"
#include "recipe/arithmetic.hpp"
#include "recipe/pairwise.hpp"

namespace halfpixel {

inline double rounded_to_float16(double value) { return from_float16(to_float16(value)); }

/// How many of an output's taps `Sum::fused_remainder` adds plainly.
template <class Whole>
Whole taps_before_remainder(const Whole& count) {
  return 1 + ((count - 1) / 4 * 4);
}

/// The sum of value(k) * weight(k), for at least one k.
template <class Real, class ValueAt, class WeightAt>
Real float_sum(std::size_t count, Sum sum, ValueAt value, WeightAt weight) {
  const auto product = [&](std::size_t k) { return value(k) * weight(k); };
  Real total = product(0);
  std::size_t next = 1;
  std::size_t plain_until = 0;
  switch (sum) {
    case Sum::lerp: return value(0) + (value(1) - value(0)) * weight(1);
    case Sum::fused_lerp: return fma(value(1) - value(0), weight(1), value(0));
    case Sum::pairwise: return pairwise_sum<Real>(count, product);
    case Sum::mirrored_pairs:
      for (; next < count; next += 2) total += (value(next) + value(next + 1)) * weight(next);
      break;
    case Sum::pairs:
    case Sum::fused_pairs:
      for (next = 0; next < count; next += 2) {
        Real pair = product(next);
        if (const std::size_t k = next + 1; k < count)
          pair = sum == Sum::pairs ? pair + product(k) : fma(value(k), weight(k), pair);
        total = next == 0 ? pair : total + pair;
      }
      return total;
    case Sum::in_float16:
      for (; next < count; ++next) total = Real(rounded_to_float16(total + product(next)));
      break;
    case Sum::anchored: {
      const Real anchor = select(abs(value(0)) < HUGE_VALF, value(0), 0);
      // Halved, so that no difference overflows where the result does not.
      const auto rise = [&](std::size_t k) { return fma(value(k), Real{0.5}, -(anchor / 2)); };
      total = rise(0) * weight(0);
      for (; next < count; ++next) total = fma(rise(next), weight(next), total);
      return fma(total, Real{2}, anchor);
    }
    case Sum::fused: break;
    case Sum::fused_from_second:
      if (count > 1) total = fma(value(0), weight(0), product(next++));
      break;
    case Sum::fused_remainder: plain_until = taps_before_remainder(count); break;
    case Sum::groups_of_four:
      total = 0;
      for (next = 0; next + 4 <= count; next += 4) {
        total += product(next) + product(next + 1) + product(next + 2) + product(next + 3);
      }
      [[fallthrough]];
    default: plain_until = count;
  }
  for (; next < plain_until; ++next) total += product(next);
  for (; next < count; ++next) total = fma(value(next), weight(next), total);
  return total;
}

}  // namespace halfpixel
