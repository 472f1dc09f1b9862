#include <algorithm>
#include <array>

#include "core/strided.hpp"
#include "io/formats/tiff_description.hpp"

namespace halfpixel::io {
namespace {

constexpr std::int64_t strip_bytes = 1 << 18;
/// Classic TIFF ends at 4 GiB, and compression can add a little.
constexpr std::int64_t largest_classic = 4'000'000'000;

int sample_format(DType dtype) {
  if (is_float(dtype)) return SAMPLEFORMAT_IEEEFP;
  return dtype == DType::uint8 || dtype == DType::uint16 ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_INT;
}

/// `image` is dense, and HW or HWC.
void write_page(Tiff& tiff, const View& image, const WriteOptions& options) {
  const auto height = static_cast<std::uint32_t>(image.shape[0]);
  const auto width = static_cast<std::uint32_t>(image.shape[1]);
  const int channels = static_cast<int>(channels_of(image.shape));
  const int bits = static_cast<int>(8 * size_of(image.dtype));
  const std::int64_t row_bytes = image.strides[0];
  const auto strip_rows =
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(strip_bytes / row_bytes, 1, height));
  const int colors = channels == 3 || channels == 4 ? 3 : 1;
  const int direct = colors == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;

  tiff.set(TIFFTAG_IMAGEWIDTH, width);
  tiff.set(TIFFTAG_IMAGELENGTH, height);
  tiff.set(TIFFTAG_SAMPLESPERPIXEL, channels);
  tiff.set(TIFFTAG_BITSPERSAMPLE, bits);
  tiff.set(TIFFTAG_SAMPLEFORMAT, sample_format(image.dtype));
  tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  tiff.set(TIFFTAG_ROWSPERSTRIP, strip_rows);
  tiff.set(TIFFTAG_PHOTOMETRIC, options.palette ? PHOTOMETRIC_PALETTE : direct);
  tiff.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  tiff.set(TIFFTAG_ZIPQUALITY, 3);
  if (!options.palette && !is_float(image.dtype) && bits <= 16)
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

  // libtiff may change the bytes that it is given.
  Tensor strip(DType::uint8, {strip_rows, row_bytes});
  for (std::uint32_t y = 0; y < height; y += strip_rows) {
    const tmsize_t bytes = std::min(strip_rows, height - y) * row_bytes;
    std::copy_n(static_cast<const std::byte*>(image.data) + (y * row_bytes), bytes, strip.data());
    tiff.check(TIFFWriteEncodedStrip(tiff, y / strip_rows, strip.data(), bytes) == bytes);
  }
  tiff.end_page();
}

void write_stack(Tiff& tiff, const Tensor& tensor, const WriteOptions& options) {
  const Scan& scan = *options.scan;
  const View stack = in_scan_order(tensor.view(), scan.axes);
  const bool is_named_ome = lower_case(options.path).ends_with(".ome.tif") ||
                            lower_case(options.path).ends_with(".ome.tiff");
  write_description(tiff, scan, stack, scan.stack.is_ome || is_named_ome);
  const Shape page(stack.shape.begin() + 3, stack.shape.end());
  const Shape outer{stack.shape[1], stack.shape[2], stack.shape[0]};
  const Shape strides{stack.strides[1], stack.strides[2], stack.strides[0]};
  for (std::int64_t plane = 0; plane < element_count(outer); ++plane) {
    write_page(tiff, {tensor.data() + strided_offset(plane, outer, strides), tensor.dtype(), page},
               options);
  }
}

}  // namespace

Encoded encode_tiff(const Tensor& image, const WriteOptions& options) {
  Tiff tiff(nullptr, image.byte_size() > largest_classic ? "w8" : "w");
  tiff.reserve(image.byte_size() / 32 * 33);
  write_metadata(tiff, options);
  options.scan ? write_stack(tiff, image, options) : write_page(tiff, image.view(), options);
  return {std::move(tiff).finish()};
}

}  // namespace halfpixel::io
