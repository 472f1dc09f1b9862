#include <algorithm>
#include <array>

#include "core/element.hpp"
#include "onnx/file/messages.hpp"
#include "onnx/shapes/rules.hpp"

namespace halfpixel::onnx::shapes {
namespace {

/// Lengths that are computed in float32 depend on its rounding.
double held_in(std::optional<DType> dtype, double value) {
  if (!dtype || !std::isfinite(value)) return unknown;
  switch (*dtype) {
    case DType::float64: return value;
    case DType::float32: return static_cast<float>(value);
    case DType::float16: return from_float16(to_float16(value));
    case DType::boolean: return value != 0 ? 1 : 0;
    default: return std::trunc(value);
  }
}

void keep_shape(const Operands& node, std::span<Fact> y) { y[0].shape = node.input(0).shape; }

template <auto function>
void each_element(const Operands& node, std::span<Fact> y) {
  keep_shape(node, y);
  y[0].fill([&](const Index& at) { return held_in(y[0].dtype, function(node.input(0).at(at))); });
}

constexpr auto copy_elements = each_element<[](double x) { return x; }>;

void broadcast_inputs(const Operands& node, Fact& y) {
  Numbers shape;
  for (std::size_t k = 0; k < node.inputs.size(); ++k) shape = broadcast(shape, node.shape(k));
  y.shape = shape;
}

template <auto function>
void combine(const Operands& node, std::span<Fact> y) {
  broadcast_inputs(node, y[0]);
  y[0].fill([&](const Index& at) {
    double value = node.input(0).at(at);
    for (std::size_t k = 1; k < node.inputs.size(); ++k) {
      const double next = node.input(k).at(at);
      if (!is_known(value) || !is_known(next)) return unknown;
      value = held_in(y[0].dtype, function(value, next));
    }
    return value;
  });
}

template <auto function>
void compare(const Operands& node, std::span<Fact> y) {
  y[0].dtype = DType::boolean;
  combine<function>(node, y);
}

void modulo(const Operands& node, std::span<Fact> y) {
  if (node.integer("fmod", 0) != 0) {
    combine<[](double a, double b) { return std::fmod(a, b); }>(node, y);
  } else {
    combine<[](double a, double b) { return a - (b * std::floor(a / b)); }>(node, y);
  }
}

void where(const Operands& node, std::span<Fact> y) {
  y[0].dtype = node.input(1).dtype;
  broadcast_inputs(node, y[0]);
  y[0].fill([&](const Index& at) {
    const double condition = node.input(0).at(at);
    return is_known(condition) ? node.input(condition != 0 ? 1 : 2).at(at) : unknown;
  });
}

void clip(const Operands& node, std::span<Fact> y) {
  keep_shape(node, y);
  const double low = node.has(1) ? node.scalar(1) : node.real("min", -HUGE_VALF);
  const double high = node.has(2) ? node.scalar(2) : node.real("max", HUGE_VALF);
  if (!is_known(low) || !is_known(high)) return;
  y[0].fill([&](const Index& at) { return std::min(std::max(node.input(0).at(at), low), high); });
}

void cast_to(const Operands& node, std::span<Fact> y) {
  y[0].dtype = dtype_of(static_cast<int>(std::clamp(node.integer("to", 0), 0.0, 1000.0)));
  copy_elements(node, y);
}

void cast_like(const Operands& node, std::span<Fact> y) {
  y[0].dtype = node.input(1).dtype;
  copy_elements(node, y);
}

void quantize(const Operands& node, std::span<Fact> y) {
  y[0].dtype = node.has(2) ? node.input(2).dtype : DType::uint8;
  keep_shape(node, y);
}

void dequantize(const Operands& node, std::span<Fact> y) {
  y[0].dtype = node.input(1).dtype;
  keep_shape(node, y);
}

void test_elements(const Operands& node, std::span<Fact> y) {
  y[0].dtype = DType::boolean;
  keep_shape(node, y);
}

Numbers reduced_shape(const Operands& node, const Numbers& axes) {
  const Numbers& x = node.shape(0);
  const std::vector<std::size_t> reduced = positions_of(axes, x.size());
  Numbers shape;
  for (std::size_t axis = 0; axis < x.size(); ++axis) {
    const bool is_reduced = std::ranges::count(reduced, axis) != 0;
    if (!is_reduced || node.integer("keepdims", 1) != 0) shape.push_back(is_reduced ? 1 : x[axis]);
  }
  return shape;
}

void reduce(const Operands& node, std::span<Fact> y) {
  const Numbers axes = node.list_or_input("axes", 1);
  const bool is_idle = axes.empty() && node.integer("noop_with_empty_axes", 0) != 0;
  y[0].shape = is_idle ? node.shape(0) : reduced_shape(node, axes);
}

/// Also works out a reduction to one element.
template <auto function>
void reduce_with(const Operands& node, std::span<Fact> y) {
  reduce(node, y);
  const Numbers& x = node.input(0).values;
  if (x.empty() || !are_known(x) || product(y[0].shape.value_or(Numbers{0})) != 1) return;
  double value = x[0];
  for (const double next : std::span(x).subspan(1)) {
    value = held_in(y[0].dtype, function(value, next));
  }
  y[0].values = {value};
}

void find_extreme(const Operands& node, std::span<Fact> y) {
  y[0].dtype = DType::int64;
  y[0].shape = reduced_shape(node, {node.integer("axis", 0)});
}

constexpr auto plus = [](double a, double b) { return a + b; };
constexpr auto times = [](double a, double b) { return a * b; };
constexpr auto least = [](double a, double b) { return std::min(a, b); };
constexpr auto most = [](double a, double b) { return std::max(a, b); };

}  // namespace

std::span<const Rule> arithmetic_rules() {
  static const auto rules = std::to_array<Rule>({
      {"Acos, Asin, Atan, BatchNormalization, Celu, Cos, Cosh, CumSum, Dropout, Elu, Erf, Exp, "
       "Gelu, GroupNormalization, HardSigmoid, HardSwish, Hardmax, InstanceNormalization, LRN, "
       "LayerNormalization, LeakyRelu, Log, LogSoftmax, LpNormalization, "
       "MeanVarianceNormalization, Mish, PRelu, RMSNormalization, RandomNormalLike, "
       "RandomUniformLike, RotaryEmbedding, ScatterElements, ScatterND, Selu, Shrink, Sigmoid, "
       "Sign, Sin, Sinh, Softmax, Softplus, Softsign, Swish, Tan, Tanh, ThresholdedRelu, Trilu",
       keep_shape},
      {"Identity", copy_elements},
      {"Abs", each_element<[](double x) { return std::abs(x); }>},
      {"Neg", each_element<[](double x) { return -x; }>},
      {"Not", each_element<[](double x) { return 1 - x; }>},
      {"Floor", each_element<[](double x) { return std::floor(x); }>},
      {"Ceil", each_element<[](double x) { return std::ceil(x); }>},
      {"Round", each_element<[](double x) { return std::rint(x); }>},
      {"Sqrt", each_element<[](double x) { return std::sqrt(x); }>},
      {"Reciprocal", each_element<[](double x) { return 1 / x; }>},
      {"Relu", each_element<[](double x) { return std::max(x, 0.0); }>},
      {"Clip", clip},
      {"Cast", cast_to, true},
      {"CastLike", cast_like, true},
      {"QuantizeLinear", quantize, true},
      {"DequantizeLinear", dequantize, true},
      {"IsNaN, IsInf", test_elements, true},
      {"Add, Sum, Or", combine<plus>},
      {"Mul, And", combine<times>},
      {"Min", combine<least>},
      {"Max", combine<most>},
      {"Sub, Xor", combine<[](double a, double b) { return a - b; }>},
      {"Div", combine<[](double a, double b) { return a / b; }>},
      {"Pow", combine<[](double a, double b) { return std::pow(a, b); }>},
      {"Mean, BitwiseAnd, BitwiseOr, BitShift", combine<[](double, double) { return unknown; }>},
      {"Mod", modulo},
      {"Equal", compare<[](double a, double b) { return a == b; }>, true},
      {"Less", compare<[](double a, double b) { return a < b; }>, true},
      {"LessOrEqual", compare<[](double a, double b) { return a <= b; }>, true},
      {"Greater", compare<[](double a, double b) { return b < a; }>, true},
      {"GreaterOrEqual", compare<[](double a, double b) { return b <= a; }>, true},
      {"Where", where, true},
      {"ReduceMean, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceSumSquare", reduce},
      {"ReduceSum", reduce_with<plus>},
      {"ReduceProd", reduce_with<times>},
      {"ReduceMin", reduce_with<least>},
      {"ReduceMax", reduce_with<most>},
      {"ArgMax, ArgMin", find_extreme, true},
  });
  return rules;
}

}  // namespace halfpixel::onnx::shapes
