#pragma once

#include "io/formats/tiff_handle.hpp"

namespace halfpixel::io {

/// Decodes the directory that `tiff` is at. `known` is what the file as a whole says. With
/// `as_stored`, a palette's indices and grey whose zero is white are the file's own numbers.
std::unique_ptr<Decoder> open_tiff_page(Source& source, std::shared_ptr<const Tiff> tiff,
                                        const DecodeOptions& options, StoredHeader known = {},
                                        bool as_stored = false);

}  // namespace halfpixel::io
