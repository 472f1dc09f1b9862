#pragma once

#include <cstdint>

#include "core/element.hpp"

namespace halfpixel::diagnosis {

/// A number from 0 to just below 1 that depends only on its arguments.
double random_share(std::uint64_t seed, std::int64_t index);

/// What test inputs of a type span: 0 to 1 for floats, and at most 2^20 each way for integers.
ValueRange test_range(DType dtype);

/// Uniform noise over the type's test range.
Tensor noise(DType dtype, const Shape& shape, std::uint64_t seed);

}  // namespace halfpixel::diagnosis
