#pragma once

#include "core/text.hpp"
#include "halfpixel/tensor.hpp"

namespace halfpixel {

/// Refuses a caller's view of another type or shape. `role` is "input" or "output".
inline void check_view(std::string_view role, const View& view, DType dtype, const Shape& shape) {
  if (view.dtype != dtype || view.shape != shape) {
    fail("the ", role, " must be ", dtype, " ", shape, ", not ", view.dtype, " ", view.shape);
  }
  if (view.data == nullptr || view.strides.size() != shape.size()) {
    fail("the ", role, " needs data, and one stride for each axis");
  }
}

}  // namespace halfpixel
