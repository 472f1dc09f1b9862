// Whether writing to a file would change or lose anything.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace halfpixel::io {

/// Whether the path is a regular file of just these bytes.
bool holds_pieces(const std::string& path, std::span<const std::string_view> pieces);
/// Whether it is these bytes or their start.
bool holds_start_of_pieces(const std::string& path, std::span<const std::string_view> pieces);

}  // namespace halfpixel::io
