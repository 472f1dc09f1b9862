// What the parts of the PNG codec need of each other.
#pragma once

#include <vector>

#include "io/codec.hpp"
#include "io/formats/png_chunks.hpp"

namespace halfpixel::io {

/// One image of a PNG file. An animation's still image counts as its first, as in Pillow.
struct PngFrame {
  /// Its fcTL chunk, which a still image that is no part of the animation lacks.
  std::optional<PngChunk> control;
  /// The offset of its first IDAT or fdAT chunk.
  std::int64_t pixels = 0;
};

/// The last of `frames`, drawn over those before it. `header` is that of the first.
std::unique_ptr<Decoder> open_png_animation(Source& source, const StoredHeader& header,
                                            std::vector<PngFrame> frames, bool as_pillow);

Encoded write_png(const Tensor& image, const WriteOptions& options);

}  // namespace halfpixel::io
