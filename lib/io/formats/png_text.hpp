// The metadata that PNG writers put in tEXt, zTXt and iTXt chunks. Each is given with its name.
#pragma once

#include <string>
#include <string_view>

namespace halfpixel::io {

/// Empty for a chunk of another kind.
std::string_view png_keyword(std::string_view chunk);

/// As much of the text as can be unpacked, up to a limit. Empty for an empty `chunk`.
std::string png_text(std::string_view chunk);

/// The bytes of ImageMagick's "Raw profile": a name, a length and then lines of hexadecimal.
std::string raw_profile(std::string_view text);

}  // namespace halfpixel::io
