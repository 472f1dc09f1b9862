#pragma once

#include "io/codecs.hpp"

namespace halfpixel::io {

/// The pixels of a GIF's first frame (RGBA), a TGA or an HDR file (float32). Unlike stb_image
/// itself, this refuses a truncated file.
Tensor decode_with_stb(Format format, std::string_view file, const ReadOptions& options);

}  // namespace halfpixel::io
