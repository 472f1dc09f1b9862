#include "onnx/graph/lowering.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "core/text.hpp"
#include "onnx/graph/node.hpp"

namespace halfpixel::graph {
namespace {

/// Both forms round twice, which shows only where the first rounding lands on a tie of the second.
Expr unfused(const Expr& a, const Expr& b, const Expr& c, const Target& target) {
  if (a.dtype() == DType::float32 && target.is_onnxruntime()) {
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
  // Only ONNX Runtime's later Clip takes float64.
  const bool has_clip =
      node.dtype == DType::float32 || (target.is_onnxruntime() && target.opset >= 12);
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

Expr as_final(Node node) {
  node.is_lowered = true;
  return expr_of(std::move(node));
}

/// OpenVINO fuses a product with the sum after it, and combines the constants of two operators in
/// a row. It looks no further than a Max. Its quotients are products with a reciprocal.
std::optional<Expr> lowered_for_openvino(const Node& node) {
  const auto is_arithmetic = [](const Node& any) {
    return any.op == "Add" || any.op == "Sub" || any.op == "Mul" || any.op == "Div";
  };
  const auto has_constant = [](const Node& any) {
    return std::ranges::any_of(any.inputs, is_constant);
  };
  if (node.dtype != DType::float32 || !is_arithmetic(node)) return std::nullopt;
  if (node.op == "Div") {
    const Expr& divisor = node.inputs[1];
    // It would move a Transpose through all that follows without end, but not through a Where.
    Node quotient = node;
    Expr& dividend = quotient.inputs[0];
    constexpr float lowest = std::numeric_limits<float>::lowest();
    if (dividend.rank() > 2) dividend = select(dividend < lowest, lowest, dividend);
    const Expr rough = as_final(quotient);
    const auto [product, lost] = exact_product(rough, divisor);
    Node correction = node;
    correction.inputs[0] = (dividend - product) - lost;
    return rough + as_final(std::move(correction));
  }
  Node result = node;
  for (Expr& operand : result.inputs) {
    const Node& inner = operand.node();
    const bool fuses = node.op != "Mul" && (inner.op == "Mul" || inner.op == "Div");
    if (fuses || (is_arithmetic(inner) && has_constant(inner) && has_constant(node)))
      operand = greater(operand, std::numeric_limits<float>::lowest());
  }
  return as_final(std::move(result));
}

/// OpenCV works these out in float32.
std::optional<Expr> lowered_for_opencv(const Node& node) {
  if (node.dtype != DType::float64 || node.inputs.empty()) return std::nullopt;
  const Expr& x = node.inputs[0];
  // A sum with it has no room for a fraction.
  constexpr double large = 0x1.8p52;
  if (node.op == "Round") return (x + large) - large;
  if (node.op == "Floor") return rint(x) - cast(x < rint(x), DType::float64);
  if (node.op == "Ceil") return rint(x) + cast(x > rint(x), DType::float64);
  if (node.op == "Sin") return sine_series(x);
  if (node.op != "Sqrt") return std::nullopt;
  Expr root = cast(sqrt(cast(x, DType::float32)), DType::float64);
  for (int round = 0; round < 3; ++round) root = root + (fma(-root, root, x) / (root * 2));
  return root;
}

}  // namespace

Expr sine_series(const Expr& x) {
  // Pi in two parts, of which the first is short enough for exact multiples.
  constexpr double pi_high = 3.14159250259399414062;
  constexpr double pi_low = 1.50995799097837643266e-7;
  const Expr turns = rint(x * std::numbers::inv_pi);
  const Expr angle = (x - (turns * pi_high)) - (turns * pi_low);
  const Expr square = angle * angle;
  Expr series = 1;
  for (int power = 21; power > 1; power -= 2)
    series = 1 - (square * (1.0 / (power * (power - 1))) * series);
  return select(floor(turns * 0.5) * 2 == turns, angle * series, -(angle * series));
}

void refuse_float64_ties(std::string_view what) {
  fail(what,
       " breaks ties as float64 rounds, which openvino cannot follow at any size; give --from-size "
       "WxH");
}

std::optional<Expr> Lowering::operator()(const Expr& x) {
  const Node& node = x.node();
  const std::vector<Expr>& inputs = node.inputs;
  if (node.is_lowered) return std::nullopt;
  const auto is_wide = [](const Expr& any) { return any.dtype() == DType::float64; };
  // A float64 input or output is only cast.
  if (!target_.has_float64() && std::ranges::any_of(inputs, is_wide) &&
      inputs[0].node().op != "Input")
    return pairs_.replace(x);
  if (node.op == "SumInOrder") return entry(running_sums(inputs[0]), inputs[0].lengths()[0] - 1);
  if (node.op == "Fma") return unfused(inputs[0], inputs[1], inputs[2], target_);
  if (node.op == "Min" || node.op == "Max") return lowered_bound(node, target_);
  if (node.op == "Where") return lowered_where(node);
  if (target_.has(Runtime::openvino)) {
    if (auto replacement = lowered_for_openvino(node)) return replacement;
  }
  if (target_.has(Runtime::opencv_dnn)) {
    if (auto replacement = lowered_for_opencv(node)) return replacement;
  }
  // ONNX Runtime would turn a product with 1 / y into a quotient, which rounds differently.
  if (node.op == "Div" && is_float(node.dtype) && inputs[0].known() == 1)
    return ((inputs[0] * 2) / inputs[1]) * 0.5;
  if (node.op == "ReduceSum" && inputs.size() == 2 && target_.opset < 13) {
    return operation(node.op, {inputs[0]}, {node.attributes[0], {"axes", Shape{0}}}, node.dtype,
                     node.lengths);
  }
  return std::nullopt;
}

}  // namespace halfpixel::graph
