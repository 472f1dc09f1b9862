// What an archive of arrays needs of the .npy format.
#pragma once

#include "io/codec.hpp"

namespace halfpixel::io {

/// All that comes before the elements.
std::string npy_header(DType dtype, const Shape& shape);

}  // namespace halfpixel::io
