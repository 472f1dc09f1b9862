#pragma once

#include <string_view>

#include "core/limits.hpp"

namespace halfpixel::io {

inline constexpr std::string_view max_bytes_help =
    "Limit on each file, array and table of taps (default 4G)";

}  // namespace halfpixel::io
