// Two arrays that hold the same picture with its axes in another order.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "halfpixel/diff.hpp"

namespace halfpixel {

/// Two views that correspond element by element.
struct Arranged {
  View a;
  View b;
  /// How B was laid out. Its share is 1, or 0 if the shapes differ only in axes of length 1.
  Finding finding;
  /// Holds a side that no strides can express.
  std::shared_ptr<const Tensor> copy;
};

/// For different shapes: B in A's shape. Nothing if B cannot be A in another layout.
std::optional<Arranged> arrange_like(const View& a, const View& b, std::string_view layout);

/// For different shapes that `arrange_like` cannot reconcile.
Finding shape_mismatch(const View& a, const View& b, std::string_view layout);

/// For equal shapes: B is A transposed, reshaped, flipped or turned.
std::optional<Arranged> find_rearrangement(const View& a, const View& b, std::string_view layout);

}  // namespace halfpixel
