#include "io/formats/png_rows.hpp"

#include <algorithm>
#include <cstring>

#include "io/bytes.hpp"
#include "io/formats/png_filters.hpp"

namespace halfpixel::io {

PngRows::PngRows(Source& source, std::int64_t pixels, std::int64_t width, int channels, int bits)
    : source_(source),
      reader_(source, PngChunk(source, pixels)),
      inflater_(
          Inflater::Wrapper::zlib, [this] { return more_pixels(); }, "damaged PNG: "),
      samples_(width * channels),
      bits_(bits),
      pixel_bytes_(std::max(channels * bits / 8, 1)),
      last_row_((samples_ * bits + 7) / 8) {}

/// A file may lack its closing chunk.
bool PngRows::to_next_chunk() {
  const std::int64_t next = reader_.chunk().end();
  if (reader_.chunk().name == "IEND" || source_.length() - next < PngChunk::overhead) return false;
  reader_ = {source_, PngChunk(source_, next)};
  return true;
}

std::string_view PngRows::more_pixels() {
  while (reader_.chunk().name == "IDAT") {
    if (const std::string_view piece = reader_.next(); !piece.empty()) return piece;
    if (!to_next_chunk()) break;
  }
  return {};
}

void PngRows::read(std::int64_t count, std::byte* to) {
  constexpr std::int64_t band_bytes = 1 << 19;
  const std::size_t size = last_row_.size();
  // Each row starts with its filter.
  const auto stride = static_cast<std::int64_t>(size) + 1;
  const std::int64_t band_rows = std::min((band_bytes / stride) + 1, count);
  if (band_.size() < band_rows * stride) band_ = Tensor(DType::uint8, {band_rows, stride});
  auto* out = reinterpret_cast<std::uint8_t*>(to);
  for (; count > 0; count -= band_rows) {
    const std::int64_t rows = std::min(band_rows, count);
    if (inflater_.read(band_.data(), rows * stride) < rows * stride)
      fail("damaged PNG: not enough image data");
    const std::uint8_t* above = last_row_.data();
    for (std::int64_t y = 0; y < rows; ++y, out += bits_ == 16 ? 2 * samples_ : samples_) {
      std::uint8_t* const stored = band_.data<std::uint8_t>() + (y * stride) + 1;
      const auto filter = static_cast<PngFilter>(stored[-1]);
      if (filter > PngFilter::paeth) fail("damaged PNG: a row has an unknown filter");
      std::uint8_t* const plain = bits_ == 8 ? out : stored;
      undo_filter(filter, {{stored, size}, above, pixel_bytes_}, plain);
      above = plain;
      if (bits_ == 16) {
        std::memcpy(out, plain, size);
        convert_byte_order(reinterpret_cast<std::byte*>(out), 2 * samples_, DType::uint16,
                           std::endian::big);
      } else if (bits_ < 8) {
        for (std::int64_t x = 0; x < samples_; ++x) out[x] = packed_sample(plain, x, bits_);
      }
    }
    std::memcpy(last_row_.data(), above, size);
  }
}

void PngRows::finish(bool has_end) {
  // Spare rows are ignored, as in libpng. The checksum follows them.
  while (inflater_.read(band_.data(), band_.size()) > 0) {
  }
  for (bool has_chunk = has_end || reader_.chunk().name == "IDAT"; has_chunk;)
    has_chunk = !reader_.next().empty() || (has_end && to_next_chunk());
}

}  // namespace halfpixel::io
