// Radiance pictures: three bytes of colour that share a byte of exponent.
#include <algorithm>
#include <cmath>

#include "io/bytes.hpp"
#include "io/codec.hpp"

namespace halfpixel::io {
namespace {

using Text = std::string_view;

class HdrDecoder final : public Decoder {
 public:
  HdrDecoder(Source& source, const DecodeOptions& options) : at_(source.whole(), std::endian::big) {
    for (Text text = line(); !text.empty(); text = line()) {
      if (text.starts_with("FORMAT=") && text != "FORMAT=32-bit_rle_rgbe") {
        fail("an HDR file whose colours are not RGBE is not supported");
      }
    }
    std::vector<Text> words = split(line(), ' ');
    std::erase(words, Text{});
    if (words.size() != 4 || words[0] != "-Y" || words[2] != "+X") {
      fail("an HDR file that does not start at the top left is not supported");
    }
    declare(DType::float32, parse_integer(words[1]), parse_integer(words[3]), 3, options);
    for (int exponent = 1; exponent < 256; ++exponent) {
      factors_[exponent] = std::ldexp(1.0F, exponent - 136);
    }
  }

 private:
  Text line() {
    const Text text = at_.take(at_.rest().find('\n'));
    at_.take(1);
    return text;
  }

  /// Such a row has the runs of each of the four bytes apart.
  void unpack_row(std::string& planes) {
    if (at_.number(4) % 0x10000 != planes.size() / 4)
      fail("damaged HDR file: a row of another length");
    for (std::size_t filled = 0; filled < planes.size();) {
      const unsigned code = at_.number(1);
      const std::size_t count = code > 128 ? code - 128 : code;
      if (count == 0 || count > planes.size() - filled)
        fail("damaged HDR file: a run leaves its row");
      if (code > 128) {
        std::fill_n(&planes[filled], count, at_.take(1)[0]);
      } else {
        at_.take(count).copy(&planes[filled], count);
      }
      filled += count;
    }
  }

  void decode(std::int64_t /*first*/, std::int64_t count, std::byte* to) override {
    const std::int64_t width = header_.shape[1];
    auto* value = reinterpret_cast<float*>(to);
    std::string planes(4 * width, 0);
    for (std::int64_t y = 0; y < count; ++y) {
      const bool has_runs = width >= 8 && width < 0x8000 && Cursor(at_).number(3) >> 7U == 0x404;
      if (has_runs) unpack_row(planes);
      const auto* byte = reinterpret_cast<const std::uint8_t*>(
          has_runs ? planes.data() : at_.take(4 * width).data());
      const std::int64_t apart = has_runs ? width : 1;
      for (std::int64_t x = 0; x < width; ++x, byte += has_runs ? 1 : 4) {
        const float factor = factors_[byte[3 * apart]];
        for (int k = 0; k < 3; ++k) *value++ = static_cast<float>(byte[k * apart]) * factor;
      }
    }
  }

  Cursor at_;
  std::array<float, 256> factors_{};
};

}  // namespace

extern constexpr Codec hdr_codec{
    .name = "HDR",
    .extensions = {"hdr"},
    .recognizes =
        [](Text head) { return head.starts_with("#?RADIANCE") || head.starts_with("#?RGBE"); },
    .open = open_as<HdrDecoder>,
};

}  // namespace halfpixel::io
