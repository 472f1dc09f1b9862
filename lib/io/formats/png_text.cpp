#include "io/formats/png_text.hpp"

#include <zlib.h>

#include <charconv>
#include <cstdint>

namespace halfpixel::io {
namespace {

using Text = std::string_view;

/// What follows the first `count` separators.
Text after(Text text, char separator, int count = 1) {
  for (; count > 0; --count) {
    const std::size_t at = text.find(separator);
    text = at == Text::npos ? Text{} : text.substr(at + 1);
  }
  return text;
}

std::string inflated(Text packed) {
  uLongf size = 1 << 20;
  std::string text(size, 0);
  uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
             reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  text.resize(size);
  return text;
}

}  // namespace

Text png_keyword(Text chunk) {
  const Text name = chunk.substr(0, 4);
  if (name != "tEXt" && name != "zTXt" && name != "iTXt") return {};
  return chunk.substr(4, chunk.find('\0') - 4);
}

std::string png_text(Text chunk) {
  const Text rest = after(chunk, '\0');
  if (rest.size() < 2 || chunk.starts_with("tEXt")) return std::string(rest);
  if (chunk.starts_with("zTXt")) return inflated(rest.substr(1));
  // A flag and a method of compression, a language and a translated keyword come first.
  const Text text = after(rest.substr(2), '\0', 2);
  return rest[0] == 0 ? std::string(text) : inflated(text);
}

std::string raw_profile(Text text) {
  std::string digits(after(text, '\n', 3));
  std::erase(digits, '\n');
  std::string bytes;
  for (std::size_t k = 0; k + 1 < digits.size(); k += 2) {
    std::uint8_t byte = 0;
    std::from_chars(&digits[k], &digits[k + 2], byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace halfpixel::io
