// libpng reads the header, and the pixels where they are interlaced or are to become grey.
#include "io/formats/png.hpp"

#include <png.h>

#include <algorithm>
#include <cstring>

#include "io/bytes.hpp"
#include "io/exif.hpp"
#include "io/formats/escape.hpp"
#include "io/formats/png_rows.hpp"
#include "io/formats/png_text.hpp"

namespace halfpixel::io {
namespace {

/// libpng's state for one file.
class Png {
 public:
  explicit Png(Source& source)
      : png(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr)),
        info(png_create_info_struct(png)),
        source_(source) {
    if (info == nullptr) {
      png_destroy_read_struct(&png, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_error_fn(
        png, &escape,
        [](png_structp self, const char* message) {
          static_cast<Escape*>(png_get_error_ptr(self))->jump(message);
        },
        [](png_structp, const char*) {});
    png_set_read_fn(png, this, [](png_structp self, png_bytep to, std::size_t count) {
      if (!static_cast<Png*>(png_get_io_ptr(self))->try_read(to, static_cast<std::int64_t>(count)))
        png_error(self, "the file is truncated");
    });
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() { png_destroy_read_struct(&png, &info, nullptr); }

  Escape escape{"damaged PNG: "};
  png_structp png;
  png_infop info;

 private:
  bool try_read(png_bytep to, std::int64_t count) noexcept {
    try {
      std::ranges::copy(source_.exactly(offset_, count), reinterpret_cast<char*>(to));
      offset_ += count;
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  Source& source_;
  std::int64_t offset_ = 0;
};

png_const_bytep as_bytes(const char* text) { return reinterpret_cast<png_const_bytep>(text); }

std::optional<Resolution> resolution_in(std::string_view chunk) {
  Cursor at(chunk.substr(4), std::endian::big);
  const double x = at.number(4);
  const double y = at.number(4);
  return Resolution::of(x, y,
                        at.number(1) == PNG_RESOLUTION_METER ? Resolution::inches_per_metre : 0);
}

struct PngOutline {
  std::vector<PngFrame> frames;
  /// Without its closing chunk, a file may still have every pixel.
  bool has_end = false;
};

/// Takes the chunks that libpng leaves alone, and finds a truncated file before decoding starts.
PngOutline read_chunks(Source& source, Header& image) {
  PngOutline outline;
  std::optional<PngChunk> control;
  std::string exif;
  std::string exif_chunk;
  std::string xmp_chunk;
  for (std::int64_t offset = std::ssize(png_signature); !outline.has_end;) {
    const bool has_pixels = !outline.frames.empty();
    if (has_pixels && source.length() - offset < PngChunk::overhead) break;
    const PngChunk place(source, offset);
    const std::string& name = place.name;
    offset = place.end();
    outline.has_end = name == "IEND";
    if (name == "fcTL") control = place;
    if (has_pixels ? name == "fdAT" && control : name == "IDAT")
      outline.frames.push_back({std::exchange(control, std::nullopt), place.start});
    if (name == "IDAT" || name == "fdAT") continue;

    const std::string_view chunk = place.read(source);
    if (name == "eXIf") exif = chunk.substr(4);
    if (name == "pHYs" && chunk.size() == 13) image.resolution = resolution_in(chunk);
    if (png_keyword(chunk) == "Raw profile type exif") exif_chunk = chunk;
    if (png_keyword(chunk) == "XML:com.adobe.xmp") xmp_chunk = chunk;
    if (!has_pixels && (name == "gAMA" || name == "cHRM" || name == "sRGB" || name == "cICP")) {
      image.color_space.png_chunks.emplace_back(chunk);
    }
  }
  const bool in_text = exif.empty();
  if (in_text) exif = raw_profile(png_text(exif_chunk));
  image.orientation = exif_orientation(exif, png_text(xmp_chunk));
  image.orientation.in_text |= in_text;
  return outline;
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

class PngDecoder final : public Decoder {
 public:
  PngDecoder(Source& source, const DecodeOptions& options)
      : source_(source), outline_(read_chunks(source, header_)), reader_(source) {
    png_structp png = reader_.png;
    png_infop info = reader_.info;
    reader_.escape.guard([&] {
      // Of the optional chunks, only transparency, the profile and what bears on grey are decoded.
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                  as_bytes("iCCP\0gAMA\0sRGB\0sBIT"), options.makes_gray ? 4 : 1);
      png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
      png_read_info(png, info);
    });
    declare_frames(std::ssize(outline_.frames), "an animated PNG", options);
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
    is_interlaced_ = png_get_interlace_type(png, info) != PNG_INTERLACE_NONE;
    if (is_interlaced_) block_rows_ = rows();
    if (!makes_gray_) describe_samples();
  }

  [[nodiscard]] std::vector<PngFrame> frames_through(std::int64_t last) const {
    return {outline_.frames.begin(), outline_.frames.begin() + last + 1};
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
    if (std::endian::native == std::endian::little) png_set_swap(png);
    passes_ = png_set_interlace_handling(png);
    png_read_update_info(png, reader_.info);
    if (std::cmp_not_equal(png_get_rowbytes(png, reader_.info), row_bytes()))
      png_error(png, "unexpected row size");
  }

  void decode_with_libpng(std::int64_t first, std::int64_t count, std::byte* to) {
    const std::int64_t stride = row_bytes();
    reader_.escape.guard([&] {
      if (first == 0) start();
      for (std::int64_t row = 0; row < passes_ * count; ++row) {
        png_read_row(reader_.png, reinterpret_cast<png_bytep>(to) + (row % count * stride),
                     nullptr);
      }
      if (first + count == rows() && outline_.has_end) png_read_end(reader_.png, nullptr);
    });
  }

  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    if (is_interlaced_ || makes_gray_) return decode_with_libpng(first, count, to);
    if (first == 0) {
      plain_rows_.emplace(source_, outline_.frames[0].pixels, header_.shape[1],
                          channels_of(header_.shape), png_get_bit_depth(reader_.png, reader_.info));
    }
    plain_rows_->read(count, to);
    if (first + count == rows()) plain_rows_->finish(outline_.has_end);
  }

  Source& source_;
  PngOutline outline_;
  Png reader_;
  std::optional<PngRows> plain_rows_;
  bool is_interlaced_ = false;
  bool makes_gray_ = false;
  int passes_ = 1;
};

std::unique_ptr<Decoder> open_png(Source& source, const DecodeOptions& options) {
  auto still = std::make_unique<PngDecoder>(source, options);
  const std::int64_t frame = still->header().frames > 1 ? options.frame.value_or(0) : 0;
  if (frame == 0) return still;
  // Frames are put together in their own colours.
  DecodeOptions in_color = options;
  in_color.makes_gray = false;
  const PngDecoder first(source, in_color);
  return open_png_animation(source, first.header(), first.frames_through(frame),
                            options.animates_as_pillow);
}

}  // namespace

extern constexpr Codec png_codec{
    .name = "PNG",
    .extensions = {"png"},
    .recognizes = [](std::string_view head) { return head.starts_with("\x89PNG"); },
    .open = open_png,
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
