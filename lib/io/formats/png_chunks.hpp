// The chunks that a PNG file is made of.
#pragma once

#include <string>
#include <string_view>

#include "io/source.hpp"

namespace halfpixel::io {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// The place of a chunk that is known to be whole.
struct PngChunk {
  /// The length, the name and the checksum.
  static constexpr std::int64_t overhead = 12;

  /// Throws if the file ends within it.
  PngChunk(Source& source, std::int64_t offset);

  [[nodiscard]] std::int64_t end() const { return start + size + overhead; }
  /// The name and then the data, unchecked. Valid as `Source::from` is.
  [[nodiscard]] std::string_view read(Source& source) const;

  std::int64_t start;
  std::int64_t size;
  std::string name;
};

/// Reads a chunk's data a piece at a time, and then refuses a wrong checksum.
class PngChunkReader {
 public:
  PngChunkReader(Source& source, PngChunk chunk);

  [[nodiscard]] const PngChunk& chunk() const { return chunk_; }
  /// Empty at the end. Valid as `Source::from` is.
  std::string_view next();
  std::string rest();

 private:
  Source* source_;
  PngChunk chunk_;
  std::int64_t given_ = 0;
  std::uint32_t crc_;
};

void append_png_number(std::string& bytes, std::uint32_t value, int size = 4);
void append_png_chunk(std::string& file, std::string_view name, std::string_view data);
/// As many chunks as the packed pixels need.
void append_png_pixels(std::string& file, std::string_view packed);

}  // namespace halfpixel::io
