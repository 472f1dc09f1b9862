#pragma once

#include <vector>

#include "io/formats/inflater.hpp"
#include "io/formats/png_chunks.hpp"

namespace halfpixel::io {

/// The rows of a PNG that is not interlaced, in half of libpng's time.
class PngRows {
 public:
  /// `pixels` is the offset of the first IDAT chunk, and `bits` are those of one sample.
  PngRows(Source& source, std::int64_t pixels, std::int64_t width, int channels, int bits);

  /// Gives each sample a byte, or two in the machine's order.
  void read(std::int64_t count, std::byte* to);
  /// Checks what follows the last row, as far as the closing chunk if the file has one.
  void finish(bool has_end);

 private:
  std::string_view more_pixels();
  bool to_next_chunk();

  Source& source_;
  PngChunkReader reader_;
  Inflater inflater_;
  std::int64_t samples_;
  int bits_;
  int pixel_bytes_;
  /// As it is stored, but unfiltered.
  std::vector<std::uint8_t> last_row_;
  Tensor band_;
};

}  // namespace halfpixel::io
