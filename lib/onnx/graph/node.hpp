// What an expression is made of. Only this folder looks inside.
#pragma once

#include "onnx/graph/expr.hpp"

namespace halfpixel::graph {

/// An ONNX operator in its newest form, or one of Input, Omitted, Fma and SumInOrder. lowering.cpp
/// rewrites what a target lacks.
struct Node {
  std::string op;
  std::vector<Expr> inputs;
  std::vector<Attribute> attributes;
  DType dtype = DType::float64;
  std::vector<Expr> lengths;
  /// Of a Constant.
  std::vector<double> values;
  /// Of an Input.
  std::string name;
  bool is_bare = false;
  /// A Cast by `narrowed`.
  bool keeps_values = false;
  /// Made by a lowering, in its final form.
  bool is_lowered = false;
};

inline Expr expr_of(Node node) { return Expr(std::make_shared<const Node>(std::move(node))); }

inline bool is_constant(const Expr& x) { return x.node().op == "Constant"; }

/// The lengths that broadcasting gives.
std::vector<Expr> broadcast_lengths(const std::vector<Expr>& operands);

/// A constant's values, broadcast to `shape`.
std::vector<double> broadcast_values(const Expr& x, const Shape& shape);

/// `unknown_length` for those that are not constant.
Shape shape_of(const std::vector<Expr>& lengths);

}  // namespace halfpixel::graph
