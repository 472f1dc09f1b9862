// Holds ways to run a node against its reference, at one size. The cost is that of the axes'
// tables, whatever the number of elements.
#pragma once

#include "analysis/measure/sweep.hpp"
#include "halfpixel/audit.hpp"
#include "onnx/audit/runtimes.hpp"

namespace halfpixel::onnx::auditing {

/// What a repair promises on floats from 0 to 1.
inline constexpr double repaired_error = 1e-4;

struct Outcome {
  /// Its cause is set only for a refusal and a wrong shape.
  Audit::Finding finding;
  /// The most that the weights alone could cost, on data from 0 to 1.
  double weights_error = 0;
  /// If there is a result of the right shape.
  std::optional<Recipe> recipe;

  [[nodiscard]] bool is_right() const { return finding.verdict <= Audit::Verdict::rounding; }
};

/// A recipe for a node's input, free of the limit on bytes: it is never run whole.
Recipe recipe_for(const Request& request, const Resizing& node);

/// Whether two recipes have the same shapes and weights, as far as float32 can tell.
bool have_same_weights(const diagnosis::Yardstick& first, const Recipe& second);

class Judge {
 public:
  /// The reference is the original call, else ONNX Runtime, else the specification. Throws Error if
  /// they all refuse the node.
  explicit Judge(Resizing node);

  [[nodiscard]] const Resizing& node() const { return node_; }
  [[nodiscard]] const diagnosis::Yardstick& reference() const { return reference_; }

  /// `variant` has the same input as the node.
  [[nodiscard]] Outcome on(const Runtime& runtime, const Resizing& variant) const;
  [[nodiscard]] Outcome of(const Request& request) const;

 private:
  void compare(Outcome& outcome, const Recipe& recipe) const;

  Resizing node_;
  diagnosis::Yardstick reference_;
};

}  // namespace halfpixel::onnx::auditing
