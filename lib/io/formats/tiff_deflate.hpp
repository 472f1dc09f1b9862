#pragma once

#include <optional>
#include <string>

#include "io/formats/inflater.hpp"
#include "io/formats/tiff_handle.hpp"

namespace halfpixel::io {

/// Unpacks a TIFF's Deflate strips or tiles. libtiff stops once it has enough bytes, before the
/// checksum, and so takes damaged ones.
class DeflatedBlocks {
 public:
  static bool serves(const Tiff& tiff);

  /// The blocks together may hold `spare_bytes` more than is read of them.
  DeflatedBlocks(Source& source, const Tiff& tiff, std::int64_t spare_bytes);

  void start(std::uint32_t index);
  /// The next rows, of `stride` bytes, in native byte order and without the predictor.
  void read(std::int64_t rows, std::int64_t stride, std::byte* to);
  /// Passes over the rest of the block, and checks it.
  void finish();

 private:
  std::string_view next_piece();
  void undo_float_predictor(std::byte* row, std::int64_t bytes);

  Source& source_;
  const Tiff& tiff_;
  std::int64_t spare_bytes_;
  int bits_;
  int predictor_;
  /// Those of one pixel in one block.
  std::int64_t channels_;
  Span packed_;
  std::string piece_;
  std::vector<std::uint8_t> planes_;
  std::optional<Inflater> inflater_;
};

}  // namespace halfpixel::io
