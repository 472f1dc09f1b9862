#include <algorithm>
#include <cmath>

#include "core/element.hpp"
#include "io/bytes.hpp"
#include "io/codecs.hpp"
#include "io/tiff_handle.hpp"

namespace halfpixel::io {
namespace {

using Short = std::uint16_t;
using Long = std::uint32_t;

struct Samples {
  explicit Samples(const Tiff& tiff)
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

/// A large stack from ImageJ or tifffile has one directory, and only its description tells.
bool describes_stack(const Tiff& tiff) {
  const std::string_view text = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  constexpr auto nowhere = std::string_view::npos;
  if (text.starts_with("{\"shape\"")) return text.find("\"truncated\": true") != nowhere;
  return text.starts_with("ImageJ=") && text.find("\nimages=") != nowhere &&
         text.find("\nimages=1\n") == nowhere;
}

/// Smaller copies, such as a thumbnail or a map's overviews, are not pages.
void check_single_page(const Tiff& tiff) {
  const auto is_copy = [&] {
    return (tiff.field<Long>(TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) != 0;
  };
  Short count = 0;
  std::uint64_t* offsets = nullptr;
  const bool has_children = TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets) != 0;
  if (is_copy() && has_children)
    fail("is a camera's raw file, of which only a preview could be read");
  if (tiff.field<Long>(TIFFTAG_IMAGEDEPTH, 1) > 1) refuse_frames("a TIFF volume");
  if (TIFFLastDirectory(tiff) != 0) {
    if (describes_stack(tiff)) refuse_frames("a TIFF stack, by its description");
    return;
  }
  while (TIFFLastDirectory(tiff) == 0) {
    Tiff::forgive();
    if (TIFFReadDirectory(tiff) == 0) tiff.check(false);
    if (!is_copy()) refuse_frames("a multi-page TIFF");
  }
  if (TIFFSetDirectory(tiff, 0) == 0) tiff.check(false);
  Tiff::forgive();
}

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

/// Gives each sample of a block's rows an element of its own.
void unpack(const Tensor& packed, int bits, Tensor& block) {
  const std::int64_t rows = packed.shape()[0];
  const std::int64_t count = block.size() / block.shape()[0];
  for (std::int64_t y = 0; y < rows; ++y) {
    const std::byte* const row = packed.data() + (y * packed.shape()[1]);
    for (std::int64_t x = 0, to = y * count; x < count; ++x, ++to) {
      if (bits < 8) {
        block.data<std::uint8_t>()[to] = packed_sample(row, x, bits);
      } else if (bits < 16) {
        block.data<Short>()[to] = packed_sample(row, x, bits);
      } else {
        block.data<std::int64_t>()[to] = load_as<Long>(row, x);
      }
    }
  }
}

/// Some writers fill the last strip up. libtiff then reports success, though libdeflate has stopped
/// short of the rows asked for. zlib does not.
void allow_spare_rows(const Tiff& tiff) {
  const int compression = tiff.field<Short>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE) {
    TIFFSetField(tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
  }
}

/// Reads strips and tiles alike, as blocks of one plane or of all channels.
void read_blocks(const Tiff& tiff, const Samples& samples, const ReadOptions& options,
                 Tensor& image) {
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::int64_t width = tiled ? tiff.field<Long>(TIFFTAG_TILEWIDTH, 0) : samples.width;
  const std::int64_t height =
      tiled ? tiff.field<Long>(TIFFTAG_TILELENGTH, 0)
            : std::min<std::int64_t>(tiff.field<Long>(TIFFTAG_ROWSPERSTRIP, ~0U), samples.height);
  const std::int64_t channels = samples.planar ? 1 : samples.channels;
  const DType dtype = image.dtype();
  Tensor block = new_image(dtype, height, width, channels, options);
  const std::int64_t row_bytes = (width * channels * samples.bits + 7) / 8;
  const bool is_packed = samples.bits != 8 * size_of(dtype);
  Tensor packed(DType::uint8, {is_packed ? height : 0, row_bytes});
  void* const target = is_packed ? packed.data() : block.data();

  const Shape to_strides = dense_strides({samples.height, samples.width, samples.channels}, dtype);
  const Shape from_strides = dense_strides({height, width, channels}, dtype);
  Long index = 0;
  for (std::int64_t channel = 0; channel < samples.channels; channel += channels) {
    for (std::int64_t y = 0; y < samples.height; y += height) {
      for (std::int64_t x = 0; x < samples.width; x += width, ++index) {
        const Shape part{std::min(height, samples.height - y), std::min(width, samples.width - x),
                         channels};
        const tmsize_t bytes = row_bytes * (tiled ? height : part[0]);
        if (!tiled && y + height >= samples.height) allow_spare_rows(tiff);
        tiff.check((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, target,
                                                                        bytes) == bytes);
        if (is_packed) unpack(packed, samples.bits, block);
        std::byte* const corner =
            image.data() + (y * to_strides[0]) + (x * to_strides[1]) + (channel * to_strides[2]);
        copy({block.data(), dtype, part, from_strides}, {corner, dtype, part, to_strides});
      }
    }
  }
}

/// For YCbCr, whose subsampling and coefficients libtiff knows how to undo.
void read_as_rgb(const Tiff& tiff, const ReadOptions& options, Tensor& image) {
  const Shape& shape = image.shape();
  Tensor rgba = new_image(DType::int32, shape[0], shape[1], 1, options);
  // Asking for the file's own orientation leaves the rows as they are stored.
  const int stored = tiff.field<Short>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  tiff.check(TIFFReadRGBAImageOriented(tiff, shape[1], shape[0], rgba.data<Long>(), stored, 1) !=
             0);
  convert_byte_order(rgba, std::endian::little);
  copy({rgba.data(), DType::uint8, shape, {4 * shape[1], 4, 1}}, image.mutable_view());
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

/// Makes zero black, and stretches samples of under 8 bits to 0..255.
void set_levels(Tensor& image, const Samples& samples) {
  const bool inverted = samples.photometric == PHOTOMETRIC_MINISWHITE;
  if (!inverted && samples.bits >= 8) return;
  if (image.dtype() != DType::uint8 && image.dtype() != DType::uint16) {
    fail("a white-is-zero TIFF of ", image.dtype(), " is not supported");
  }
  const unsigned white = (1U << samples.bits) - 1;
  const auto apply = [&](auto* values, unsigned new_white) {
    for (std::int64_t k = 0; k < image.size(); ++k) {
      const unsigned value = inverted && k % samples.channels == 0 ? white - values[k] : values[k];
      values[k] = (value * new_white + white / 2) / white;
    }
  };
  if (samples.bits <= 8) {
    apply(image.data<std::uint8_t>(), 255);
  } else {
    apply(image.data<Short>(), white);
  }
}

/// Integers are truncated, as in Pillow.
void unpremultiply(Tensor& image) {
  const std::int64_t channels = image.shape()[2];
  const bool floats = is_float(image.dtype());
  const double opaque = floats ? 1 : range_of(image.dtype()).highest;
  for (std::int64_t pixel = 0; pixel < image.size(); pixel += channels) {
    const double alpha = image.at(pixel + channels - 1);
    if (alpha == 0 || alpha == opaque) continue;
    for (std::int64_t k = pixel; k < pixel + channels - 1; ++k) {
      const double value = image.at(k) * opaque / alpha;
      image.set(k, floats ? value : std::trunc(value));
    }
  }
}

/// What the channels after the first `colors` are: EXTRASAMPLE_UNSPECIFIED, or a kind of alpha.
int extra_kind(const Tiff& tiff, std::string_view file, const Samples& samples, int colors) {
  if (samples.channels != colors + 1) return EXTRASAMPLE_UNSPECIFIED;
  // OpenCV writes RGBA without the tag.
  if (colors == 3 && TIFFIsBigTIFF(tiff) == 0 && !has_tiff_tag(file, TIFFTAG_EXTRASAMPLES)) {
    return EXTRASAMPLE_UNASSALPHA;
  }
  Short count = 0;
  Short* kinds = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count == 1 ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
}

void check_photometric(const Tiff& tiff, const Samples& samples, DType dtype) {
  const auto require = [](bool holds, std::string_view kind) {
    if (!holds) fail("a TIFF of ", kind, " is not supported");
  };
  switch (samples.photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK: break;
    case PHOTOMETRIC_RGB: require(samples.channels >= 3, "RGB with under three channels"); break;
    case PHOTOMETRIC_PALETTE:
      require(samples.channels == 1 && dtype == DType::uint8,
              "a palette with alpha or over 256 colours");
      break;
    case PHOTOMETRIC_SEPARATED:
      require(samples.channels == 4 &&
                  tiff.field<Short>(TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK &&
                  (dtype == DType::uint8 || (dtype == DType::uint16 && samples.bits == 16)),
              "inks other than plain CMYK");
      break;
    case PHOTOMETRIC_YCBCR:
      require(samples.channels == 3 && dtype == DType::uint8, "YCbCr other than three bytes");
      break;
    default:
      require(false,
              concat("Lab, raw sensor data or the like (photometric ", samples.photometric, ")"));
  }
}

}  // namespace

Decoded decode_tiff(std::string_view file, const ReadOptions& options) {
  const Tiff tiff(file, "rm");
  check_single_page(tiff);
  const Samples samples(tiff);
  const DType dtype = dtype_of(tiff, samples.bits);
  check_photometric(tiff, samples, dtype);

  Decoded image;
  image.orientation = Orientation::from_tag(tiff.field<Short>(TIFFTAG_ORIENTATION, 1));
  Long icc_size = 0;
  const char* icc = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &icc_size, &icc) != 0)
    image.color_space.icc.assign(icc, icc_size);
  image.tensor = new_image(dtype, samples.height, samples.width, samples.channels, options);
  if (samples.photometric == PHOTOMETRIC_YCBCR) {
    read_as_rgb(tiff, options, image.tensor);
    return image;
  }
  read_blocks(tiff, samples, options, image.tensor);
  if (samples.photometric == PHOTOMETRIC_PALETTE) {
    image.palette = palette_of(tiff, samples.bits);
    return image;
  }
  set_levels(image.tensor, samples);
  const int colors = samples.photometric == PHOTOMETRIC_RGB ? 3 : 1;
  if (samples.photometric == PHOTOMETRIC_SEPARATED) {
    image.tensor = rgb_from_inks(image.tensor, false);
  } else if (samples.channels > colors) {
    const int kind = extra_kind(tiff, file, samples, colors);
    image.has_bands = kind == EXTRASAMPLE_UNSPECIFIED;
    if (kind == EXTRASAMPLE_ASSOCALPHA) unpremultiply(image.tensor);
  }
  return image;
}

}  // namespace halfpixel::io
