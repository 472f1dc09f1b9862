#include "files/names.hpp"

#include <charconv>
#include <climits>

#include "core/text.hpp"

namespace halfpixel::files {
namespace {

using Text = std::string_view;

bool continues(unsigned char byte) { return (byte & 0xc0U) == 0x80; }

/// The bytes of the first character, or zero if they are not UTF-8.
std::size_t character_length(Text text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if (!continues(byte)) return 0;
    code = code << 6U | (byte & 0x3fU);
  }
  const bool is_overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return is_overlong || is_surrogate || code > 0x10ffff ? 0 : length;
}

bool is_control(Text character) {
  return character < " " || character == "\x7f" ||
         (character >= "\xc2\x80" && character < "\xc2\xa0");
}

std::string escaped(Text text, bool keeps_controls) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const Text character = text.substr(0, length == 0 ? 1 : length);
    if (length == 0) {
      result += "\\x" + to_hex(character);
    } else {
      result += !keeps_controls && is_control(character) ? "?" : character;
    }
    text.remove_prefix(character.size());
  }
  return result;
}

}  // namespace

std::string as_utf8(Text text) { return escaped(text, true); }

std::string printable(Text text) { return escaped(text, false); }

std::string to_hex(Text bytes) {
  constexpr Text digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {digits[byte >> 4U], digits[byte & 15U]};
  return text;
}

std::string from_hex(Text digits) {
  std::string bytes;
  for (std::size_t at = 0; at + 2 <= digits.size(); at += 2) {
    unsigned char byte = 0;
    std::from_chars(digits.data() + at, digits.data() + at + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  text.reserve((bytes.size() * 4 / 3) + 1);
  std::uint32_t bits = 0;
  int count = 0;
  for (const unsigned char byte : bytes) {
    bits = (bits << 8) | byte;
    for (count += 8; count >= 6; count -= 6) text += digits[(bits >> (count - 6)) & 63];
  }
  // Browsers need no padding.
  if (count > 0) text += digits[(bits << (6 - count)) & 63];
  return text;
}

std::uint64_t stable_hash(Text text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

std::string with_added_extension(const std::string& path, Text extension) {
  const std::size_t start = path.rfind('/') + 1;
  if (path.size() - start + extension.size() <= NAME_MAX) return concat(path, extension);
  const std::string ending = concat("-", stable_hash(Text(path).substr(start)), extension);
  std::size_t end = start + NAME_MAX - ending.size();
  while (end > start && continues(path[end])) --end;
  return path.substr(0, end) + ending;
}

}  // namespace halfpixel::files
