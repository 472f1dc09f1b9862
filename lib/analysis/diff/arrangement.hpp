// Two arrays that hold the same picture with its axes in another order.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "halfpixel/diff.hpp"

namespace halfpixel {

/// B, brought to A's shape.
struct Arranged {
  Tensor b;
  /// How B was laid out, as a sentence.
  std::string explanation;
  /// Empty if the shapes differ only in axes of length 1.
  std::string fix;
};

/// For different shapes. Nothing if B cannot be A in another layout.
std::optional<Arranged> arrange_like(const View& a, const View& b, std::string_view layout);

/// For different shapes that `arrange_like` cannot reconcile.
Finding shape_mismatch(const View& a, const View& b, std::string_view layout);

/// For equal shapes: B is A transposed, reshaped, flipped or turned.
std::optional<Finding> find_rearrangement(const View& a, const View& b, std::string_view layout);

}  // namespace halfpixel
