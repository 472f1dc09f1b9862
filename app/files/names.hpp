// A file's name is any bytes. These make text of it, and names of text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace halfpixel::files {

/// With \xNN for each byte that is not UTF-8.
std::string as_utf8(std::string_view text);

/// The same, and with ? for each line break or other control character.
std::string printable(std::string_view text);

std::string to_hex(std::string_view bytes);
/// Undoes `to_hex`.
std::string from_hex(std::string_view digits);
std::string to_base64(std::string_view bytes);

/// The same on every machine and in every release.
std::uint64_t stable_hash(std::string_view text);

/// `path` and `extension`. A name that would be too long has its end replaced by a hash.
std::string with_added_extension(const std::string& path, std::string_view extension);

}  // namespace halfpixel::files
