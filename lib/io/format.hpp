#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace halfpixel::io {

/// Those from `gif` on are only read.
enum class Format : std::uint8_t {
  npy,
  png,
  jpeg,
  tiff,
  webp,
  bmp,
  pbm,
  pgm,
  ppm,
  pam,
  pfm,
  gif,
  tga,
  hdr,
};

/// For people: "JPEG".
std::string_view name_of(Format format);

/// The words for the formats that can be written, which are also their extensions.
std::span<const std::string_view> output_format_words();
Format parse_output_format(std::string_view word);

/// The format that a file's extension stands for, in any letter case.
std::optional<Format> format_by_extension(std::string_view path);
/// The same, but throws unless it is one that can be written.
Format output_format_of(std::string_view path);

}  // namespace halfpixel::io
