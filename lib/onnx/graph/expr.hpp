// A tensor that a graph will compute. Expressions are immutable and belong to no graph until they
// are listed. What can be worked out at once is, so an expression of constants is a constant.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel::graph {

struct Node;

class Expr {
 public:
  /// A bare number, which takes the type of the expression that it is combined with.
  Expr(double number = 0);  // NOLINT(google-explicit-constructor)
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  [[nodiscard]] DType dtype() const;
  [[nodiscard]] int rank() const;
  /// An int64 scalar for each axis.
  [[nodiscard]] const std::vector<Expr>& lengths() const;
  /// The value of a constant with one element.
  [[nodiscard]] std::optional<double> known() const;
  [[nodiscard]] const Node& node() const { return *node_; }

 private:
  std::shared_ptr<const Node> node_;
};

struct Attribute {
  std::string name;
  std::variant<std::int64_t, float, std::string, std::vector<std::int64_t>> value;
  bool operator==(const Attribute&) const = default;
};

inline constexpr std::int64_t unknown_length = -1;

/// A value of the graph that the nodes will join. A length may be `unknown_length`.
Expr input(std::string name, DType dtype, const Shape& shape);
Expr constant(DType dtype, const Shape& shape, std::vector<double> values);
Expr scalar(DType dtype, double value);
/// Any other standard operator, in a form that suits the opset. It is never folded.
Expr operation(std::string op, std::vector<Expr> inputs, std::vector<Attribute> attributes,
               DType dtype, std::vector<Expr> lengths);
/// Stands for an optional input of `operation` that is left out.
Expr omitted();

// Element by element, with broadcasting. Both sides have one type, or one is a bare number.
// Whole numbers divide as in C++.
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr operator==(const Expr& a, const Expr& b);
Expr operator!=(const Expr& a, const Expr& b);
Expr operator&&(const Expr& a, const Expr& b);
Expr operator||(const Expr& a, const Expr& b);
Expr lesser(const Expr& a, const Expr& b);
Expr greater(const Expr& a, const Expr& b);
Expr operator-(const Expr& x);
Expr operator!(const Expr& x);
Expr abs(const Expr& x);
Expr floor(const Expr& x);
Expr ceil(const Expr& x);
Expr trunc(const Expr& x);
/// Ties go to even.
Expr rint(const Expr& x);
/// Ties go away from zero.
Expr round(const Expr& x);
Expr sqrt(const Expr& x);
Expr sin(const Expr& x);
Expr cos(const Expr& x);
/// a * b + c with one rounding, which ONNX has no operator for.
Expr fma(const Expr& a, const Expr& b, const Expr& c);
Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false);
/// As static_cast.
Expr cast(const Expr& x, DType dtype);
/// A cast that is known to change no value, so a later cast may start from `x` instead.
Expr narrowed(const Expr& x, DType dtype);

/// An `If`: only the side that a scalar condition picks is computed. Both have one type and rank.
Expr choose(const Expr& condition, const Expr& if_true, const Expr& if_false);

// Lengths, starts and counts are int64 scalars or bare numbers.
/// Whether they are one expression, or equal constants.
bool is_same_length(const Expr& a, const Expr& b);
/// 0, 1, ... as int64.
Expr range(const Expr& count);
Expr reshape(const Expr& x, std::vector<Expr> lengths);
/// Axis k of the result is axis `order[k]`.
Expr transpose(const Expr& x, std::vector<int> order);
Expr slice(const Expr& x, int axis, const Expr& first, const Expr& count);
/// The axes of `indices` take the place of `axis`.
Expr gather(const Expr& x, int axis, const Expr& indices);
/// Along the last axis, with indices of the result's shape.
Expr gather_elements(const Expr& x, const Expr& indices);
Expr concat(const std::vector<Expr>& parts, int axis);
/// Parts of one shape, on a new first axis.
Expr stack(const std::vector<Expr>& parts);
/// Scalars of one type, as a vector.
Expr vector_of(const std::vector<Expr>& scalars);
Expr expand(const Expr& x, std::vector<Expr> lengths);
/// A vector, shaped to broadcast along `axis` of a tensor of this rank.
Expr along(const Expr& values, int axis, int rank);
/// The largest element, as a scalar.
Expr largest(const Expr& x);
Expr smallest(const Expr& x);
/// Along the first axis: in any order; each sum so far, from first to last; the last of those.
Expr sum(const Expr& x);
Expr running_sums(const Expr& x);
Expr sum_in_order(const Expr& x);
/// Entry `index` of the first axis.
Expr entry(const Expr& x, const Expr& index);

}  // namespace halfpixel::graph
