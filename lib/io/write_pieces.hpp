#pragma once

#include <span>
#include <string>
#include <string_view>

namespace halfpixel::io {

/// As `write_bytes`, for a file that lies in several places in memory.
void write_pieces(const std::string& path, std::span<const std::string_view> bytes);

}  // namespace halfpixel::io
