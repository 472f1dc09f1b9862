#pragma once

#include <span>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel::compare {

/// The largest difference between two tensors.
struct Gap {
  /// NaN for different shapes, and infinite where a NaN or an infinity is unmatched.
  double size = 0;
  /// The flat index at which it first lies, and the two values there.
  std::int64_t at = 0;
  double a = 0;
  double b = 0;

  [[nodiscard]] Gap reversed() const { return {size, at, b, a}; }
};

/// Entry [i][j] is between tensors i and j, for each i from `first` on and each j below i.
std::vector<std::vector<Gap>> gaps_among(std::span<const Tensor* const> tensors, std::size_t first,
                                         int threads);

}  // namespace halfpixel::compare
