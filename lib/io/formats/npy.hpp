// What an archive of arrays needs of the .npy format.
#pragma once

#include "io/codec.hpp"

namespace halfpixel::io {

/// For an array that starts `start` bytes into the source.
std::unique_ptr<Decoder> open_npy_at(Source& source, std::int64_t start,
                                     const DecodeOptions& options);

/// All that comes before the elements.
std::string npy_header(DType dtype, const Shape& shape);

}  // namespace halfpixel::io
