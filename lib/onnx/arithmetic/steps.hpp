// A recipe's steps as expressions. Each throws, with the reason, what cannot keep the accuracy
// promise on the target.
#pragma once

#include "onnx/graph/expr.hpp"
#include "onnx/graph/target.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel::graph {

/// `x` has the type and rank of the recipe's input. Axes that no step picks from, sums along or
/// reshapes may have other lengths than there, or unknown ones.
Expr apply_recipe(const Recipe& recipe, const Expr& x, const Target& target);

/// A Gather step with computed indices, some of which may be `Gather::outside`. `fill` has one
/// value, or one for each entry of `channel_axis`.
Expr gather_or_fill(const Expr& x, int axis, const Expr& indices, const std::vector<double>& fill,
                    int channel_axis);

}  // namespace halfpixel::graph
