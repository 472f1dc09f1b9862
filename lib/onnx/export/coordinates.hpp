#pragma once

#include "halfpixel/mapping.hpp"
#include "onnx/graph/symbolic.hpp"
#include "pipeline/formulas/sides.hpp"

namespace halfpixel::graph {

/// Where each point of the picture so far lies in the input. As in `Mapping`, coordinates run from
/// the first pixel's outer edge.
struct Coordinates {
  struct Line {
    Float scale = 1;
    Float offset = 0;

    /// Follows a step, after which coordinate c lies where `c * factor + shift` did.
    void move(const Float& factor, const Float& shift);
  };

  void swap_axes();
  /// Follows the steps of a recipe.
  void move(const Mapping& mapping);
  /// float32 (2, 2, 3): the affine matrices from the input to a picture of `size`, and back.
  [[nodiscard]] Expr matrices(const formula::Sides<Int>& size) const;

  /// Along the picture's own axes.
  Line x;
  Line y;
  /// Its x runs along the input's y.
  bool is_swapped = false;
};

}  // namespace halfpixel::graph
