// Other libraries' words for ours. `parse_choice` takes them wherever their meaning is a choice.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halfpixel {

/// In lower case, with `-` for `_` and spaces, and without what a library puts before its
/// constants: "Image.Resampling.BICUBIC" is "bicubic", and "cv2.INTER_AREA" is "area".
std::string bare_word(std::string_view word);

/// The position of the choice that `word` stands for, though it may be spelled otherwise.
std::optional<std::size_t> find_meaning(std::string_view word,
                                        std::span<const std::string_view> choices);

/// The bare words that stand for one of the choices, theirs included.
std::vector<std::string> words_for(std::span<const std::string_view> choices);

}  // namespace halfpixel
