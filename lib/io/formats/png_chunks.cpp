#include "io/formats/png_chunks.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/formats/inflater.hpp"

namespace halfpixel::io {

PngChunk::PngChunk(Source& source, std::int64_t offset) : start(offset) {
  Cursor at(source.exactly(offset, 8), std::endian::big);
  size = at.number(4);
  name = at.take(4);
  if (end() > source.length()) fail_truncated();
}

std::string_view PngChunk::read(Source& source) const {
  return source.exactly(start + 4, size + 4);
}

PngChunkReader::PngChunkReader(Source& source, PngChunk chunk)
    : source_(&source), chunk_(std::move(chunk)), crc_(crc_of(chunk_.name)) {}

std::string_view PngChunkReader::next() {
  const std::int64_t offset = chunk_.start + 8 + given_;
  if (given_ == chunk_.size) {
    if (Cursor(source_->exactly(offset, 4), std::endian::big).number(4) != crc_)
      fail("damaged PNG: CRC error in the chunk at byte ", chunk_.start);
    return {};
  }
  // A piece stays in the cache between its checksum and its use.
  constexpr std::int64_t most = 1 << 18;
  const std::string_view piece =
      source_->from(offset).substr(0, std::min(chunk_.size - given_, most));
  if (piece.empty()) fail_truncated();
  given_ += std::ssize(piece);
  crc_ = crc_of(piece, crc_);
  return piece;
}

std::string PngChunkReader::rest() {
  std::string data;
  for (std::string_view piece; !(piece = next()).empty();) data += piece;
  return data;
}

void append_png_number(std::string& bytes, std::uint32_t value, int size) {
  for (int k = size - 1; k >= 0; --k) bytes += static_cast<char>(value >> (8 * k));
}

void append_png_chunk(std::string& file, std::string_view name, std::string_view data) {
  append_png_number(file, data.size());
  file += name;
  file += data;
  append_png_number(file, crc_of(data, crc_of(name)));
}

void append_png_pixels(std::string& file, std::string_view packed) {
  constexpr std::size_t most = 1 << 20;
  for (std::size_t first = 0; first < packed.size(); first += most)
    append_png_chunk(file, "IDAT", packed.substr(first, most));
}

}  // namespace halfpixel::io
