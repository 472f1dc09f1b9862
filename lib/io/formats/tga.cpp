#include <algorithm>
#include <cstring>

#include "io/bytes.hpp"
#include "io/codec.hpp"

namespace halfpixel::io {
namespace {

using Text = std::string_view;

constexpr std::size_t tga_header_size = 18;

enum Kind : std::uint8_t { indexed = 1, true_color, gray };

struct TgaHeader {
  explicit TgaHeader(Text head) {
    Cursor at(head, std::endian::little);
    id_size = at.number(1);
    has_palette = at.number(1);
    const unsigned type = at.number(1);
    kind = type & ~8U;
    has_runs = (type & 8U) != 0;
    first_color = at.number(2);
    colors = at.number(2);
    color_bits = at.number(1);
    width = at.seek(12).number(2);
    height = at.number(2);
    bits = at.number(1);
    descriptor = at.number(1);
  }

  unsigned id_size, has_palette, kind, first_color, colors, color_bits, bits, descriptor;
  std::int64_t width, height;
  bool has_runs;
};

bool is_color_depth(unsigned bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

/// TGA has no signature, so this judges whether the first bytes make sense as its header.
bool may_be_tga(Text head) {
  if (head.size() < tga_header_size) return false;
  const TgaHeader tga(head);
  return tga.width != 0 && tga.height != 0 && tga.kind >= indexed && tga.kind <= gray &&
         tga.has_palette == (tga.kind == indexed ? 1 : 0) &&
         (tga.bits == 8 || is_color_depth(tga.bits)) && tga.descriptor < 64;
}

/// An extension area can say that what looks like alpha is not.
bool disowns_alpha(Text file) {
  constexpr Text signature("TRUEVISION-XFILE.\0", 18);
  constexpr std::size_t footer_size = 26;
  constexpr std::size_t attributes_at = 494;
  if (file.size() < footer_size || !file.ends_with(signature)) return false;
  const std::size_t area =
      Cursor(file, std::endian::little).seek(file.size() - footer_size).number(4);
  return area != 0 && area + attributes_at < file.size() && file[area + attributes_at] == 0;
}

/// In two bytes, the top bit is set where the pixel is transparent, as Pillow has it.
Rgba color_of(const std::uint8_t* pixel, std::size_t size) {
  if (size > 2) return {pixel[2], pixel[1], pixel[0], size == 4 ? pixel[3] : std::uint8_t{255}};
  const unsigned word = pixel[0] | pixel[1] << 8U;
  const auto field = [&](unsigned shift) { return std::uint8_t((word >> shift & 31U) * 255 / 31); };
  return {field(10), field(5), field(0), std::uint8_t(word >> 15U != 0 ? 0 : 255)};
}

const std::uint8_t* as_bytes(Text text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

class TgaDecoder final : public Decoder {
 public:
  TgaDecoder(Source& source, const DecodeOptions& options)
      : at_(source.whole(), std::endian::little),
        tga_(at_.rest()),
        opaque_(disowns_alpha(at_.rest())) {
    if (tga_.kind == indexed ? tga_.bits != 8 || !is_color_depth(tga_.color_bits)
                             : tga_.kind == gray && tga_.bits != 8 && tga_.bits != 16) {
      fail("a TGA of type ", tga_.kind, " and ", tga_.bits, " bits is not supported");
    }
    const auto has_alpha = [&](unsigned bits) {
      return bits == 32 ||
             (bits == 16 && ((tga_.descriptor & 15U) != 0 || options.spare_bits_are_alpha));
    };
    is_color_ = tga_.kind == true_color && tga_.bits > 8;
    const std::int64_t color_channels = has_alpha(tga_.bits) ? 4 : 3;
    declare(DType::uint8, tga_.height, tga_.width, is_color_ ? color_channels : tga_.bits / 8,
            options);
    block_rows_ = rows();
    at_.seek(tga_header_size + tga_.id_size);
    if (tga_.kind != indexed) return;
    header_.samples = Samples::indices;
    Palette palette{std::vector<Rgba>(tga_.first_color, {0, 0, 0, 255}),
                    has_alpha(tga_.color_bits)};
    const std::size_t size = (tga_.color_bits + 7) / 8;
    for (unsigned k = 0; k < tga_.colors; ++k) {
      palette.colors.push_back(color_of(as_bytes(at_.take(size)), size));
    }
    palette.colors.resize(std::min<std::size_t>(palette.colors.size(), 256));
    header_.palette = std::move(palette);
  }

 private:
  /// A run may go on in the next row.
  void unpack_row(std::size_t size, std::string& row) {
    for (std::size_t filled = 0; filled < row.size();) {
      if (run_left_ == 0) {
        const unsigned code = at_.number(1);
        run_left_ = ((code & 127U) + 1) * size;
        repeated_ = code >= 128 ? at_.take(size) : Text{};
      }
      const std::size_t count = std::min(run_left_, row.size() - filled);
      if (repeated_.empty()) {
        at_.take(count).copy(&row[filled], count);
      } else {
        for (std::size_t k = 0; k < count; k += size) repeated_.copy(&row[filled + k], size);
      }
      filled += count;
      run_left_ -= count;
    }
  }

  void convert_row(const std::uint8_t* from, std::size_t size, std::uint8_t* to) const {
    const std::int64_t channels = channels_of(header_.shape);
    const std::int64_t width = tga_.width;
    const bool right_to_left = (tga_.descriptor & 0x10U) != 0;
    if (!is_color_ && !right_to_left) {
      std::copy_n(from, width * channels, to);
      return;
    }
    for (std::int64_t x = 0; x < width; ++x, to += channels) {
      const std::uint8_t* const pixel = from + ((right_to_left ? width - 1 - x : x) * size);
      if (is_color_) {
        const Rgba color = color_of(pixel, size);
        std::memcpy(to, color.data(), 3);
        if (channels == 4) to[3] = opaque_ ? 255 : color[3];
      } else {
        std::copy_n(pixel, channels, to);
      }
    }
  }

  void decode(std::int64_t /*first*/, std::int64_t count, std::byte* to) override {
    const std::size_t size = (tga_.bits + 7) / 8;
    const bool top_down = (tga_.descriptor & 0x20U) != 0;
    std::string unpacked(tga_.width * size, 0);
    for (std::int64_t y = 0; y < count; ++y) {
      if (tga_.has_runs) unpack_row(size, unpacked);
      convert_row(
          as_bytes(tga_.has_runs ? unpacked : at_.take(unpacked.size())), size,
          reinterpret_cast<std::uint8_t*>(to) + ((top_down ? y : count - 1 - y) * row_bytes()));
    }
  }

  Cursor at_;
  TgaHeader tga_;
  bool opaque_;
  bool is_color_ = false;
  std::size_t run_left_ = 0;
  Text repeated_;
};

}  // namespace

extern constexpr Codec tga_codec{
    .name = "TGA",
    .extensions = {"tga"},
    .recognizes = may_be_tga,
    .open = open_as<TgaDecoder>,
    .quantizes_photos = true,
};

}  // namespace halfpixel::io
