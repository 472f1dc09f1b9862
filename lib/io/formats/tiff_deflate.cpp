#include "io/formats/tiff_deflate.hpp"

#include <algorithm>
#include <array>

#include "io/bytes.hpp"

namespace halfpixel::io {
namespace {

constexpr const char* damaged_tiff = "the TIFF is truncated or damaged: ";

/// Each sample is stored as its difference from that of the pixel before.
template <class Sample>
void add_up_row(std::byte* row, std::int64_t bytes, std::int64_t channels) {
  auto* const samples = reinterpret_cast<Sample*>(row);
  const std::int64_t count = bytes / std::int64_t{sizeof(Sample)};
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    Sample sum = 0;
    for (std::int64_t k = channel; k < count; k += channels) samples[k] = sum += samples[k];
  }
}

}  // namespace

bool DeflatedBlocks::serves(const Tiff& tiff) {
  const int compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  return compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE;
}

DeflatedBlocks::DeflatedBlocks(Source& source, const Tiff& tiff, std::int64_t spare_bytes)
    : source_(source),
      tiff_(tiff),
      spare_bytes_(spare_bytes),
      bits_(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
      predictor_(tiff.field<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE)),
      channels_(tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE
                    ? 1
                    : tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)) {
  const bool has_floats = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, 0) == SAMPLEFORMAT_IEEEFP;
  if (predictor_ != PREDICTOR_NONE && (predictor_ != PREDICTOR_HORIZONTAL || bits_ % 8 != 0) &&
      (predictor_ != PREDICTOR_FLOATINGPOINT || !has_floats)) {
    fail("a TIFF with predictor ", predictor_, " for such samples is not supported");
  }
}

void DeflatedBlocks::start(std::uint32_t index) {
  const auto within = [&](std::uint64_t bytes) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(bytes, source_.length()));
  };
  const std::int64_t offset = within(TIFFGetStrileOffset(tiff_, index));
  packed_ = {offset, offset + within(TIFFGetStrileByteCount(tiff_, index))};
  inflater_.emplace(Inflater::Wrapper::zlib, [this] { return next_piece(); }, damaged_tiff);
}

std::string_view DeflatedBlocks::next_piece() {
  piece_.resize(std::min<std::int64_t>(packed_.size(), 1 << 18));
  piece_.resize(source_.read_at(packed_.begin, piece_.data(), std::ssize(piece_)));
  packed_.begin += std::ssize(piece_);
  if (tiff_.field<std::uint16_t>(TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) == FILLORDER_LSB2MSB)
    TIFFReverseBits(reinterpret_cast<std::uint8_t*>(piece_.data()), std::ssize(piece_));
  return piece_;
}

/// A row has the highest byte of every sample, then the next, and so on, all as differences.
void DeflatedBlocks::undo_float_predictor(std::byte* row, std::int64_t bytes) {
  add_up_row<std::uint8_t>(row, bytes, channels_);
  auto* const to = reinterpret_cast<std::uint8_t*>(row);
  planes_.assign(to, to + bytes);
  const std::int64_t size = bits_ / 8;
  const std::int64_t count = bytes / size;
  for (std::int64_t plane = 0; plane < size; ++plane) {
    const std::uint8_t* const from = planes_.data() + (plane * count);
    const std::int64_t place = std::endian::native == std::endian::big ? plane : size - 1 - plane;
    for (std::int64_t k = 0; k < count; ++k) to[(k * size) + place] = from[k];
  }
}

void DeflatedBlocks::read(std::int64_t rows, std::int64_t stride, std::byte* to) {
  const std::int64_t bytes = rows * stride;
  if (inflater_->read(to, bytes) < bytes) fail(damaged_tiff, "not enough image data");
  if (bits_ % 16 == 0 && predictor_ != PREDICTOR_FLOATINGPOINT) {
    const DType word = bits_ == 16 ? DType::int16 : (bits_ == 32 ? DType::int32 : DType::int64);
    convert_byte_order(to, bytes, word, tiff_.byte_order());
  }
  if (predictor_ == PREDICTOR_NONE) return;
  constexpr std::array by_size{add_up_row<std::uint8_t>, add_up_row<std::uint16_t>,
                               add_up_row<std::uint32_t>, add_up_row<std::uint64_t>};
  const auto add_up = by_size.at(std::countr_zero(static_cast<unsigned>(bits_ / 8)));
  for (std::byte* row = to; row < to + bytes; row += stride) {
    if (predictor_ == PREDICTOR_HORIZONTAL) {
      add_up(row, stride, channels_);
    } else {
      undo_float_predictor(row, stride);
    }
  }
}

void DeflatedBlocks::finish() {
  std::array<std::byte, 1 << 14> spare;
  while (const std::int64_t count = inflater_->read(spare.data(), std::ssize(spare))) {
    spare_bytes_ -= count;
    if (spare_bytes_ < 0) fail(damaged_tiff, "far too much image data");
  }
}

}  // namespace halfpixel::io
