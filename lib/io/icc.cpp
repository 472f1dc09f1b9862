#include "io/icc.hpp"

#include "io/bytes.hpp"

namespace halfpixel::io {
namespace {

/// Version 2 has ASCII, and version 4 a list of translations in UTF-16, of which this is the first.
std::string icc_text(std::string_view tag) {
  Cursor cursor(tag, std::endian::big);
  const bool is_wide = tag.starts_with("mluc");
  std::size_t bytes = cursor.seek(is_wide ? 20 : 8).number(4);
  if (is_wide) cursor.seek(cursor.number(4));
  constexpr std::size_t most_letters = 200;
  std::string text;
  for (const std::size_t width = is_wide ? 2 : 1; bytes >= width; bytes -= width) {
    const std::uint32_t code = cursor.number(width);
    if (code == 0 || text.size() == most_letters) break;
    text += code < 0x80 ? static_cast<char>(code) : '?';
  }
  return text;
}

}  // namespace

std::optional<std::string> icc_description(std::string_view profile) {
  constexpr std::size_t tag_table = 128;
  try {
    Cursor cursor(profile, std::endian::big);
    for (std::uint32_t count = cursor.seek(tag_table).number(4); count > 0; --count) {
      const std::string_view name = cursor.take(4);
      const std::uint32_t offset = cursor.number(4);
      const std::uint32_t size = cursor.number(4);
      if (name == "desc") return icc_text(cursor.seek(offset).take(size));
    }
  } catch (const Error&) {
    return std::nullopt;  // A profile is never applied, so a damaged one is no fault.
  }
  return std::nullopt;
}

}  // namespace halfpixel::io
