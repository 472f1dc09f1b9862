#include <algorithm>
#include <array>
#include <charconv>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"

namespace halfpixel::io {
namespace {

using Text = std::string_view;

constexpr Text separators = " \t\r\n\v\f#";

/// The words of a header, and of a plain file's pixels.
class Words {
 public:
  explicit Words(Text text) : rest_(text) {}

  Text next(std::size_t longest = Text::npos) {
    skip_blanks();
    if (rest_.empty()) fail_truncated();
    const Text word = rest_.substr(0, longest);
    const std::size_t length = std::min(word.find_first_of(separators), word.size());
    rest_.remove_prefix(length);
    return word.substr(0, length);
  }

  template <class Number = std::uint32_t>
  Number number(std::size_t longest = Text::npos) {
    const Text word = next(longest);
    Number value{};
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc{} || end != word.end()) fail("damaged Netpbm file: expected a number");
    return value;
  }

  /// What follows the last word, from its separator on.
  Text rest() {
    if (rest_.starts_with('#')) skip_comment();
    if (rest_.empty()) fail_truncated();
    return rest_;
  }

  bool starts_another_image() {
    skip_blanks();
    return rest_.starts_with('P');
  }

 private:
  void skip_comment() { rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size())); }

  void skip_blanks() {
    while (!rest_.empty() && separators.find(rest_[0]) != Text::npos) {
      if (rest_[0] == '#') {
        skip_comment();
      } else {
        rest_.remove_prefix(1);
      }
    }
  }

  Text rest_;
};

struct PnmHeader {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t channels = 1;
  unsigned maxval = 1;
  std::endian order = std::endian::big;
  /// Of the separator that ends the header.
  std::int64_t end = 0;
};

PnmHeader read_pam_header(Words& words) {
  PnmHeader header;
  for (Text key = words.next(); key != "ENDHDR"; key = words.next()) {
    if (key == "WIDTH") header.width = words.number();
    if (key == "HEIGHT") header.height = words.number();
    if (key == "DEPTH") header.channels = words.number();
    if (key == "MAXVAL") header.maxval = words.number();
    if (key.starts_with("CMYK")) fail("a PAM of CMYK is not supported");
  }
  if (header.channels < 1 || header.channels > 4)
    fail("a PAM of depth ", header.channels, " is not supported");
  return header;
}

bool is_bitmap(char kind) { return kind == '1' || kind == '4'; }
bool holds_floats(char kind) { return kind == 'f' || kind == 'F'; }

PnmHeader parse_header(Text start) {
  const char kind = start[1];
  Words words(start.substr(2));
  PnmHeader header;
  if (kind == '7') {
    header = read_pam_header(words);
  } else {
    header = {words.number(), words.number(), kind == '3' || kind == '6' || kind == 'F' ? 3 : 1};
    if (holds_floats(kind) && words.number<double>() < 0) header.order = std::endian::little;
    if (!holds_floats(kind) && !is_bitmap(kind)) header.maxval = words.number();
  }
  header.end = words.rest().data() - start.data();
  if (header.maxval < 1 || header.maxval > 65535)
    fail("the maxval ", header.maxval, " is not from 1 to 65535");
  return header;
}

/// Comments can make a header of any length.
PnmHeader read_pnm_header(Source& source) {
  try {
    return parse_header(source.head(4096));
  } catch (const Error&) {
    return parse_header(source.whole());
  }
}

void check_single_image(Words rest) {
  if (rest.starts_another_image()) refuse_frames("a Netpbm file of several images");
}

class NetpbmDecoder final : public Decoder {
 public:
  NetpbmDecoder(Source& source, const DecodeOptions& options)
      : source_(source), kind_(source.head(2)[1]), pnm_(read_pnm_header(source)) {
    const bool wide = pnm_.maxval > 255;
    const DType levels = wide ? DType::uint16 : DType::uint8;
    declare(holds_floats(kind_) ? DType::float32 : levels, pnm_.height, pnm_.width, pnm_.channels,
            options);
    header_.bilevel = is_bitmap(kind_);
    const bool is_short = !holds_floats(kind_) && pnm_.maxval != (wide ? 65535 : 255);
    if (is_short && (header_.bilevel || !options.ignores_maxval)) header_.maxval = pnm_.maxval;
    if (kind_ <= '3') {
      words_.emplace(source.whole().substr(pnm_.end));
      stretches_ = options.ignores_maxval && !wide;
    } else {
      find_raster();
    }
  }

 private:
  [[nodiscard]] std::int64_t stored_row_bytes() const {
    return is_bitmap(kind_) ? (pnm_.width + 7) / 8 : row_bytes();
  }

  std::string text_at(std::int64_t offset, std::int64_t count) {
    std::string text(count, 0);
    text.resize(source_.read_at(offset, text.data(), count));
    return text;
  }

  void find_raster() {
    const std::int64_t size = rows() * stored_row_bytes();
    // A header that was printed on Windows ends in two bytes.
    const bool crlf = source_.length() == pnm_.end + 2 + size && text_at(pnm_.end, 2) == "\r\n";
    raster_ = pnm_.end + (crlf ? 2 : 1);
    if (source_.length() < raster_ + size) fail_truncated();
    check_single_image(Words(text_at(raster_ + size, 4096)));
  }

  void read_stored(std::int64_t first, std::int64_t count, void* to) {
    const std::int64_t bytes = count * stored_row_bytes();
    if (source_.read_at(raster_ + (first * stored_row_bytes()), to, bytes) != bytes)
      fail_truncated();
  }

  void check_level(unsigned level) const {
    if (level > pnm_.maxval)
      fail("damaged Netpbm file: the sample ", level, " is over the maxval ", pnm_.maxval);
  }

  /// In a bitmap, 1 is black.
  void read_bits(std::int64_t first, std::span<std::uint8_t> samples) {
    const std::int64_t count = std::ssize(samples) / pnm_.width;
    std::string packed(words_ ? 0 : count * stored_row_bytes(), 0);
    if (!words_) read_stored(first, count, packed.data());
    for (std::int64_t y = 0, k = 0; y < count; ++y) {
      for (std::int64_t x = 0; x < pnm_.width; ++x) {
        samples[k++] = (words_ ? words_->number(1)
                               : packed_sample(&packed[y * stored_row_bytes()], x, 1)) == 0;
      }
    }
  }

  template <class Sample>
  void finish_levels(std::span<Sample> samples) {
    if (!words_) {
      if (pnm_.maxval != std::numeric_limits<Sample>::max()) check_level(std::ranges::max(samples));
      return;
    }
    for (Sample& sample : samples) {
      const unsigned level = words_->number();
      check_level(level);
      sample = stretches_ ? level * 255 / pnm_.maxval : level;
    }
  }

  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    const std::size_t samples = count * pnm_.width * pnm_.channels;
    if (is_bitmap(kind_)) {
      read_bits(first, {reinterpret_cast<std::uint8_t*>(to), samples});
    } else if (holds_floats(kind_)) {
      for (std::int64_t y = 0; y < count; ++y)
        read_stored(rows() - 1 - first - y, 1, to + (y * row_bytes()));
      convert_byte_order(to, count * row_bytes(), header_.dtype, pnm_.order);
    } else {
      if (!words_) {
        read_stored(first, count, to);
        convert_byte_order(to, count * row_bytes(), header_.dtype, pnm_.order);
      }
      if (header_.dtype == DType::uint8) {
        finish_levels(std::span(reinterpret_cast<std::uint8_t*>(to), samples));
      } else {
        finish_levels(std::span(reinterpret_cast<std::uint16_t*>(to), samples));
      }
    }
    if (words_ && first + count == rows()) check_single_image(*words_);
  }

  Source& source_;
  char kind_;
  PnmHeader pnm_;
  std::int64_t raster_ = 0;
  /// The samples of a plain file.
  std::optional<Words> words_;
  bool stretches_ = false;
};

std::string packed_bits(const Tensor& image) {
  const std::int64_t width = image.shape()[1];
  const std::int64_t row_bytes = (width + 7) / 8;
  std::string rows(row_bytes * image.shape()[0], 0);
  for (std::int64_t k = 0; k < image.size(); ++k) {
    const std::uint8_t level = image.data<std::uint8_t>()[k];
    if (level != 0 && level != 255)
      fail("PBM cannot hold grey; write PGM, or keep two levels with --mode nearest");
    const std::int64_t x = k % width;
    if (level == 0) rows[(k / width * row_bytes) + (x / 8)] |= static_cast<char>(0x80 >> (x % 8));
  }
  return rows;
}

std::string size_line(const Tensor& image) {
  return concat("\n", image.shape()[1], " ", image.shape()[0], "\n");
}

int maxval_of(const Tensor& image) { return image.dtype() == DType::uint8 ? 255 : 65535; }

Encoded with_raster(std::string file, const Tensor& image, std::endian order) {
  const std::size_t start = file.size();
  file += bytes_of(image);
  convert_byte_order(reinterpret_cast<std::byte*>(&file[start]), image.byte_size(), image.dtype(),
                     order);
  return {std::move(file)};
}

Encoded encode_pbm(const Tensor& image, const WriteOptions& /*options*/) {
  return {concat("P4", size_line(image), packed_bits(image))};
}

Encoded encode_pnm(const Tensor& image, const WriteOptions& /*options*/) {
  return with_raster(concat(channels_of(image.shape()) == 1 ? "P5" : "P6", size_line(image),
                            maxval_of(image), "\n"),
                     image, std::endian::big);
}

Encoded encode_pam(const Tensor& image, const WriteOptions& /*options*/) {
  constexpr std::array tuple_types{"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
  const Shape& shape = image.shape();
  const std::int64_t channels = channels_of(shape);
  return with_raster(
      concat("P7\nWIDTH ", shape[1], "\nHEIGHT ", shape[0], "\nDEPTH ", channels, "\nMAXVAL ",
             maxval_of(image), "\nTUPLTYPE ", tuple_types.at(channels - 1), "\nENDHDR\n"),
      image, std::endian::big);
}

Encoded encode_pfm(const Tensor& image, const WriteOptions& /*options*/) {
  constexpr Orientation bottom_first{4};
  return with_raster(
      concat(channels_of(image.shape()) == 1 ? "Pf" : "PF", size_line(image), "-1.0\n"),
      upright(Tensor(image.view()), bottom_first), std::endian::little);
}

template <char... kinds>
bool is_of_kind(Text head) {
  return head.size() >= 3 && head[0] == 'P' && ((head[1] == kinds) || ...) &&
         Text(" \t\r\n#").find(head[2]) != Text::npos;
}

constexpr auto open_netpbm = open_as<NetpbmDecoder>;
constexpr unsigned integers = types(DType::uint8, DType::uint16);

}  // namespace

extern constexpr Codec pbm_codec{"PBM",       {"pbm"},    is_of_kind<'1', '4'>,
                                 open_netpbm, encode_pbm, {.color = false, .two_levels = true}};
extern constexpr Codec pgm_codec{"PGM",       {"pgm"},    is_of_kind<'2', '5'>,
                                 open_netpbm, encode_pnm, {.dtypes = integers, .color = false}};
extern constexpr Codec ppm_codec{"PPM",       {"ppm", "pnm"}, is_of_kind<'3', '6'>,
                                 open_netpbm, encode_pnm,     {.dtypes = integers}};
extern constexpr Codec pam_codec{"PAM",       {"pam"},    is_of_kind<'7'>,
                                 open_netpbm, encode_pam, {.dtypes = integers, .alpha = true}};
extern constexpr Codec pfm_codec{"PFM",       {"pfm"},    is_of_kind<'f', 'F'>,
                                 open_netpbm, encode_pfm, {.dtypes = types(DType::float32)}};

}  // namespace halfpixel::io
