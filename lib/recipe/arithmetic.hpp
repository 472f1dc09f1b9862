#pragma once

#include <cstdint>

#include "core/element.hpp"

namespace halfpixel {

/// The type of the samples, the weights and their sum. int32 wraps around.
enum class Precision : std::uint8_t { int32, int64, float32, float64 };

constexpr bool is_float(Precision precision) { return precision >= Precision::float32; }

/// How the products v*w of one output are added up, in the order of its taps.
enum class Sum : std::uint8_t {
  plain,              ///< Each product and each addition is rounded.
  fused,              ///< The first product is rounded; fma adds the others.
  fused_from_second,  ///< The second product is rounded; fma adds the first, third, fourth...
  fused_remainder,    ///< After the first product, whole fours are plain and the rest fused.
  pairs,              ///< Each two products are summed before they join the total.
  fused_pairs,        ///< The same, where fma adds the second of each two.
  groups_of_four,     ///< Each whole four is summed before it joins the total; the rest is plain.
  pairwise,           ///< NumPy's, along the last axis: eight running sums, in blocks of up to 128.
  lerp,               ///< Two taps, weighted 1-t and t: a + (b-a)*t.
  fused_lerp,         ///< Two taps: fma(b-a, t, a).
  mirrored_pairs,     ///< After the first product, each two taps share a weight: (a+b)*w.
  in_float16,         ///< As plain, with the total rounded to float16 after each addition.
  anchored,           ///< a + the fused sum of (v-a)*w, with a the first sample if that is finite.
  high_halves,        ///< Integers: each product is shifted right by 16 bits first.
};

/// Whether the sum only multiplies samples by their weights and adds, in the sum's own precision.
constexpr bool adds_products(Sum sum) {
  return sum == Sum::plain || sum == Sum::fused || sum == Sum::pairs || sum == Sum::fused_pairs;
}

struct Arithmetic {
  Precision precision = Precision::float32;
  Sum sum = Sum::fused;
  Store store;
  /// Integers: the sum is divided by 2^shift, with the store's rounding.
  int shift = 0;
  /// Floats: the sum is multiplied by `factor`, then `bias` is added, in the same precision.
  double factor = 1;
  double bias = 0;

  bool operator==(const Arithmetic&) const = default;
};

/// Whole-number weights, a 32-bit sum and a final shift.
constexpr Arithmetic fixed_point(int shift, DType output, Rounding rounding = Rounding::half_up) {
  return {Precision::int32, Sum::plain, {output, rounding}, shift};
}

}  // namespace halfpixel
