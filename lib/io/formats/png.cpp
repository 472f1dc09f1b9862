#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"
#include "io/formats/escape.hpp"
#include "io/formats/png_text.hpp"

namespace halfpixel::io {
namespace {

/// A third of the default level's time, for a few percent more bytes.
constexpr int compression_level = 3;

/// libpng's state for one file.
class Png {
 public:
  enum class Use : std::uint8_t { read, write };

  explicit Png(Use use)
      : escape(use == Use::read ? "damaged PNG: " : "cannot encode as PNG: "), use_(use) {
    png = (use == Use::read ? png_create_read_struct : png_create_write_struct)(
        PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    info = png_create_info_struct(png);
    if (info == nullptr) {
      release();
      throw std::bad_alloc();
    }
    png_set_error_fn(
        png, &escape,
        [](png_structp self, const char* message) {
          static_cast<Escape*>(png_get_error_ptr(self))->jump(message);
        },
        [](png_structp, const char*) {});
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() { release(); }

  Escape escape;
  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  void release() {
    if (use_ == Use::read) {
      png_destroy_read_struct(&png, &info, nullptr);
    } else {
      png_destroy_write_struct(&png, &info);
    }
  }

  Use use_;
};

png_const_bytep as_bytes(const char* text) { return reinterpret_cast<png_const_bytep>(text); }

std::optional<Resolution> resolution_in(std::string_view chunk) {
  Cursor at(chunk.substr(4), std::endian::big);
  const double x = at.number(4);
  const double y = at.number(4);
  return Resolution::of(x, y,
                        at.number(1) == PNG_RESOLUTION_METER ? Resolution::inches_per_metre : 0);
}

/// Takes the chunks that libpng leaves alone, and finds a truncated file before decoding starts.
/// Returns whether the file has its closing chunk, without which it may still have every pixel.
bool read_chunks(std::string_view file, Header& image) {
  constexpr std::size_t empty_chunk_size = 12;
  Cursor at(file, std::endian::big);
  at.take(8);
  bool has_pixels = false;
  std::string exif;
  std::string_view exif_chunk;
  std::string_view xmp_chunk;
  std::string_view name;
  for (; name != "IEND" && (!has_pixels || at.rest().size() >= empty_chunk_size); at.take(4)) {
    const std::string_view chunk = at.take(std::size_t{4} + at.number(4));
    name = chunk.substr(0, 4);
    if (name == "fdAT") refuse_frames("an animated PNG");
    if (name == "eXIf") exif = chunk.substr(4);
    if (name == "pHYs" && chunk.size() == 13) image.resolution = resolution_in(chunk);
    if (png_keyword(chunk) == "Raw profile type exif") exif_chunk = chunk;
    if (png_keyword(chunk) == "XML:com.adobe.xmp") xmp_chunk = chunk;
    has_pixels = has_pixels || name == "IDAT";
    if (!has_pixels && (name == "gAMA" || name == "cHRM" || name == "sRGB" || name == "cICP")) {
      image.color_space.png_chunks.emplace_back(chunk);
    }
  }
  const bool in_text = exif.empty();
  if (in_text) exif = raw_profile(png_text(exif_chunk));
  image.orientation = exif_orientation(exif, png_text(xmp_chunk));
  image.orientation.in_text |= in_text;
  return name == "IEND";
}

void read_bytes(png_structp png, png_bytep to, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) png_error(png, "the file is truncated");
  std::memcpy(to, rest.data(), count);
  rest.remove_prefix(count);
}

Palette palette_of(const Png& reader) {
  png_colorp colors = nullptr;
  png_bytep alphas = nullptr;
  int count = 0;
  int alpha_count = 0;
  png_get_PLTE(reader.png, reader.info, &colors, &count);
  png_get_tRNS(reader.png, reader.info, &alphas, &alpha_count, nullptr);
  Palette palette{.has_alpha = alpha_count > 0};
  for (int k = 0; k < count; ++k) {
    palette.colors.push_back({colors[k].red, colors[k].green, colors[k].blue,
                              k < alpha_count ? alphas[k] : std::uint8_t{255}});
  }
  return palette;
}

void set_palette(const Png& writer, const Palette& palette) {
  png_color colors[256];
  png_byte alphas[256];
  const int count = static_cast<int>(std::min<std::size_t>(palette.colors.size(), 256));
  for (int k = 0; k < count; ++k) {
    colors[k] = {palette.colors[k][0], palette.colors[k][1], palette.colors[k][2]};
    alphas[k] = palette.colors[k][3];
  }
  png_set_PLTE(writer.png, writer.info, colors, count);
  if (palette.has_alpha) png_set_tRNS(writer.png, writer.info, alphas, count, nullptr);
}

/// libpng would refuse a whole image over a flaw in its profile, such as padding at the end.
std::string profile_chunk(std::string_view icc) {
  const std::string start("iCCPICC\0\0", 9);
  uLongf size = compressBound(icc.size());
  std::string packed(size, 0);
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, as_bytes(icc.data()), icc.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  return start + packed.substr(0, size);
}

void swap_if_needed(png_structp png) {
  if (std::endian::native == std::endian::little) png_set_swap(png);
}

void set_resolution(const Png& writer, const Resolution& resolution) {
  const double factor = resolution.per_inch ? Resolution::inches_per_metre
                                            : 100000 / std::max(resolution.x, resolution.y);
  const auto whole = [&](double value) {
    return static_cast<png_uint_32>(
        std::clamp<double>(std::round(value * factor), 1, PNG_UINT_31_MAX));
  };
  png_set_pHYs(writer.png, writer.info, whole(resolution.x), whole(resolution.y),
               resolution.per_inch ? PNG_RESOLUTION_METER : PNG_RESOLUTION_UNKNOWN);
}

class PngDecoder final : public Decoder {
 public:
  PngDecoder(Source& source, const DecodeOptions& options)
      : rest_(source.whole()), has_end_(read_chunks(rest_, header_)) {
    png_structp png = reader_.png;
    png_infop info = reader_.info;
    reader_.escape.guard([&] {
      png_set_read_fn(png, &rest_, read_bytes);
      // Of the optional chunks, only transparency, the profile and what bears on grey are decoded.
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                  as_bytes("iCCP\0gAMA\0sRGB\0sBIT"), options.makes_gray ? 4 : 1);
      png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
      png_read_info(png, info);
    });
    png_charp name = nullptr;
    png_bytep icc = nullptr;
    png_uint_32 icc_size = 0;
    int method = 0;
    if (png_get_iCCP(png, info, &name, &method, &icc, &icc_size) != 0) {
      header_.color_space.icc.assign(icc, icc + icc_size);
    }
    makes_gray_ = options.makes_gray && (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0;
    declare(png_get_bit_depth(png, info) == 16 ? DType::uint16 : DType::uint8,
            png_get_image_height(png, info), png_get_image_width(png, info),
            makes_gray_ ? 1 : png_get_channels(png, info), options);
    if (png_get_interlace_type(png, info) != PNG_INTERLACE_NONE) block_rows_ = rows();
    if (!makes_gray_) describe_samples();
  }

 private:
  void describe_samples() {
    if (png_get_color_type(reader_.png, reader_.info) == PNG_COLOR_TYPE_PALETTE) {
      header_.samples = Samples::indices;
      header_.palette = palette_of(reader_);
      return;
    }
    const unsigned bits = png_get_bit_depth(reader_.png, reader_.info);
    const unsigned white = (1U << bits) - 1;
    if (bits < 8) header_.maxval = white;
    header_.bilevel = bits == 1;
    png_color_16p key = nullptr;
    if (png_get_tRNS(reader_.png, reader_.info, nullptr, nullptr, &key) == 0) return;
    header_.transparent = {key->red, key->green, key->blue};
    if (header_.shape.size() == 2) header_.transparent = {key->gray};
    for (std::uint16_t& level : header_.transparent) level &= white;
  }

  void start() {
    png_structp png = reader_.png;
    png_set_packing(png);
    if (makes_gray_) {
      png_set_expand(png);
      png_set_strip_alpha(png);
      png_set_rgb_to_gray(png, PNG_ERROR_ACTION_NONE, 0.299, 0.587);
    }
    swap_if_needed(png);
    passes_ = png_set_interlace_handling(png);
    png_read_update_info(png, reader_.info);
    if (std::cmp_not_equal(png_get_rowbytes(png, reader_.info), row_bytes()))
      png_error(png, "unexpected row size");
  }

  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    const std::int64_t stride = row_bytes();
    reader_.escape.guard([&] {
      if (first == 0) start();
      for (std::int64_t row = 0; row < passes_ * count; ++row) {
        png_read_row(reader_.png, reinterpret_cast<png_bytep>(to) + (row % count * stride),
                     nullptr);
      }
      if (first + count == rows() && has_end_) png_read_end(reader_.png, nullptr);
    });
  }

  std::string_view rest_;
  bool has_end_;
  Png reader_{Png::Use::read};
  bool makes_gray_ = false;
  int passes_ = 1;
};

Encoded write_png(const Tensor& image, const WriteOptions& options) {
  constexpr std::array color_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                   PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const Shape& shape = image.shape();
  const int color_type =
      options.palette ? PNG_COLOR_TYPE_PALETTE : color_types.at(channels_of(shape) - 1);
  std::vector<std::string> chunks = options.color_space.png_chunks;
  if (!options.color_space.icc.empty()) chunks.push_back(profile_chunk(options.color_space.icc));
  if (options.orientation.turns()) chunks.push_back("eXIf" + exif_block(options.orientation));
  std::string file;
  Png writer(Png::Use::write);
  png_structp png = writer.png;
  png_infop info = writer.info;
  writer.escape.guard([&] {
    png_set_write_fn(
        png, &file,
        [](png_structp self, png_bytep data, std::size_t count) {
          auto& bytes = *static_cast<std::string*>(png_get_io_ptr(self));
          if (!try_append(bytes, data, count)) png_error(self, "out of memory");
        },
        [](png_structp) {});
    png_set_compression_level(png, compression_level);
    png_set_IHDR(png, info, shape[1], shape[0], 8 * size_of(image.dtype()), color_type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (options.palette) set_palette(writer, *options.palette);
    if (const std::vector<std::uint16_t>& levels = options.transparent; !levels.empty()) {
      png_color_16 key{0, levels[0], levels[levels.size() / 2], levels.back(), levels[0]};
      png_set_tRNS(png, info, nullptr, 0, &key);
    }
    if (options.resolution) set_resolution(writer, *options.resolution);
    png_write_info_before_PLTE(png, info);
    for (const std::string& chunk : chunks) {
      png_write_chunk(png, as_bytes(chunk.data()), as_bytes(chunk.data() + 4), chunk.size() - 4);
    }
    png_write_info(png, info);
    swap_if_needed(png);
    for (std::int64_t row = 0; row < shape[0]; ++row) {
      png_write_row(png, image.data<png_byte>() + (row * (image.byte_size() / shape[0])));
    }
    png_write_end(png, nullptr);
  });
  return {std::move(file)};
}

}  // namespace

extern constexpr Codec png_codec{
    .name = "PNG",
    .extensions = {"png"},
    .recognizes = [](std::string_view head) { return head.starts_with("\x89PNG"); },
    .open = open_as<PngDecoder>,
    .encode = write_png,
    .holds = {.dtypes = types(DType::uint8, DType::uint16),
              .alpha = true,
              .palette = true,
              .palette_alpha = true,
              .transparent_color = true,
              .icc = true,
              .png_chunks = true,
              .orientation = true,
              .resolution = true},
};

}  // namespace halfpixel::io
