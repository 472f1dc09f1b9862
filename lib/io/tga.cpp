#include "io/bytes.hpp"
#include "io/stb.hpp"

namespace halfpixel::io {
namespace {

constexpr std::size_t header_size = 18;
constexpr std::size_t descriptor_at = 17;

}  // namespace

bool may_be_tga(std::string_view head) {
  if (head.size() < header_size) return false;
  Cursor at(head, std::endian::little);
  const unsigned has_palette = at.seek(1).number(1);
  const unsigned kind = at.number(1) & ~8U;  // That bit marks run lengths.
  const bool has_area = at.seek(12).number(2) != 0 && at.number(2) != 0;
  const unsigned bits = at.seek(16).number(1);
  return has_area && kind >= 1 && kind <= 3 && has_palette == (kind == 1 ? 1 : 0) &&
         (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32) && at.number(1) < 64;
}

Decoded decode_tga(std::string_view file, const ReadOptions& options) {
  // stb_image ignores both of these.
  if ((file[3] != 0 || file[4] != 0) && file[1] != 0)
    fail("a TGA whose palette starts past 0 is not supported");
  const bool right_to_left = (file[descriptor_at] & 0x10) != 0;
  return {{upright(decode_with_stb(Format::tga, file, options), {.mirrors_x = right_to_left})}};
}

}  // namespace halfpixel::io
