#include "io/formats/tiff_page.hpp"

#include <algorithm>
#include <cmath>

#include "core/element.hpp"
#include "io/bytes.hpp"
#include "io/formats/tiff_deflate.hpp"

namespace halfpixel::io {
namespace {

using Short = std::uint16_t;
using Long = std::uint32_t;

struct Layout {
  explicit Layout(const Tiff& tiff)
      : width(tiff.field<Long>(TIFFTAG_IMAGEWIDTH, 0)),
        height(tiff.field<Long>(TIFFTAG_IMAGELENGTH, 0)),
        channels(tiff.field<Short>(TIFFTAG_SAMPLESPERPIXEL, 1)),
        bits(tiff.field<Short>(TIFFTAG_BITSPERSAMPLE, 1)),
        photometric(tiff.field<Short>(TIFFTAG_PHOTOMETRIC,
                                      channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB)),
        planar(tiff.field<Short>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE) {}

  std::int64_t width;
  std::int64_t height;
  std::int64_t channels;
  int bits;
  int photometric;
  bool planar;
};

DType dtype_of(const Tiff& tiff, int bits) {
  const int format = tiff.field<Short>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
    if (bits >= 1 && bits <= 16) return bits <= 8 ? DType::uint8 : DType::uint16;
    if (bits == 32) return DType::int64;
  }
  using enum DType;
  for (const DType dtype : {int8, int16, int32, int64, float16, float32, float64}) {
    const int own_format = is_float(dtype) ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT;
    if (format == own_format && bits == 8 * size_of(dtype)) return dtype;
  }
  fail("a TIFF with ", bits, "-bit samples of format ", format, " is not supported");
}

/// Gives each of the `count` samples in each row an element of its own.
void unpack(const Tensor& packed, int bits, unsigned shift, std::int64_t count, std::byte* block) {
  for (std::int64_t y = 0; y < packed.shape()[0]; ++y) {
    const std::byte* const row = packed.data() + (y * packed.shape()[1]);
    for (std::int64_t x = 0, to = y * count; x < count; ++x, ++to) {
      if (bits < 8) {
        reinterpret_cast<std::uint8_t*>(block)[to] = packed_sample(row, x, bits);
      } else if (bits < 16) {
        reinterpret_cast<Short*>(block)[to] = packed_sample(row, x, bits) << shift;
      } else {
        reinterpret_cast<std::int64_t*>(block)[to] = load_as<Long>(row, x);
      }
    }
  }
}

/// Some writers fill the last strip up. libtiff then reports success, though libdeflate has stopped
/// short of the rows asked for. zlib does not.
void allow_spare_rows(const Tiff& tiff) {
  TIFFSetField(tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
}

Palette palette_of(const Tiff& tiff, int bits) {
  std::array<Short*, 3> tables{};
  tiff.check(TIFFGetField(tiff, TIFFTAG_COLORMAP, tables.data(), &tables[1], &tables[2]) != 0);
  Palette palette{std::vector<Rgba>(1U << bits, {0, 0, 0, 255})};
  // Some writers store bytes where 16 bits belong. libtiff's own reader tells them apart so too.
  const bool holds_bytes = std::ranges::all_of(tables, [&](const Short* table) {
    return *std::max_element(table, table + palette.colors.size()) < 256;
  });
  for (std::size_t k = 0; k < palette.colors.size(); ++k) {
    for (int channel = 0; channel < 3; ++channel)
      palette.colors[k][channel] = tables[channel][k] >> (holds_bytes ? 0U : 8U);
  }
  return palette;
}

void check_photometric(const Tiff& tiff, const Layout& layout, DType dtype) {
  const auto require = [](bool holds, std::string_view kind) {
    if (!holds) fail("a TIFF of ", kind, " is not supported");
  };
  switch (layout.photometric) {
    case PHOTOMETRIC_MINISWHITE:
      require(dtype == DType::uint8 || dtype == DType::uint16, concat("white-is-zero ", dtype));
      break;
    case PHOTOMETRIC_MINISBLACK: break;
    case PHOTOMETRIC_RGB: require(layout.channels >= 3, "RGB with under three channels"); break;
    case PHOTOMETRIC_PALETTE:
      require(layout.channels <= 2 && dtype == DType::uint8,
              "a palette with several more channels or over 256 colours");
      break;
    case PHOTOMETRIC_SEPARATED:
      require(layout.channels == 4 &&
                  tiff.field<Short>(TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK &&
                  (dtype == DType::uint8 || (dtype == DType::uint16 && layout.bits == 16)),
              "inks other than plain CMYK");
      break;
    case PHOTOMETRIC_YCBCR:
      require(layout.channels == 3 && dtype == DType::uint8, "YCbCr other than three bytes");
      break;
    default:
      require(false,
              concat("Lab, raw sensor data or the like (photometric ", layout.photometric, ")"));
  }
}

/// What the channel after the first `colors` is: EXTRASAMPLE_UNSPECIFIED, or a kind of alpha.
int first_extra(const Tiff& tiff, const Layout& layout, int colors) {
  // OpenCV writes RGBA without the tag.
  if (colors == 3 && layout.channels == 4 && TIFFIsBigTIFF(tiff) == 0 &&
      tiff.stored_count(TIFFTAG_EXTRASAMPLES) == 0) {
    return EXTRASAMPLE_UNASSALPHA;
  }
  Short count = 0;
  Short* kinds = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count >= 1 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

/// Reads strips and tiles alike, as blocks of one plane or of all channels.
class TiffDecoder final : public Decoder {
 public:
  TiffDecoder(Source& source, std::shared_ptr<const Tiff> tiff, const DecodeOptions& options,
              StoredHeader known, bool as_stored)
      : source_(source),
        file_(std::move(tiff)),
        tiff_(*file_),
        layout_(tiff_),
        tiled_(TIFFIsTiled(tiff_) != 0) {
    header_ = std::move(known);
    if (as_stored && layout_.channels == 1) layout_.photometric = PHOTOMETRIC_MINISBLACK;
    const DType dtype = dtype_of(tiff_, layout_.bits);
    check_photometric(tiff_, layout_, dtype);
    read_metadata(tiff_, header_);
    // Without a unit, ImageJ's resolution is the pixel size.
    if (header_.scan && header_.resolution && !header_.resolution->per_inch)
      header_.resolution.reset();
    // The tag has more digits than a float32.
    if (header_.nodata && dtype == DType::float32 && std::abs(*header_.nodata) < 3.402824e38) {
      const auto [lowest, highest] = range_of(dtype);
      header_.nodata = static_cast<float>(std::clamp(*header_.nodata, lowest, highest));
    }
    describe_samples();
    const bool drops_band = header_.palette && layout_.channels == 2 &&
                            first_extra(tiff_, layout_, 1) == EXTRASAMPLE_UNSPECIFIED;
    if (drops_band) header_.left_behind.emplace_back("the channel beside the palette's");
    declare(dtype, layout_.height, layout_.width, drops_band ? 1 : layout_.channels, options);
    if (layout_.bits > 8 && layout_.bits < 16) {
      if (options.stretches_samples) {
        header_.maxval = (1U << layout_.bits) - 1;
      } else if (options.shifts_samples) {
        shift_ = 16 - layout_.bits;
      }
    }

    block_width_ = tiled_ ? tiff_.field<Long>(TIFFTAG_TILEWIDTH, 0) : layout_.width;
    block_rows_ =
        tiled_ ? tiff_.field<Long>(TIFFTAG_TILELENGTH, 0)
               : std::min<std::int64_t>(tiff_.field<Long>(TIFFTAG_ROWSPERSTRIP, ~0U), rows());
    tiff_.check(block_width_ > 0 && block_rows_ > 0);
    check_limit("a tile", dtype, block_shape(), options.max_bytes);
    // A whole strip is decoded sooner, but some writers make one of the whole image.
    constexpr std::int64_t largest_strip = 16 << 20;
    by_rows_ = !tiled_ && !is_ycbcr() && block_rows_ * row_bytes() > largest_strip &&
               (block_shape()[2] == layout_.channels || is_stored_plainly());
    strip_rows_ = block_rows_;
    if (by_rows_) block_rows_ = 1;
    if (DeflatedBlocks::serves(tiff_)) {
      // A last strip may be filled up, and YCbCr's blocks are only checked.
      const std::int64_t blocks = tiled_ ? TIFFNumberOfTiles(tiff_) : TIFFNumberOfStrips(tiff_);
      const double all = static_cast<double>(blocks) *
                         static_cast<double>(tiled_ ? TIFFTileSize(tiff_) : TIFFStripSize(tiff_));
      deflated_.emplace(source_, tiff_,
                        static_cast<std::int64_t>(std::min(all, 0x1p60)) + largest_strip);
    }
  }

 private:
  void describe_samples() {
    if (layout_.photometric == PHOTOMETRIC_PALETTE) {
      header_.samples = Samples::indices;
      header_.palette = palette_of(tiff_, layout_.bits);
      if (layout_.channels == 2 && layout_.bits != 8)
        fail("a TIFF of a palette with alpha of under 8 bits is not supported");
      return;
    }
    if (layout_.bits < 8) header_.maxval = (1U << layout_.bits) - 1;
    header_.bilevel = layout_.bits == 1 && layout_.channels == 1;
    const int colors = layout_.photometric == PHOTOMETRIC_RGB || is_ycbcr() ? 3 : 1;
    if (layout_.photometric == PHOTOMETRIC_SEPARATED) {
      header_.samples = Samples::inks;
    } else if (layout_.channels > colors) {
      const int kind = first_extra(tiff_, layout_, colors);
      header_.image_channels = colors + (kind == EXTRASAMPLE_UNSPECIFIED ? 0 : 1);
      header_.premultiplied = kind == EXTRASAMPLE_ASSOCALPHA;
      if (layout_.channels > header_.image_channels) header_.samples = Samples::bands;
    }
  }

  [[nodiscard]] bool is_ycbcr() const { return layout_.photometric == PHOTOMETRIC_YCBCR; }

  [[nodiscard]] Shape block_shape() const {
    if (is_ycbcr()) return {block_rows_, block_width_, 4};
    return {block_rows_, block_width_, layout_.planar ? 1 : layout_.channels};
  }

  /// A sparse file leaves blocks out. libtiff also makes zeros of a table that is too short.
  bool is_missing(Long index) {
    if (TIFFGetStrileOffset(tiff_, index) != 0 && TIFFGetStrileByteCount(tiff_, index) != 0)
      return false;
    if (listed_ == 0)
      listed_ = tiff_.stored_count(tiled_ ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS);
    tiff_.check(index < listed_);
    return true;
  }

  /// libtiff knows how to undo YCbCr's subsampling and coefficients.
  void read_as_rgba(std::int64_t x, std::int64_t y, const Shape& part, std::byte* to) {
    TIFFRGBAImage state{};
    std::array<char, 1024> reason{};
    if (TIFFRGBAImageBegin(&state, tiff_, 1, reason.data()) == 0)
      fail("cannot decode the TIFF: ", reason.data());
    // Asking for the file's own orientation leaves the rows as they are stored.
    state.req_orientation = state.orientation;
    state.col_offset = static_cast<int>(x);
    state.row_offset = static_cast<int>(y);
    const int succeeded = TIFFRGBAImageGet(&state, reinterpret_cast<Long*>(to), part[1], part[0]);
    TIFFRGBAImageEnd(&state);
    tiff_.check(succeeded != 0);
    convert_byte_order(to, 4 * part[0] * part[1], DType::int32, std::endian::little);
  }

  [[nodiscard]] bool is_stored_plainly() const {
    return tiff_.field<Short>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE &&
           tiff_.field<Short>(TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) == FILLORDER_MSB2LSB &&
           layout_.bits == 8 * size_of(header_.dtype);
  }

  /// libtiff would hold the whole strip.
  void read_plain_row(Long strip, std::int64_t row, std::int64_t bytes, std::byte* to) {
    const auto start = static_cast<std::int64_t>(
        std::min<std::uint64_t>(TIFFGetStrileOffset(tiff_, strip), source_.length()));
    tiff_.check(std::cmp_less_equal((row + 1) * bytes, TIFFGetStrileByteCount(tiff_, strip)) &&
                source_.read_at(start + (row * bytes), to, bytes) == bytes);
    convert_byte_order(to, bytes, header_.dtype, tiff_.byte_order());
  }

  void read_block(Long index, std::int64_t y, std::int64_t count, std::byte* to) {
    const Shape shape = block_shape();
    const std::int64_t stride = (shape[1] * shape[2] * layout_.bits + 7) / 8;
    const std::int64_t bytes = stride * count;
    const bool is_packed = layout_.bits != 8 * size_of(header_.dtype);
    Tensor packed(DType::uint8, {is_packed ? count : 0, stride});
    std::byte* const stored = is_packed ? packed.data() : to;
    if (deflated_) {
      if (!by_rows_ || y % strip_rows_ == 0) deflated_->start(index);
      deflated_->read(count, stride, stored);
      if (!by_rows_ || (y + 1) % strip_rows_ == 0 || y + 1 == rows()) deflated_->finish();
    } else if (by_rows_ && is_stored_plainly()) {
      read_plain_row(index, y % strip_rows_, stride, stored);
    } else if (by_rows_) {
      tiff_.check(TIFFReadScanline(tiff_, stored, y, 0) == 1);
    } else {
      tiff_.check((tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff_, index, stored,
                                                                        bytes) == bytes);
    }
    if (is_packed) unpack(packed, layout_.bits, shift_, shape[1] * shape[2], to);
  }

  void check_ycbcr_block(std::int64_t x, std::int64_t y) {
    for (int plane = 0; plane < (layout_.planar ? 3 : 1); ++plane) {
      deflated_->start(index_of(x, y, plane));
      deflated_->finish();
    }
    if (!tiled_ && y + block_rows_ >= rows()) allow_spare_rows(tiff_);
  }

  [[nodiscard]] Long index_of(std::int64_t x, std::int64_t y, std::int64_t plane) const {
    return tiled_ ? TIFFComputeTile(tiff_, x, y, 0, plane) : TIFFComputeStrip(tiff_, y, plane);
  }

  /// Fills `to` with the block whose corner is at `x` and `y`.
  void decode_block(std::int64_t x, std::int64_t y, std::int64_t plane, const MutableView& to) {
    const DType dtype = header_.dtype;
    const Long index = index_of(x, y, plane);
    if (is_missing(index)) {
      Tensor blank(dtype, {1});
      blank.set(0, header_.nodata.value_or(0));
      copy({blank.data(), dtype, to.shape, {0, 0, 0}}, to);
      return;
    }
    if (deflated_ && is_ycbcr()) check_ycbcr_block(x, y);
    if (!tiled_ && to.is_dense() && to.shape[2] == block_shape()[2]) {
      read_block(index, y, to.shape[0], static_cast<std::byte*>(to.data));
      return;
    }
    if (scratch_.size() == 0) scratch_ = Tensor(dtype, block_shape());
    Shape strides = scratch_.view().strides;
    if (is_ycbcr()) {
      read_as_rgba(x, y, to.shape, scratch_.data());
      strides[0] = 4 * to.shape[1];
    } else {
      read_block(index, y, tiled_ ? block_rows_ : to.shape[0], scratch_.data());
    }
    copy({scratch_.data(), dtype, to.shape, strides}, to);
  }

  template <class Sample>
  void make_zero_black(Sample* samples, std::int64_t pixels) const {
    const unsigned white = ((1U << layout_.bits) - 1) << shift_;
    for (std::int64_t k = 0; k < pixels; ++k) samples[k * layout_.channels] ^= white;
  }

  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    Tiff::forgive();
    const std::int64_t channels = channels_of(header_.shape);
    const std::int64_t together = std::min(block_shape()[2], channels);
    const Shape strides = dense_strides({count, layout_.width, channels}, header_.dtype);
    for (std::int64_t y = 0; y < count; y += block_rows_) {
      for (std::int64_t plane = 0; plane < channels; plane += together) {
        for (std::int64_t x = 0; x < layout_.width; x += block_width_) {
          const Shape part{std::min(block_rows_, count - y),
                           std::min(block_width_, layout_.width - x), together};
          std::byte* const corner = to + (y * strides[0]) + (x * strides[1]) + (plane * strides[2]);
          decode_block(x, first + y, plane, {corner, header_.dtype, part, strides});
        }
      }
    }
    if (layout_.photometric != PHOTOMETRIC_MINISWHITE) return;
    if (header_.dtype == DType::uint8) {
      make_zero_black(reinterpret_cast<std::uint8_t*>(to), count * layout_.width);
    } else {
      make_zero_black(reinterpret_cast<Short*>(to), count * layout_.width);
    }
  }

  Source& source_;
  std::shared_ptr<const Tiff> file_;
  const Tiff& tiff_;
  Layout layout_;
  bool tiled_;
  bool by_rows_ = false;
  std::int64_t strip_rows_ = 0;
  std::int64_t block_width_ = 0;
  unsigned shift_ = 0;
  std::uint64_t listed_ = 0;
  Tensor scratch_;
  std::optional<DeflatedBlocks> deflated_;
};

}  // namespace

std::unique_ptr<Decoder> open_tiff_page(Source& source, std::shared_ptr<const Tiff> tiff,
                                        const DecodeOptions& options, StoredHeader known,
                                        bool as_stored) {
  return std::make_unique<TiffDecoder>(source, std::move(tiff), options, std::move(known),
                                       as_stored);
}

}  // namespace halfpixel::io
