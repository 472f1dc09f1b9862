#include <algorithm>
#include <array>

#include "io/codec.hpp"
#include "io/formats/tiff_handle.hpp"

namespace halfpixel::io {
namespace {

constexpr std::int64_t strip_bytes = 1 << 18;
/// Classic TIFF ends at 4 GiB, and compression can add a little.
constexpr std::int64_t largest_classic = 4'000'000'000;

int sample_format(DType dtype) {
  if (is_float(dtype)) return SAMPLEFORMAT_IEEEFP;
  return dtype == DType::uint8 || dtype == DType::uint16 ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_INT;
}

}  // namespace

Encoded encode_tiff(const Tensor& image, const WriteOptions& options) {
  const auto height = static_cast<std::uint32_t>(image.shape()[0]);
  const auto width = static_cast<std::uint32_t>(image.shape()[1]);
  const int channels = static_cast<int>(channels_of(image.shape()));
  const int bits = static_cast<int>(8 * size_of(image.dtype()));
  const std::int64_t row_bytes = image.byte_size() / height;
  const auto strip_rows =
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(strip_bytes / row_bytes, 1, height));
  const int colors = channels == 3 || channels == 4 ? 3 : 1;
  const int direct = colors == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;

  Tiff tiff(nullptr, image.byte_size() > largest_classic ? "w8" : "w");
  tiff.set(TIFFTAG_IMAGEWIDTH, width);
  tiff.set(TIFFTAG_IMAGELENGTH, height);
  tiff.set(TIFFTAG_SAMPLESPERPIXEL, channels);
  tiff.set(TIFFTAG_BITSPERSAMPLE, bits);
  tiff.set(TIFFTAG_SAMPLEFORMAT, sample_format(image.dtype()));
  tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  tiff.set(TIFFTAG_ROWSPERSTRIP, strip_rows);
  tiff.set(TIFFTAG_PHOTOMETRIC, options.palette ? PHOTOMETRIC_PALETTE : direct);
  tiff.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  tiff.set(TIFFTAG_ZIPQUALITY, 3);
  if (!options.palette && !is_float(image.dtype()) && bits <= 16)
    tiff.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  if (channels > colors) {
    const bool alpha = channels == colors + 1 && options.samples == Samples::levels;
    const std::vector<std::uint16_t> kinds(
        channels - colors, alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
    tiff.set(TIFFTAG_EXTRASAMPLES, channels - colors, kinds.data());
  }
  if (options.palette) {
    std::array<std::array<std::uint16_t, 256>, 3> tables{};
    for (std::size_t k = 0; k < options.palette->colors.size(); ++k) {
      for (int channel = 0; channel < 3; ++channel)
        tables[channel][k] = options.palette->colors[k][channel] * 257;
    }
    tiff.set(TIFFTAG_COLORMAP, tables[0].data(), tables[1].data(), tables[2].data());
  }
  write_metadata(tiff, options);

  // libtiff may change the bytes that it is given.
  Tensor strip(DType::uint8, {strip_rows, row_bytes});
  for (std::uint32_t y = 0; y < height; y += strip_rows) {
    const tmsize_t bytes = std::min(strip_rows, height - y) * row_bytes;
    std::copy_n(image.data() + (y * row_bytes), bytes, strip.data());
    tiff.check(TIFFWriteEncodedStrip(tiff, y / strip_rows, strip.data(), bytes) == bytes);
  }
  return {std::move(tiff).finish()};
}

}  // namespace halfpixel::io
