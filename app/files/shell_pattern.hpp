#pragma once

#include <span>
#include <string>

namespace halfpixel::files {

/// Whether a shell may have made the first two of these words from one pattern, as it makes
/// "a.jpg b.jpg" of "*.jpg".
bool may_come_from_one_pattern(std::span<const std::string> words);

}  // namespace halfpixel::files
