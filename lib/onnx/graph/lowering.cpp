#include "onnx/graph/lowering.hpp"

#include "core/element.hpp"
#include "core/text.hpp"
#include "onnx/graph/node.hpp"

namespace halfpixel::graph {
namespace {

/// A rounded result, and what the rounding took from it.
struct TwoParts {
  Expr high;
  Expr low;
};

/// Knuth's.
TwoParts exact_sum(const Expr& a, const Expr& b) {
  const Expr total = a + b;
  const Expr from_b = total - a;
  return {total, (a - (total - from_b)) + (b - from_b)};
}

/// Veltkamp's: halves so short that their products are exact.
TwoParts halves_of(const Expr& x) {
  const Expr scaled = x * (x.dtype() == DType::float32 ? 0x1p12 + 1 : 0x1p27 + 1);
  const Expr high = scaled - (scaled - x);
  return {high, x - high};
}

/// Dekker's.
TwoParts exact_product(const Expr& a, const Expr& b) {
  const auto [a_high, a_low] = halves_of(a);
  const auto [b_high, b_low] = halves_of(b);
  const Expr product = a * b;
  Expr error = (a_high * b_high) - product;
  for (const auto& [x, y] : {std::pair{a_high, b_low}, {a_low, b_high}, {a_low, b_low}}) {
    if (x.known() != 0 && y.known() != 0) error = error + (x * y);
  }
  return {product, error};
}

/// Both forms round twice, which shows only where the first rounding lands on a tie of the second.
Expr unfused(const Expr& a, const Expr& b, const Expr& c, const Target& target) {
  if (a.dtype() == DType::float32 && target.has_float64()) {
    const auto wide = [](const Expr& x) { return cast(x, DType::float64); };
    return cast((wide(a) * wide(b)) + wide(c), DType::float32);
  }
  const auto [product, lost] = exact_product(a, b);
  const auto [total, rest] = exact_sum(product, c);
  return total + (rest + lost);
}

std::optional<Expr> lowered_bound(const Node& node, const Target& target) {
  const Expr& a = node.inputs[0];
  const Expr& b = node.inputs[1];
  if (!is_float(node.dtype)) {
    if (target.opset >= 12) return std::nullopt;
    return node.op == "Min" ? select(b < a, b, a) : select(a < b, b, a);
  }
  const Node& inner = a.node();
  const auto is_number = [](const Expr& x) { return x.rank() == 0 && x.known().has_value(); };
  // ONNX Runtime's first Clip takes only float32.
  const bool has_clip = node.dtype == DType::float32 || target.opset >= 12;
  if (node.op != "Min" || inner.op != "Max" || !is_number(b) || !is_number(inner.inputs[1]) ||
      !has_clip) {
    return std::nullopt;
  }
  return operation("Clip", {inner.inputs[0], inner.inputs[1], b}, {}, node.dtype, node.lengths);
}

/// ONNX Runtime's Where takes few types.
std::optional<Expr> lowered_where(const Node& node) {
  using enum DType;
  const Expr& condition = node.inputs[0];
  if (node.dtype == boolean) return (condition && node.inputs[1]) || (!condition && node.inputs[2]);
  if (node.dtype == uint8 || size_of(node.dtype) >= 4) return std::nullopt;
  return narrowed(select(condition, cast(node.inputs[1], float32), cast(node.inputs[2], float32)),
                  node.dtype);
}

}  // namespace

std::optional<Expr> lowered(const Expr& x, const Target& target) {
  const Node& node = x.node();
  const std::vector<Expr>& inputs = node.inputs;
  if (node.is_lowered) return std::nullopt;
  if (node.dtype == DType::float64 && !target.has_float64() && node.op != "Cast") {
    fail(
        "this needs float64 to be exact at any size, which only onnxruntime has; give --from-size");
  }
  if (node.op == "Fma") return unfused(inputs[0], inputs[1], inputs[2], target);
  if (node.op == "Min" || node.op == "Max") return lowered_bound(node, target);
  if (node.op == "Where") return lowered_where(node);
  // ONNX Runtime would turn a product with 1 / y into a quotient, which rounds differently.
  if (node.op == "Div" && is_float(node.dtype) && inputs[0].known() == 1)
    return ((inputs[0] * 2) / inputs[1]) * 0.5;
  if (node.op == "ReduceSum" && inputs.size() == 2 && target.opset < 13) {
    return operation(node.op, {inputs[0]}, {node.attributes[0], {"axes", Shape{0}}}, node.dtype,
                     node.lengths);
  }
  return std::nullopt;
}

}  // namespace halfpixel::graph
