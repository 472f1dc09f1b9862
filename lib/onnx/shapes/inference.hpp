// Follows shapes and small values through a model, its subgraphs and its functions.
#pragma once

#include <map>
#include <string>

#include "onnx/shapes/facts.hpp"

namespace halfpixel::onnx::shapes {

inline constexpr std::size_t most_resizes = 10'000;

/// A node of a graph or a function, and where the way goes on from it.
struct Hop {
  static constexpr int into_function = -1;
  /// The graph is the value of a function's attribute, and lies elsewhere.
  static constexpr int by_reference = -2;

  const NodeProto* node = nullptr;
  int position = 0;
  /// The position of the attribute that holds the next graph, or one of the above.
  int attribute = into_function;
};

/// One call of a node.
struct Sighting {
  /// The If, Loop and Scan nodes and the calls that it lies in, and then itself.
  std::vector<Hop> path;
  Operands operands;
  /// It lies in a branch that these inputs do not take.
  bool is_idle = false;
};

struct Inference {
  /// The same ones in the same order, whatever the shapes.
  std::vector<Sighting> resizes;
  /// The first node that cannot take its inputs, if any.
  const NodeProto* misfit = nullptr;
  /// About the number of nodes, inputs and attributes that were looked at.
  std::int64_t work = 0;
};

/// By the names of the model's inputs. They stand in for the declared shapes.
using InputShapes = std::map<std::string, Numbers>;

/// Throws Error for a model that nests too deeply, or unfolds to too much.
Inference infer(const Model& model, const InputShapes& inputs);

/// With `unknown` for each length that is not fixed.
std::optional<Numbers> declared_shape(const ValueInfoProto& value);

/// What a node calls a function by, and the same of a function.
using FunctionName = std::tuple<std::string_view, std::string_view, std::string_view>;
inline FunctionName callee_of(const NodeProto& node) {
  return {node.domain(), node.op_type(), node.overload()};
}
inline FunctionName name_of(const FunctionProto& function) {
  return {function.domain(), function.name(), function.overload()};
}

}  // namespace halfpixel::onnx::shapes
