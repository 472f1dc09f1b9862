#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace halfpixel::io {

/// As `write_bytes`, for a file that lies in several places in memory. `meanwhile` runs once
/// the bytes are on the disk, and if it throws, they do not take the path's place.
void write_pieces(
    const std::string& path, std::span<const std::string_view> bytes,
    const std::function<void()>& meanwhile = [] {});

}  // namespace halfpixel::io
