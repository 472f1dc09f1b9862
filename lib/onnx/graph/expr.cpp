// Constants, and the operators that work element by element.
#include "onnx/graph/expr.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "core/element.hpp"
#include "onnx/graph/node.hpp"

namespace halfpixel::graph {
namespace {

using Formula = double (*)(double, double, double);

/// Sums, products, quotients and roots of floats may be rounded twice: doubles are wide enough.
double rounded_to(DType dtype, double value) {
  if (dtype == DType::boolean) return value != 0 ? 1 : 0;
  if (dtype == DType::float16) return from_float16(to_float16(value));
  if (dtype == DType::float32) return static_cast<float>(value);
  return is_float(dtype) ? value : std::trunc(value);
}

Expr elementwise(Node node, Formula formula) {
  node.lengths = broadcast_lengths(node.inputs);
  if (!std::ranges::all_of(node.inputs, is_constant)) return expr_of(std::move(node));
  const Shape shape = shape_of(node.lengths);
  std::vector<std::vector<double>> operands;
  operands.reserve(node.inputs.size());
  for (const Expr& x : node.inputs) operands.push_back(broadcast_values(x, shape));
  std::vector<double> values(operands[0].size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    std::array<double, 3> each{};
    for (std::size_t k = 0; k < operands.size(); ++k) each.at(k) = operands[k][at];
    values[at] = formula(each[0], each[1], each[2]);
  }
  return constant(node.dtype, shape, std::move(values));
}

/// Gives bare numbers the type of the others.
std::vector<Expr> of_one_type(std::vector<Expr> operands) {
  const auto typed = std::ranges::find_if(operands, [](auto& x) { return !x.node().is_bare; });
  const DType dtype = typed == operands.end() ? DType::float64 : typed->dtype();
  for (Expr& x : operands) {
    if (x.node().is_bare) x = cast(x, dtype);
    if (x.dtype() != dtype) throw std::logic_error("an operator's operands differ in type");
  }
  return operands;
}

Expr arithmetic(std::string op, std::vector<Expr> operands, Formula formula) {
  operands = of_one_type(std::move(operands));
  const DType dtype = operands[0].dtype();
  return elementwise({std::move(op), std::move(operands), {}, dtype}, formula);
}

Expr comparison(std::string op, const Expr& a, const Expr& b, Formula formula) {
  return elementwise({std::move(op), of_one_type({a, b}), {}, DType::boolean}, formula);
}

bool is_scalar(const Expr& x, double value) { return x.rank() == 0 && x.known() == value; }

/// Whether `x` leaves `other` as it is, where `value` does.
bool is_neutral(const Expr& x, double value, const Expr& other) {
  return is_scalar(x, value) && !other.node().is_bare;
}

Expr cast_node(const Expr& x, DType dtype, bool keeps_values) {
  if (x.dtype() == dtype && !x.node().is_bare) return x;
  if (x.node().keeps_values) return cast_node(x.node().inputs[0], dtype, keeps_values);
  Node node{"Cast", {x}, {}, dtype};
  node.keeps_values = keeps_values;
  return elementwise(std::move(node), [](double a, double, double) { return a; });
}

}  // namespace

Expr::Expr(double number)
    : Expr(expr_of({.op = "Constant", .values = {number}, .is_bare = true})) {}

DType Expr::dtype() const { return node_->dtype; }
int Expr::rank() const { return static_cast<int>(node_->lengths.size()); }
const std::vector<Expr>& Expr::lengths() const { return node_->lengths; }

std::optional<double> Expr::known() const {
  if (node_->values.size() != 1) return std::nullopt;
  return node_->values[0];
}

Expr constant(DType dtype, const Shape& shape, std::vector<double> values) {
  Node node{.op = "Constant", .dtype = dtype, .values = std::move(values)};
  for (double& value : node.values) value = rounded_to(dtype, value);
  for (const std::int64_t length : shape)
    node.lengths.push_back(scalar(DType::int64, static_cast<double>(length)));
  return expr_of(std::move(node));
}

Expr scalar(DType dtype, double value) { return constant(dtype, {}, {value}); }

Expr operation(std::string op, std::vector<Expr> inputs, std::vector<Attribute> attributes,
               DType dtype, std::vector<Expr> lengths) {
  for (Expr& length : lengths) length = cast(length, DType::int64);
  return expr_of(
      {std::move(op), std::move(inputs), std::move(attributes), dtype, std::move(lengths)});
}

Expr omitted() { return expr_of({.op = "Omitted", .dtype = DType::float32}); }

Expr operator+(const Expr& a, const Expr& b) {
  if (is_neutral(a, 0, b)) return b;
  if (is_neutral(b, 0, a)) return a;
  return arithmetic("Add", {a, b}, [](double x, double y, double) { return x + y; });
}

Expr operator-(const Expr& a, const Expr& b) {
  if (is_neutral(b, 0, a)) return a;
  return arithmetic("Sub", {a, b}, [](double x, double y, double) { return x - y; });
}

Expr operator*(const Expr& a, const Expr& b) {
  if (is_neutral(a, 1, b)) return b;
  if (is_neutral(b, 1, a)) return a;
  return arithmetic("Mul", {a, b}, [](double x, double y, double) { return x * y; });
}

Expr operator/(const Expr& a, const Expr& b) {
  if (is_neutral(b, 1, a)) return a;
  return arithmetic("Div", {a, b}, [](double x, double y, double) { return x / y; });
}

Expr operator%(const Expr& a, const Expr& b) { return a - (trunc(a / b) * b); }

Expr operator<(const Expr& a, const Expr& b) {
  return comparison("Less", a, b, [](double x, double y, double) { return x < y ? 1.0 : 0.0; });
}

Expr operator==(const Expr& a, const Expr& b) {
  return comparison("Equal", a, b, [](double x, double y, double) { return x == y ? 1.0 : 0.0; });
}

Expr operator>(const Expr& a, const Expr& b) { return b < a; }
Expr operator<=(const Expr& a, const Expr& b) { return !(b < a); }
Expr operator>=(const Expr& a, const Expr& b) { return !(a < b); }
Expr operator!=(const Expr& a, const Expr& b) { return !(a == b); }

Expr operator&&(const Expr& a, const Expr& b) {
  if (is_scalar(a, 1) || (is_scalar(b, 0) && a.rank() == 0)) return b;
  if (is_scalar(b, 1) || (is_scalar(a, 0) && b.rank() == 0)) return a;
  return arithmetic("And", {a, b}, [](double x, double y, double) { return x * y; });
}

Expr operator||(const Expr& a, const Expr& b) {
  if (is_scalar(a, 0) || (is_scalar(b, 1) && a.rank() == 0)) return b;
  if (is_scalar(b, 0) || (is_scalar(a, 1) && b.rank() == 0)) return a;
  return arithmetic("Or", {a, b}, [](double x, double y, double) { return x + y; });
}

Expr operator!(const Expr& x) {
  if (x.node().op == "Not") return x.node().inputs[0];
  return arithmetic("Not", {x}, [](double a, double, double) { return 1 - a; });
}

Expr lesser(const Expr& a, const Expr& b) {
  return arithmetic("Min", {a, b}, [](double x, double y, double) { return std::min(x, y); });
}

Expr greater(const Expr& a, const Expr& b) {
  return arithmetic("Max", {a, b}, [](double x, double y, double) { return std::max(x, y); });
}

Expr operator-(const Expr& x) {
  return arithmetic("Neg", {x}, [](double a, double, double) { return -a; });
}

Expr abs(const Expr& x) {
  return arithmetic("Abs", {x}, [](double a, double, double) { return std::abs(a); });
}

Expr floor(const Expr& x) {
  if (!is_float(x.dtype())) return x;
  return arithmetic("Floor", {x}, [](double a, double, double) { return std::floor(a); });
}

Expr ceil(const Expr& x) {
  if (!is_float(x.dtype())) return x;
  return arithmetic("Ceil", {x}, [](double a, double, double) { return std::ceil(a); });
}

Expr rint(const Expr& x) {
  if (!is_float(x.dtype())) return x;
  return arithmetic("Round", {x}, [](double a, double, double) { return std::rint(a); });
}

Expr trunc(const Expr& x) { return is_float(x.dtype()) ? select(x < 0, ceil(x), floor(x)) : x; }

Expr round(const Expr& x) {
  if (!is_float(x.dtype())) return x;
  const Expr size = floor(abs(x) * 2) - floor(abs(x));
  return select(x < 0, -size, size);
}

Expr sqrt(const Expr& x) {
  return arithmetic("Sqrt", {x}, [](double a, double, double) { return std::sqrt(a); });
}

Expr sin(const Expr& x) {
  return arithmetic("Sin", {x}, [](double a, double, double) { return std::sin(a); });
}

/// ONNX Runtime long had no Cos for float64.
Expr cos(const Expr& x) { return sin((std::numbers::pi / 2) - x); }

Expr fma(const Expr& a, const Expr& b, const Expr& c) {
  const Formula narrow = [](double x, double y, double z) -> double {
    return std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z));
  };
  const Formula wide = [](double x, double y, double z) { return std::fma(x, y, z); };
  const std::vector<Expr> operands = of_one_type({a, b, c});
  return arithmetic("Fma", operands, operands[0].dtype() == DType::float32 ? narrow : wide);
}

Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  const std::vector<Expr> sides = of_one_type({if_true, if_false});
  if (condition.rank() == 0 && condition.known()) {
    const std::size_t side = condition.known() == 1 ? 0 : 1;
    if (sides[side].rank() >= sides[1 - side].rank()) return sides[side];
  }
  if (condition.node().op == "Not") return select(!condition, sides[1], sides[0]);
  return elementwise({"Where", {condition, sides[0], sides[1]}, {}, sides[0].dtype()},
                     [](double holds, double x, double y) { return holds != 0 ? x : y; });
}

Expr cast(const Expr& x, DType dtype) { return cast_node(x, dtype, false); }

Expr narrowed(const Expr& x, DType dtype) { return cast_node(x, dtype, true); }

}  // namespace halfpixel::graph
