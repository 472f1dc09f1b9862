#include <algorithm>
#include <array>
#include <cmath>

#include "io/bytes.hpp"
#include "io/codec.hpp"

namespace halfpixel::io {
namespace {

enum Compression : std::uint8_t { none, runs_of_8, runs_of_4, bit_fields, alpha_bit_fields = 6 };

constexpr std::int64_t largest_file = 0xffffffff;
constexpr std::size_t file_header_size = 14;
constexpr std::size_t core_header_size = 12;
constexpr std::size_t info_header_size = 40;
constexpr std::size_t v4_header_size = 108;
constexpr std::size_t v5_header_size = 124;

/// Red, green, blue and alpha.
using Masks = std::array<std::uint32_t, 4>;

struct BmpHeader {
  std::size_t size = 0;
  std::size_t pixels_at = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  bool top_down = false;
  int bits = 0;
  unsigned compression = none;
  std::size_t colors = 0;
  Masks masks{};
  std::optional<Resolution> resolution;

  [[nodiscard]] std::int64_t row_bytes() const { return (width * bits + 31) / 32 * 4; }
  /// The image's row for the file's.
  [[nodiscard]] std::int64_t row(std::int64_t stored) const {
    return top_down ? stored : height - 1 - stored;
  }
};

BmpHeader read_bmp_header(Cursor at) {
  BmpHeader header;
  header.pixels_at = at.seek(10).number(4);
  header.size = at.number(4);
  const bool core = header.size == core_header_size;
  if (!core && (header.size < info_header_size || header.size > v5_header_size))
    fail("damaged BMP header");
  header.width = static_cast<std::int32_t>(at.number(core ? 2 : 4));
  const std::int64_t height = static_cast<std::int32_t>(at.number(core ? 2 : 4));
  header.height = std::abs(height);
  header.top_down = height < 0;
  at.take(2);
  header.bits = static_cast<int>(at.number(2));
  header.masks = header.bits == 16 ? Masks{0x7c00, 0x3e0, 0x1f} : Masks{0xff0000, 0xff00, 0xff};
  if (core) return header;
  header.compression = at.number(4);
  const double across = at.seek(38).number(4);
  header.resolution = Resolution::of(across, at.number(4), Resolution::inches_per_metre);
  header.colors = at.number(4);
  if (header.compression == bit_fields || header.compression == alpha_bit_fields) {
    const bool has_alpha = header.size >= 56 || header.compression == alpha_bit_fields;
    at.seek(file_header_size + info_header_size);
    for (int k = 0; k < (has_alpha ? 4 : 3); ++k) header.masks[k] = at.number(4);
  }
  return header;
}

void check_kind(const BmpHeader& header) {
  const int bits = header.bits;
  const bool fields = header.compression == bit_fields || header.compression == alpha_bit_fields;
  const bool plain =
      header.compression == none && (bits == 1 || bits == 2 || bits == 4 || bits == 8);
  const bool direct =
      (header.compression == none || fields) && (bits == 16 || bits == 24 || bits == 32);
  const bool runs = (header.compression == runs_of_8 && bits == 8) ||
                    (header.compression == runs_of_4 && bits == 4);
  if (!plain && !direct && !runs) {
    fail("a BMP of ", bits, " bits with compression ", header.compression, " is not supported");
  }
}

std::string read_profile(Cursor at, const BmpHeader& header) {
  if (header.size != v5_header_size || at.seek(70).take(4) != "DEBM") return {};
  const std::size_t offset = at.seek(126).number(4);
  const std::size_t size = at.number(4);
  return std::string(at.seek(file_header_size + offset).take(size));
}

Palette read_palette(Cursor at, const BmpHeader& header) {
  const std::size_t most = 1U << header.bits;
  Palette palette{std::vector<Rgba>(header.colors == 0 ? most : std::min(header.colors, most))};
  at.seek(file_header_size + header.size);
  for (Rgba& color : palette.colors) {
    const unsigned bgr = at.number(header.size == core_header_size ? 3 : 4);
    color = {std::uint8_t(bgr >> 16U), std::uint8_t(bgr >> 8U), std::uint8_t(bgr), 255};
  }
  return palette;
}

void read_runs(Cursor& at, const BmpHeader& header, std::uint8_t* indices) {
  std::fill_n(indices, header.height * header.width, 0);
  std::int64_t x = 0;
  std::int64_t y = 0;
  const auto put = [&](unsigned index) {
    if (x < header.width) indices[(header.row(y) * header.width) + x++] = index;
  };
  while (y < header.height) {
    const unsigned repeats = at.number(1);
    const std::uint8_t code = at.number(1);
    if (repeats != 0) {
      for (unsigned k = 0; k < repeats; ++k)
        put(packed_sample(&code, k % (8 / header.bits), header.bits));
    } else if (code == 0) {
      x = 0;
      ++y;
    } else if (code == 1) {
      return;
    } else if (code == 2) {
      x += at.number(1);
      y += at.number(1);
    } else {
      const std::string_view literal = at.take((code * header.bits + 15) / 16 * 2);
      for (unsigned k = 0; k < code; ++k) put(packed_sample(literal.data(), k, header.bits));
    }
  }
}

void read_row(std::string_view row, const BmpHeader& header, int channels, bool shifts,
              std::uint8_t* to) {
  if (header.bits == 8) {
    std::ranges::copy(row, to);
    return;
  }
  if (header.bits == 24 && header.compression == none) {
    for (std::size_t k = 0; k < row.size(); k += 3) std::reverse_copy(&row[k], &row[k] + 3, to + k);
    return;
  }
  if (header.bits < 8) {
    for (std::int64_t x = 0; x < header.width; ++x)
      to[x] = packed_sample(row.data(), x, header.bits);
    return;
  }
  Cursor at(row, std::endian::little);
  for (std::int64_t x = 0; x < header.width; ++x) {
    const std::uint32_t pixel = at.number(header.bits / 8);
    for (int k = 0; k < channels; ++k) {
      const std::uint32_t mask = header.masks[k];
      const int shift = std::countr_zero(mask) % 32;
      const std::uint64_t value = (pixel & mask) >> shift;
      const std::uint64_t white = mask >> shift;
      if (white == 255 || white == 0) {
        *to++ = value;
      } else {
        *to++ = shifts ? value * 256 / (white + 1) : value * 255 / white;
      }
    }
  }
}

/// BMP stores grey as a palette: of black and white, or with each level at its own index.
bool is_gray(const Palette& palette) {
  const std::size_t step = palette.colors.size() == 2 ? 255 : 1;
  for (std::size_t k = 0; k < palette.colors.size(); ++k) {
    const auto level = static_cast<std::uint8_t>(k * step);
    if (palette.colors[k] != Rgba{level, level, level, 255}) return false;
  }
  return true;
}

class BmpDecoder final : public Decoder {
 public:
  BmpDecoder(Source& source, const DecodeOptions& options)
      : at_(source.whole(), std::endian::little),
        bmp_(read_bmp_header(at_)),
        shifts_(options.shifts_samples) {
    check_kind(bmp_);
    if (options.spare_bits_are_alpha && bmp_.bits == 32 && bmp_.compression == none)
      bmp_.masks[3] = 0xff000000;
    const int direct_channels = bmp_.masks[3] != 0 ? 4 : 3;
    declare(DType::uint8, bmp_.height, bmp_.width, bmp_.bits <= 8 ? 1 : direct_channels, options);
    if (has_runs()) block_rows_ = rows();
    header_.color_space.icc = read_profile(at_, bmp_);
    header_.resolution = bmp_.resolution;
    if (bmp_.bits > 8) return;
    Palette palette = read_palette(at_, bmp_);
    if (!is_gray(palette)) {
      header_.samples = Samples::indices;
      header_.palette = std::move(palette);
    } else if (palette.colors.size() == 2) {
      header_.bilevel = true;
      header_.maxval = 1;
    }
  }

 private:
  [[nodiscard]] bool has_runs() const {
    return bmp_.compression == runs_of_8 || bmp_.compression == runs_of_4;
  }

  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    auto* row = reinterpret_cast<std::uint8_t*>(to);
    if (has_runs()) {
      read_runs(at_.seek(bmp_.pixels_at), bmp_, row);
      return;
    }
    for (std::int64_t y = first; y < first + count; ++y, row += row_bytes()) {
      at_.seek(bmp_.pixels_at + (bmp_.row(y) * bmp_.row_bytes()));
      read_row(at_.take((bmp_.width * bmp_.bits + 7) / 8), bmp_,
               static_cast<int>(channels_of(header_.shape)), shifts_, row);
    }
  }

  Cursor at_;
  BmpHeader bmp_;
  bool shifts_;
};

Encoded encode_bmp(const Tensor& image, const WriteOptions& options) {
  const std::int64_t channels = channels_of(image.shape());
  const bool has_alpha = channels % 2 == 0;
  const BmpHeader header{.size = has_alpha ? v4_header_size : info_header_size,
                         .width = image.shape()[1],
                         .height = image.shape()[0],
                         .bits = has_alpha ? 32 : static_cast<int>(8 * channels)};
  std::vector<Rgba> colors = options.palette.value_or(Palette{}).colors;
  for (int level = 0; channels == 1 && !options.palette && level < 256; ++level) {
    colors.emplace_back().fill(level);
  }
  const std::size_t pixels_at = file_header_size + header.size + (4 * colors.size());
  const std::size_t size = pixels_at + (header.height * header.row_bytes());
  if (size > largest_file) fail("BMP cannot hold over 4 GiB; TIFF can");

  std::string file = "BM";
  const auto put = [&](auto... fields) { (append_little_endian(file, fields, 4), ...); };
  Resolution resolution = options.resolution.value_or(Resolution{});
  if (!resolution.per_inch) resolution = {96, 96 * resolution.y / resolution.x};
  const auto per_metre = [](double per_inch) {
    return std::lround(std::min(per_inch * Resolution::inches_per_metre, 2e9));
  };
  put(size, 0, pixels_at, header.size, header.width, header.height, 1 | header.bits << 16,
      has_alpha ? bit_fields : none, size - pixels_at, per_metre(resolution.x),
      per_metre(resolution.y), colors.size(), 0);
  if (has_alpha) {
    put(0xff0000, 0xff00, 0xff, 0xff000000);
    file += "BGRs";
    file.resize(pixels_at);
  }
  for (const Rgba& color : colors) put(color[0] << 16 | color[1] << 8 | color[2]);

  file.resize(size);
  const std::array order = channels <= 2 ? std::array{0, 0, 0, 1} : std::array{2, 1, 0, 3};
  const char* pixel = image.data<char>();
  for (std::int64_t y = 0; y < header.height; ++y) {
    char* to = &file[pixels_at + (header.row(y) * header.row_bytes())];
    for (std::int64_t x = 0; x < header.width; ++x, pixel += channels) {
      for (int k = 0; k < header.bits / 8; ++k) *to++ = pixel[order[k]];
    }
  }
  return {std::move(file)};
}

}  // namespace

extern constexpr Codec bmp_codec{
    .name = "BMP",
    .extensions = {"bmp"},
    .recognizes = [](std::string_view head) { return head.starts_with("BM"); },
    .open = open_as<BmpDecoder>,
    .encode = encode_bmp,
    .holds = {.most_bytes = largest_file, .alpha = true, .palette = true, .resolution = true},
    .quantizes_photos = true,
};

}  // namespace halfpixel::io
