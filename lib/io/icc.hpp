#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace halfpixel::io {

/// The name that an ICC profile gives itself, with ? for what is not ASCII. Nothing if it has none.
std::optional<std::string> icc_description(std::string_view profile);

}  // namespace halfpixel::io
