#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/bytes.hpp"
#include "io/codecs.hpp"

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

  /// The bytes that follow the header's last separator.
  Text raster(std::size_t size) {
    if (rest_.starts_with('#')) skip_comment();
    // A header that was printed on Windows ends in two bytes.
    const bool crlf = rest_.starts_with("\r\n") && rest_.size() == size + 2;
    const Text bytes = Cursor(rest_, std::endian::big).seek(crlf ? 2 : 1).take(size);
    rest_ = {bytes.end(), rest_.end()};
    return bytes;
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

struct Header {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t channels = 1;
  unsigned maxval = 1;
};

Header read_pam_header(Words& words) {
  Header header;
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

void read_bitmap(Words& words, bool plain, Tensor& image) {
  const std::int64_t width = image.shape()[1];
  const std::int64_t row_bytes = (width + 7) / 8;
  const Text rows = plain ? Text{} : words.raster(row_bytes * image.shape()[0]);
  for (std::int64_t k = 0; k < image.size(); ++k) {
    const unsigned black =
        plain ? words.number(1) : packed_sample(&rows[k / width * row_bytes], k % width, 1);
    image.data<std::uint8_t>()[k] = black != 0 ? 0 : 255;
  }
}

void read_raster(Words& words, std::endian order, Tensor& image) {
  const Text raster = words.raster(image.byte_size());
  std::memcpy(image.data(), raster.data(), raster.size());
  convert_byte_order(image, order);
}

/// Any maxval is white, so samples are stretched to the type's range.
template <class Sample>
void read_levels(Words& words, bool plain, unsigned maxval, Tensor& image) {
  constexpr double white = std::numeric_limits<Sample>::max();
  if (!plain) read_raster(words, std::endian::big, image);
  if (!plain && maxval == white) return;
  for (Sample& sample : std::span(image.data<Sample>(), image.size())) {
    const unsigned value = plain ? words.number() : sample;
    if (value > maxval)
      fail("damaged Netpbm file: the sample ", value, " is over the maxval ", maxval);
    sample = static_cast<Sample>(std::rint(static_cast<double>(value) / maxval * white));
  }
}

Tensor read_floats(Words& words, const Header& header, const ReadOptions& options) {
  Tensor image = new_image(DType::float32, header.height, header.width, header.channels, options);
  read_raster(words, words.number<double>() < 0 ? std::endian::little : std::endian::big, image);
  return upright(std::move(image), {.mirrors_y = true});
}

Tensor read_integers(Words& words, char kind, const Header& header, const ReadOptions& options) {
  if (header.maxval < 1 || header.maxval > 65535)
    fail("the maxval ", header.maxval, " is not from 1 to 65535");
  const bool wide = header.maxval > 255;
  const bool plain = kind <= '3';
  Tensor image = new_image(wide ? DType::uint16 : DType::uint8, header.height, header.width,
                           header.channels, options);
  if (kind == '1' || kind == '4') {
    read_bitmap(words, plain, image);
  } else {
    (wide ? read_levels<std::uint16_t> : read_levels<std::uint8_t>)(words, plain, header.maxval,
                                                                    image);
  }
  return image;
}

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

}  // namespace

Decoded decode_netpbm(Text file, const ReadOptions& options) {
  const char kind = file[1];
  const bool floats = kind == 'f' || kind == 'F';
  Words words(file.substr(2));
  Header header;
  if (kind == '7') {
    header = read_pam_header(words);
  } else {
    header = {words.number(), words.number(), kind == '3' || kind == '6' || kind == 'F' ? 3 : 1};
    if (!floats && kind != '1' && kind != '4') header.maxval = words.number();
  }
  Decoded image;
  image.tensor =
      floats ? read_floats(words, header, options) : read_integers(words, kind, header, options);
  if (words.starts_another_image()) refuse_frames("a Netpbm file of several images");
  return image;
}

std::string encode_netpbm(const Tensor& image, Format format) {
  const Shape& shape = image.shape();
  const std::int64_t channels = channels_of(shape);
  const std::string size = concat("\n", shape[1], " ", shape[0], "\n");
  if (format == Format::pbm) return concat("P4", size, packed_bits(image));
  Tensor raster = upright(Tensor(image.view()), {.mirrors_y = format == Format::pfm});
  convert_byte_order(raster, format == Format::pfm ? std::endian::little : std::endian::big);

  constexpr std::array tuple_types{"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
  const int maxval = image.dtype() == DType::uint8 ? 255 : 65535;
  std::string file = concat(channels == 1 ? "P5" : "P6", size, maxval, "\n");
  if (format == Format::pfm) file = concat(channels == 1 ? "Pf" : "PF", size, "-1.0\n");
  if (format == Format::pam) {
    file = concat("P7\nWIDTH ", shape[1], "\nHEIGHT ", shape[0], "\nDEPTH ", channels, "\nMAXVAL ",
                  maxval, "\nTUPLTYPE ", tuple_types.at(channels - 1), "\nENDHDR\n");
  }
  file += bytes_of(raster);
  return file;
}

}  // namespace halfpixel::io
