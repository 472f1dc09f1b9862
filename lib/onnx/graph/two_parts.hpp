// Sums and products with what their rounding loses.
#pragma once

#include "onnx/graph/expr.hpp"

namespace halfpixel::graph {

/// A rounded number, and the rest.
struct TwoParts {
  Expr high;
  Expr low;
};

/// Knuth's.
inline TwoParts exact_sum(const Expr& a, const Expr& b) {
  const Expr total = a + b;
  const Expr from_b = total - a;
  return {total, (a - (total - from_b)) + (b - from_b)};
}

/// Veltkamp's: halves so short that their products are exact.
inline TwoParts halves_of(const Expr& x) {
  const Expr scaled = x * (x.dtype() == DType::float32 ? 0x1p12 + 1 : 0x1p27 + 1);
  const Expr high = scaled - (scaled - x);
  return {high, x - high};
}

/// sum + a * b, with no nodes for a product that is known to be 0.
inline Expr plus_product(const Expr& sum, const Expr& a, const Expr& b) {
  return a.known() == 0 || b.known() == 0 ? sum : sum + (a * b);
}

/// Dekker's.
inline TwoParts exact_product(const Expr& a, const Expr& b) {
  const auto [a_high, a_low] = halves_of(a);
  const auto [b_high, b_low] = halves_of(b);
  const Expr product = a * b;
  Expr error = (a_high * b_high) - product;
  for (const auto& [x, y] : {std::pair{a_high, b_low}, {a_low, b_high}, {a_low, b_low}})
    error = plus_product(error, x, y);
  return {product, error};
}

}  // namespace halfpixel::graph
