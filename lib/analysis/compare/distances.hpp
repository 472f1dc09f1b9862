#pragma once

#include <span>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel::compare {

using Distances = std::vector<std::vector<double>>;

/// The largest difference between each two tensors: NaN for different shapes, and infinite where a
/// NaN or an infinity is unmatched.
Distances largest_differences(std::span<const Tensor* const> tensors, int threads);

}  // namespace halfpixel::compare
