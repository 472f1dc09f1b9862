#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "io/bytes.hpp"
#include "io/codecs.hpp"
#include "io/escape.hpp"
#include "io/png_text.hpp"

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

/// Takes the chunks that libpng leaves alone, and finds a truncated file before decoding starts.
void read_chunks(std::string_view file, Decoded& image) {
  Cursor at(file, std::endian::big);
  at.take(8);
  bool has_pixels = false;
  std::string exif;
  std::string_view exif_chunk;
  std::string_view xmp_chunk;
  for (std::string_view name; name != "IEND"; at.take(4)) {
    const std::string_view chunk = at.take(std::size_t{4} + at.number(4));
    name = chunk.substr(0, 4);
    if (name == "fdAT") refuse_frames("an animated PNG");
    if (name == "eXIf") exif = chunk.substr(4);
    if (png_keyword(chunk) == "Raw profile type exif") exif_chunk = chunk;
    if (png_keyword(chunk) == "XML:com.adobe.xmp") xmp_chunk = chunk;
    has_pixels = has_pixels || name == "IDAT";
    if (!has_pixels && (name == "gAMA" || name == "cHRM" || name == "sRGB" || name == "cICP")) {
      image.color_space.png_chunks.emplace_back(chunk);
    }
  }
  if (exif.empty()) exif = raw_profile(png_text(exif_chunk));
  image.orientation = exif_orientation(exif, png_text(xmp_chunk));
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

}  // namespace

Decoded decode_png(std::string_view file, const ReadOptions& options) {
  Decoded image;
  read_chunks(file, image);
  Png reader(Png::Use::read);
  png_structp png = reader.png;
  png_infop info = reader.info;
  reader.escape.guard([&] {
    png_set_read_fn(png, &file, read_bytes);
    // Of the optional chunks, only transparency and the profile are decoded.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, as_bytes("iCCP"), 1);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png, info);
  });

  const bool indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
  const bool keyed = !indexed && png_get_valid(png, info, PNG_INFO_tRNS) != 0;
  if (indexed) image.palette = palette_of(reader);
  png_charp name = nullptr;
  png_bytep icc = nullptr;
  png_uint_32 icc_size = 0;
  int method = 0;
  if (png_get_iCCP(png, info, &name, &method, &icc, &icc_size) != 0) {
    image.color_space.icc.assign(icc, icc + icc_size);
  }
  const std::int64_t height = png_get_image_height(png, info);
  image.tensor = new_image(png_get_bit_depth(png, info) == 16 ? DType::uint16 : DType::uint8,
                           height, png_get_image_width(png, info),
                           png_get_channels(png, info) + (keyed ? 1 : 0), options);
  auto* const pixels = image.tensor.data<png_byte>();
  const std::size_t stride = image.tensor.byte_size() / height;
  reader.escape.guard([&] {
    (indexed ? png_set_packing : png_set_expand)(png);
    swap_if_needed(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != stride) png_error(png, "unexpected row size");
    for (std::int64_t row = 0; row < passes * height; ++row) {
      png_read_row(png, pixels + (row % height * stride), nullptr);
    }
    png_read_end(png, nullptr);
  });
  return image;
}

std::string encode_png(const Tensor& image, const WriteOptions& options) {
  constexpr std::array color_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                   PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const Shape& shape = image.shape();
  const int color_type =
      options.palette ? PNG_COLOR_TYPE_PALETTE : color_types.at(channels_of(shape) - 1);
  std::vector<std::string> chunks = options.color_space.png_chunks;
  if (!options.color_space.icc.empty()) chunks.push_back(profile_chunk(options.color_space.icc));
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
  return file;
}

}  // namespace halfpixel::io
