#include "onnx/arithmetic/table.hpp"

namespace halfpixel::graph {
namespace {

Table with_taps_in(const Expr& order, Table table) {
  table.indices = Int(gather(table.indices, 0, order));
  table.weights = gather(table.weights, 0, order);
  table.is_banded = false;
  return table;
}

}  // namespace

Table listed_table(const Taps& taps) {
  const std::int64_t outputs = taps.outputs();
  const Shape shape{std::max<std::int64_t>(taps.most_taps(), 1), outputs};
  std::vector<double> indices(element_count(shape));
  std::vector<double> weights(indices.size());
  std::vector<double> counts;
  for (std::int64_t i = 0; i < outputs; ++i) {
    const std::span<const Tap> own = taps[i];
    counts.push_back(static_cast<double>(own.size()));
    for (std::int64_t k = 0; k < shape[0] && !own.empty(); ++k) {
      const Tap tap = k < std::ssize(own) ? own[k] : Tap{own.back().index, 0};
      indices[(k * outputs) + i] = tap.index;
      weights[(k * outputs) + i] = tap.weight;
    }
  }
  return {Int(constant(DType::int64, shape, std::move(indices))),
          constant(DType::float64, shape, std::move(weights)),
          Int(constant(DType::int64, {outputs}, std::move(counts))), false, bounds_of(taps)};
}

Table banded_table(const Taps& taps) {
  const Taps sparse = merged(taps);
  const std::int64_t outputs = sparse.outputs();
  if (sparse.all().empty()) return listed_table(sparse);
  std::vector<std::int64_t> firsts(outputs);
  std::int64_t first = sparse.all().back().index;
  std::int64_t width = 1;
  for (std::int64_t i = outputs; i-- > 0;) {
    if (!sparse[i].empty()) {
      first = std::min<std::int64_t>(first, sparse[i].front().index);
      width = std::max(width, sparse[i].back().index - first + 1);
    }
    firsts[i] = first;
  }
  if (width > 2 * sparse.most_taps()) return listed_table(sparse);
  Taps dense;
  for (std::int64_t i = 0; i < outputs; ++i) {
    for (std::int64_t k = 0; k < width; ++k) dense.add(firsts[i] + k, 0);
    for (const Tap& tap : sparse[i]) dense.open_output()[tap.index - firsts[i]].weight = tap.weight;
    dense.close_output();
  }
  Table table = listed_table(dense);
  table.is_banded = true;
  return table;
}

Table keep_outputs(Table table, const Int& first, const Int& count) {
  table.indices = Int(slice(table.indices, 1, first, count));
  table.weights = slice(table.weights, 1, first, count);
  table.counts = Int(slice(table.counts, 0, first, count));
  return table;
}

Table rescaled(Table table, double factor) {
  table.weights = table.weights * factor;
  table.bounds = {table.bounds.largest * factor, table.bounds.gain * factor};
  return table;
}

Table quantized(Table table, int bits, Rounding rounding) {
  table = rescaled(std::move(table), std::ldexp(1.0, bits));
  table.weights = round_to_integer(table.weights, rounding);
  return table;
}

Table reversed(Table table) {
  const Int order = table.taps() - 1 - Int(range(table.taps()));
  return with_taps_in(order, std::move(table));
}

Table reordered(Table table, std::span<const int> order) {
  return with_taps_in(constant(DType::int64, {std::ssize(order)}, {order.begin(), order.end()}),
                      std::move(table));
}

Expr round_to_integer(const Expr& x, Rounding rounding) {
  switch (rounding) {
    case Rounding::half_even: return rint(x);
    case Rounding::half_away: return round(x);
    // x + 0.5 may itself be rounded up.
    case Rounding::half_up: return floor(x * 2) - floor(x);
    case Rounding::toward_zero: return trunc(x);
    default: return floor(x);
  }
}

}  // namespace halfpixel::graph
