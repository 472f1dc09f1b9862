#include "onnx/graph/float_pairs.hpp"

#include <cmath>
#include <set>
#include <tuple>

#include "onnx/graph/lowering.hpp"
#include "onnx/graph/node.hpp"

namespace halfpixel::graph {
namespace {

/// `high` is the larger.
TwoParts renormalized(const Expr& high, const Expr& low) {
  const Expr total = high + low;
  return {total, low - (total - high)};
}

TwoParts alone(const Expr& x) { return {x, scalar(DType::float32, 0)}; }

TwoParts negated(const TwoParts& x) { return {-x.high, -x.low}; }

TwoParts pair_sum(const TwoParts& a, const TwoParts& b) {
  const auto [total, lost] = exact_sum(a.high, b.high);
  // The high parts may cancel, and leave less than the low ones.
  return exact_sum(total, lost + (a.low + b.low));
}

TwoParts pair_product(const TwoParts& a, const TwoParts& b) {
  const auto [product, lost] = exact_product(a.high, b.high);
  return renormalized(product, plus_product(plus_product(lost, a.high, b.low), a.low, b.high));
}

TwoParts pair_quotient(const TwoParts& a, const TwoParts& b) {
  const Expr first = a.high / b.high;
  const auto [product, lost] = exact_product(first, b.high);
  const Expr rest = plus_product(((a.high - product) - lost) + a.low, -first, b.low);
  return renormalized(first, rest / b.high);
}

Expr pair_is_less(const TwoParts& a, const TwoParts& b) {
  return a.high < b.high || (a.high == b.high && a.low < b.low);
}

TwoParts pair_select(const Expr& condition, const TwoParts& a, const TwoParts& b) {
  return {select(condition, a.high, b.high), select(condition, a.low, b.low)};
}

/// For whole numbers that float32 holds.
Expr pair_floor(const TwoParts& x) {
  const Expr below = floor(x.high);
  return select(below == x.high && x.low < 0, below - 1, below);
}

Expr pair_rint(const TwoParts& x) {
  const Expr nearest = rint(x.high);
  const Expr off = x.high - nearest;
  return select(abs(off) == 0.5 && off * x.low > 0, nearest + (off * 2), nearest);
}

/// Of weights, which are small. Cut at fixed places, their parts add up exactly in any order.
TwoParts pair_total(const TwoParts& x) {
  const auto cut = [](const Expr& value, double place) { return rint(value / place) * place; };
  const Expr coarse = cut(x.high, 0x1p-10);
  const Expr middle = cut(x.high - coarse, 0x1p-22);
  const Expr fine = ((x.high - coarse) - middle) + x.low;
  return pair_sum(exact_sum(sum(coarse), sum(middle)), alone(sum(fine)));
}

bool is_power_of_two(const Expr& x) {
  int exponent = 0;
  return x.known() && std::abs(std::frexp(*x.known(), &exponent)) == 0.5;
}

}  // namespace

const FloatPairs::Pair& FloatPairs::pair_of(const Expr& x) {
  const Node& node = x.node();
  if (const auto seen = pairs_.find(&node); seen != pairs_.end()) return seen->second;
  Pair pair;
  if (is_constant(x)) {
    pair.high = cast(x, DType::float32);
    pair.low = cast(x - cast(pair.high, DType::float64), DType::float32);
    pair.roundings = pair.low.known() == 0 ? 0 : 1;
  } else {
    pair = computed(node);
  }
  return pairs_[&node] = std::move(pair);
}

const FloatPairs::Pair& FloatPairs::decisive(const Expr& x) {
  const Pair& pair = pair_of(x);
  if (x.rank() == 0 && pair.roundings > 1) refuse_float64_ties("this rule for a length");
  return pair;
}

FloatPairs::Pair FloatPairs::moved(const Node& node) {
  Node high = node;
  high.dtype = DType::float32;
  Node low = high;
  int roundings = 0;
  for (std::size_t k = 0; k < node.inputs.size(); ++k) {
    const Expr& operand = node.inputs[k];
    if (operand.dtype() != DType::float64) continue;
    const Pair& pair = pair_of(operand);
    high.inputs[k] = pair.high;
    low.inputs[k] =
        pair.low.rank() < operand.rank() ? expand(pair.low, operand.lengths()) : pair.low;
    roundings = std::max(roundings, pair.roundings);
  }
  return {{expr_of(std::move(high)), expr_of(std::move(low))}, roundings};
}

FloatPairs::Pair FloatPairs::computed(const Node& node) {
  static const std::set<std::string_view> moves{"Concat",  "Expand", "Gather",    "GatherElements",
                                                "Reshape", "Slice",  "Transpose", "Where"};
  const std::string& op = node.op;
  if (moves.contains(op)) return moved(node);
  const Expr& first = node.inputs[0];
  if (op == "Cast") return {alone(cast(first, DType::float32))};
  if (op == "Floor") return {alone(pair_floor(decisive(first)))};
  if (op == "Ceil") return {alone(-pair_floor(negated(decisive(first))))};
  if (op == "Round") return {alone(pair_rint(decisive(first)))};
  if (op == "Sin") return pair_of(kept_.emplace_back(sine_series(first)));

  const Pair& a = pair_of(first);
  if (op == "Neg") return {negated(a), a.roundings};
  if (op == "Abs") return {pair_select(a.high < 0, negated(a), a), a.roundings};
  if (op == "SumInOrder") return {pair_total(a), a.roundings + 1};
  if (op == "ReduceMax") {
    const Expr high = largest(a.high);
    return {{high, largest(select(a.high == high, a.low, -0x1p100))}, a.roundings};
  }
  if (op == "CumSum" || node.inputs.size() < 2) refuse_float64_ties("this pipeline");

  const Pair& b = pair_of(node.inputs[1]);
  const int before = std::max(a.roundings, b.roundings);
  if (op == "Min") return {pair_select(pair_is_less(b, a), b, a), before};
  if (op == "Max") return {pair_select(pair_is_less(a, b), b, a), before};
  if (op == "Add") return {pair_sum(a, b), before + 1};
  if (op == "Sub") return {pair_sum(a, negated(b)), before + 1};
  if (op == "Div") return {pair_quotient(a, b), before + 1};
  if (op == "Fma") return {pair_sum(pair_product(a, b), pair_of(node.inputs[2])), before + 2};
  if (op != "Mul") refuse_float64_ties("this pipeline");
  if (is_power_of_two(first) || is_power_of_two(node.inputs[1])) {
    const auto& [factor, x] = is_power_of_two(first) ? std::tie(a, b) : std::tie(b, a);
    return {{x.high * factor.high, x.low * factor.high}, before};
  }
  return {pair_product(a, b), before + 1};
}

Expr FloatPairs::replace(const Expr& x) {
  const Node& node = x.node();
  if (node.dtype == DType::float64) return cast(pair_of(x).high, node.dtype);
  if (node.op == "Cast" && is_float(node.dtype))
    return cast(pair_of(node.inputs[0]).high, node.dtype);
  const Pair& a = decisive(node.inputs[0]);
  if (node.op == "Cast") {
    const bool is_whole = a.low.known() == 0;
    return cast(is_whole ? a.high : select(a.high < 0, -pair_floor(negated(a)), pair_floor(a)),
                node.dtype);
  }
  if (node.op != "Less" && node.op != "Equal") refuse_float64_ties("this pipeline");
  const Pair& b = decisive(node.inputs[1]);
  return node.op == "Less" ? pair_is_less(a, b) : a.high == b.high && a.low == b.low;
}

}  // namespace halfpixel::graph
