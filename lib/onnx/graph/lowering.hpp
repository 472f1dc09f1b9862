// Rewrites what a target lacks, or would round differently.
#pragma once

#include <string_view>

#include "onnx/graph/float_pairs.hpp"
#include "onnx/graph/target.hpp"

namespace halfpixel::graph {

class Lowering {
 public:
  explicit Lowering(const Target& target) : target_(target) {}

  /// What computes `x` from the same operands, unless it can stay. Throws if nothing does.
  /// The expressions that it is given must outlive it.
  std::optional<Expr> operator()(const Expr& x);

 private:
  const Target& target_;
  FloatPairs pairs_;
};

/// A float64 sine from sums and products, to a few units in the last place.
Expr sine_series(const Expr& x);

/// For what a target without float64 cannot follow at any size.
[[noreturn]] void refuse_float64_ties(std::string_view what);

}  // namespace halfpixel::graph
