#pragma once

#include "onnx/graph/expr.hpp"
#include "onnx/graph/target.hpp"

namespace halfpixel::graph {

/// What computes `x` from the same operands, if the target lacks its operator, or would round it
/// differently. Throws if nothing does.
std::optional<Expr> lowered(const Expr& x, const Target& target);

}  // namespace halfpixel::graph
