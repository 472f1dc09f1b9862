#pragma once

#include <cstdint>

#include "core/element.hpp"

namespace halfpixel::diagnosis {

/// A number from 0 to just below 1 that depends only on its arguments.
double random_share(std::uint64_t seed, std::int64_t index);

/// What test inputs of a type span: 0 to 1 for floats, and at most 2^20 each way for integers.
ValueRange test_range(DType dtype);

/// `share_at` places each element in the type's test range, from 0 to just below 1.
template <class ShareAt>
Tensor filled(DType dtype, const Shape& shape, ShareAt share_at) {
  const auto [lowest, highest] = diagnosis::test_range(dtype);
  const double span = highest - lowest + (is_float(dtype) ? 0 : 1);
  Tensor tensor(dtype, shape);
  for (std::int64_t at = 0; at < tensor.size(); ++at) {
    store_element(tensor.data(), {dtype, Rounding::floor}, at, lowest + (span * share_at(at)));
  }
  return tensor;
}

/// Uniform noise over the type's test range.
Tensor noise(DType dtype, const Shape& shape, std::uint64_t seed);

}  // namespace halfpixel::diagnosis
