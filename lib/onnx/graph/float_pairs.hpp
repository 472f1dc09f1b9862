// float64 for a runtime that has none: each value is the sum of two float32, with about 47 bits.
// That settles a weight's rounding, but not a tie that only float64's own rounding breaks.
#pragma once

#include <deque>
#include <unordered_map>

#include "onnx/graph/two_parts.hpp"

namespace halfpixel::graph {

class FloatPairs {
 public:
  /// What stands for an operator on float64. Throws for a single number that such a tie
  /// could change, as a length. The expressions that it is given must outlive it.
  Expr replace(const Expr& x);

 private:
  struct Pair : TwoParts {
    /// How many roundings lie behind it. After only one, ties fall as they do in float64.
    int roundings = 0;
  };

  const Pair& pair_of(const Expr& x);
  Pair computed(const Node& node);
  Pair moved(const Node& node);
  /// The pair, for an operator whose result jumps.
  const Pair& decisive(const Expr& x);

  std::unordered_map<const Node*, Pair> pairs_;
  /// Expressions of its own, whose addresses `pairs_` holds.
  std::deque<Expr> kept_;
};

}  // namespace halfpixel::graph
