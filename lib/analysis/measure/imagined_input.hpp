#pragma once

#include <span>

#include "halfpixel/request.hpp"

namespace halfpixel::diagnosis {

/// The shape of a picture of some size: RGB, unless one of the requests takes its type only in
/// grey. An empty `layout` is HWC or HW.
Shape imagined_shape(Size size, DType dtype, const std::string& layout,
                     std::span<const Request> requests);

}  // namespace halfpixel::diagnosis
