// Expressions as the nodes of a graph, in plain data.
#pragma once

#include <span>
#include <string_view>

#include "onnx/graph/expr.hpp"
#include "onnx/graph/target.hpp"

namespace halfpixel::graph {

struct Branch;

struct Operation {
  std::string op;
  /// An empty name is an input that is left out.
  std::vector<std::string> inputs;
  std::string output;
  std::vector<Attribute> attributes;
  /// Of the result.
  DType dtype = DType::float32;
  /// Of a Constant.
  std::shared_ptr<const Tensor> value;
  /// Of an If: `then_branch` and `else_branch`.
  std::vector<Branch> branches;
};

struct Branch {
  std::vector<Operation> operations;
  std::string output;
  DType dtype = DType::float32;
  int rank = 0;
};

struct Output {
  std::string name;
  Expr value;
};

/// The operations that compute the outputs, in order, with equal ones shared. Every other name that
/// they give starts with `prefix`. Throws if the target cannot run them.
std::vector<Operation> list_operations(std::span<const Output> outputs, const Target& target,
                                       std::string_view prefix);

/// Its lengths, with `unknown_length` for those that are not constant.
Shape known_shape(const Expr& x);

}  // namespace halfpixel::graph
