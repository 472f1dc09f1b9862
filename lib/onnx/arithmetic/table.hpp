// The taps of one axis as tensors, which may be constant or computed from the input's size.
#pragma once

#include "onnx/graph/symbolic.hpp"
#include "recipe/separable.hpp"
#include "recipe/tabulate.hpp"

namespace halfpixel::graph {

/// Each has a row for each tap, and a column for each output.
struct Table {
  /// What sums in float32 allow for where the size is not known: a cubic that shrinks 500 times.
  static constexpr double most_taps = 2048;

  /// One beyond an end stands for that end.
  Int indices;
  /// float32 or float64. Zero where an output has fewer taps than others.
  Expr weights;
  /// A vector: the taps of each output.
  Int counts;
  /// Each row's indices are one more than the last one's, and never fall along the row.
  bool is_banded = true;
  /// They hold at every size.
  WeightBounds bounds{1.5, 2};

  [[nodiscard]] Int taps() const { return length_of(indices, 0); }
  [[nodiscard]] Int outputs() const { return length_of(indices, 1); }
};

/// In their own order.
Table listed_table(const Taps& taps);
/// The same sums, banded unless that would take far more taps.
Table banded_table(const Taps& taps);

Table keep_outputs(Table table, const Int& first, const Int& count);
/// Each weight times a power of two.
Table rescaled(Table table, double factor);
Table quantized(Table table, int bits, Rounding rounding);
Table reversed(Table table);
Table reordered(Table table, std::span<const int> order);

Expr round_to_integer(const Expr& x, Rounding rounding);

/// 0, 1, ... as a column, to be added to a row of outputs.
inline Int tap_numbers(const Int& count) { return Int(along(range(count), 0, 2)); }

// The symbolic forms of recipe/tabulate.hpp's functions. A rule is called once, for all outputs.

template <class Real, class WindowOf>
Table normalized_taps(const Int& outputs, WindowOf window_of) {
  const auto window = window_of(Int(range(outputs)));
  const Int counts = window.end - window.first;
  const Int indices = window.first + tap_numbers(Int(largest(counts)));
  const Sym<Real> weights = select(indices < window.end, window.weight_at(indices), 0);
  const Sym<Real> total(sum_in_order(weights));
  return {indices, weights / select(total == 0, 1, total), counts};
}

template <class AroundOf>
Table clamped_taps(const Int& outputs, const Int& /*input*/, AroundOf around_of) {
  const auto around = around_of(Int(range(outputs)));
  const Int count = around.weights.size();
  return {around.first() + tap_numbers(count),
          stack({around.weights.begin(), around.weights.end()}), Int(expand(count, {outputs}))};
}

}  // namespace halfpixel::graph
