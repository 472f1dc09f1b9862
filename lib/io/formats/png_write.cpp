#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/bytes.hpp"
#include "io/exif.hpp"
#include "io/formats/png.hpp"
#include "io/formats/png_filters.hpp"

namespace halfpixel::io {
namespace {

/// A zlib stream. On filtered rows, higher levels save a percent or two for twice the time.
std::string deflated(std::string_view bytes) {
  constexpr int level = 1;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const std::size_t bound = libdeflate_zlib_compress_bound(compressor.get(), bytes.size());
  Tensor packed(DType::uint8, {static_cast<std::int64_t>(bound)});
  return {packed.data<char>(), libdeflate_zlib_compress(compressor.get(), bytes.data(),
                                                        bytes.size(), packed.data(), bound)};
}

/// Gives an image's rows as PNG stores them, each after the byte that names its filter.
class FilteredRows {
 public:
  FilteredRows(const Tensor& image, bool holds_indices)
      : image_(image),
        size_(image.byte_size() / image.shape()[0]),
        holds_indices_(holds_indices),
        row_(size_),
        above_(size_) {}

  [[nodiscard]] std::int64_t stride() const { return size_ + 1; }
  [[nodiscard]] std::int64_t left() const { return image_.shape()[0] - next_; }

  Tensor take(std::int64_t count) {
    // Neighbouring rows are much alike, so one choice serves several.
    constexpr std::int64_t rows_per_choice = 8;
    Tensor rows(DType::uint8, {std::min(count, left()), stride()});
    auto* to = rows.data<std::uint8_t>();
    for (std::int64_t y = 0; y < rows.shape()[0]; ++y, ++next_, to += stride()) {
      std::memcpy(row_.data(), image_.data() + (next_ * size_), size_);
      convert_byte_order(reinterpret_cast<std::byte*>(row_.data()), size_, image_.dtype(),
                         std::endian::big);
      const PngRow row{row_, above_.data(), static_cast<int>(size_ / image_.shape()[1])};
      if (!holds_indices_ && (next_ == 0 || next_ % rows_per_choice == 1))
        filter_ = best_filter(row, to + 1);
      to[0] = static_cast<std::uint8_t>(filter_);
      apply_filter(filter_, row, to + 1);
      std::swap(row_, above_);
    }
    return rows;
  }

 private:
  const Tensor& image_;
  std::int64_t size_;
  bool holds_indices_;
  std::vector<std::uint8_t> row_;
  std::vector<std::uint8_t> above_;
  std::int64_t next_ = 0;
  PngFilter filter_ = PngFilter::none;
};

/// ISA-L packs a little less tightly than libdeflate, but needs no second copy of the image.
void append_in_bands(std::string& file, FilteredRows& rows) {
  constexpr std::int64_t band_bytes = 1 << 20;
  const auto stream = std::make_unique<isal_zstream>();
  std::vector<std::uint8_t> tables(ISAL_DEF_LVL2_DEFAULT);
  std::string packed(band_bytes, 0);
  isal_deflate_init(stream.get());
  stream->gzip_flag = IGZIP_ZLIB;
  stream->level = 2;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  Tensor band;
  std::int64_t given = 0;
  while (stream->internal_state.state != ZSTATE_END) {
    if (stream->avail_in == 0 && stream->end_of_stream == 0) {
      if (given == band.size()) {
        band = rows.take((band_bytes / rows.stride()) + 1);
        given = 0;
      }
      stream->next_in = band.data<std::uint8_t>() + given;
      stream->avail_in = std::min(band.size() - given, 2 * band_bytes);
      given += stream->avail_in;
      stream->end_of_stream = rows.left() == 0 && given == band.size() ? 1 : 0;
    }
    stream->next_out = reinterpret_cast<std::uint8_t*>(packed.data());
    stream->avail_out = packed.size();
    if (isal_deflate(stream.get()) != COMP_OK) fail("cannot encode as PNG");
    append_png_pixels(file, std::string_view(packed).substr(0, packed.size() - stream->avail_out));
  }
}

std::string header_chunk(const Tensor& image, bool has_palette) {
  constexpr std::array<char, 4> type_by_channels{0, 4, 2, 6};
  constexpr char palette_type = 3;
  std::string data;
  append_png_number(data, image.shape()[1]);
  append_png_number(data, image.shape()[0]);
  data += static_cast<char>(8 * size_of(image.dtype()));
  data += has_palette ? palette_type : type_by_channels.at(channels_of(image.shape()) - 1);
  return data.append(3, '\0');
}

void append_palette(std::string& file, const Palette& palette) {
  std::string colors;
  std::string alphas;
  for (std::size_t k = 0; k < std::min<std::size_t>(palette.colors.size(), 256); ++k) {
    colors.append(palette.colors[k].begin(), palette.colors[k].end() - 1);
    alphas += static_cast<char>(palette.colors[k][3]);
  }
  append_png_chunk(file, "PLTE", colors);
  if (palette.has_alpha) append_png_chunk(file, "tRNS", alphas);
}

std::string key_chunk(const std::vector<std::uint16_t>& levels, std::int64_t channels) {
  std::string data;
  for (std::int64_t k = 0; k < channels; ++k) append_png_number(data, levels[k % levels.size()], 2);
  return data;
}

std::string resolution_chunk(const Resolution& resolution) {
  const double factor = resolution.per_inch ? Resolution::inches_per_metre
                                            : 100000 / std::max(resolution.x, resolution.y);
  std::string data;
  for (const double value : {resolution.x, resolution.y}) {
    append_png_number(data, static_cast<std::uint32_t>(
                                std::clamp<double>(std::round(value * factor), 1, 0x7fffffff)));
  }
  return data += resolution.per_inch ? '\1' : '\0';
}

}  // namespace

Encoded write_png(const Tensor& image, const WriteOptions& options) {
  constexpr std::int64_t most_copied = 16 << 20;
  const std::int64_t channels = channels_of(image.shape());
  std::string file(png_signature);
  append_png_chunk(file, "IHDR", header_chunk(image, options.palette.has_value()));
  for (const std::string_view chunk : options.color_space.png_chunks)
    append_png_chunk(file, chunk.substr(0, 4), chunk.substr(4));
  if (!options.color_space.icc.empty())
    append_png_chunk(file, "iCCP", std::string("ICC\0\0", 5) + deflated(options.color_space.icc));
  if (options.orientation.turns()) append_png_chunk(file, "eXIf", exif_block(options.orientation));
  if (options.palette) {
    append_palette(file, *options.palette);
  } else if (!options.transparent.empty() && channels % 2 != 0) {
    append_png_chunk(file, "tRNS", key_chunk(options.transparent, channels));
  }
  if (options.resolution) append_png_chunk(file, "pHYs", resolution_chunk(*options.resolution));

  FilteredRows rows(image, options.palette.has_value());
  // Growing would copy the file, while pages that stay untouched cost nothing.
  file.reserve(file.size() + (rows.left() * rows.stride() / 64 * 65) + 1024);
  if (image.byte_size() > most_copied) {
    append_in_bands(file, rows);
  } else {
    const std::string packed = deflated(bytes_of(rows.take(rows.left())));
    append_png_pixels(file, packed);
  }
  append_png_chunk(file, "IEND", {});
  return {std::move(file)};
}

}  // namespace halfpixel::io
