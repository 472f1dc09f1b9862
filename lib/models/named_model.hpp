// The options `preset` and `preprocessor`, for every interface.
#pragma once

#include <string_view>

#include "pipeline/text.hpp"

namespace halfpixel {

/// Puts a model's steps in the place of either option, if `text` has one. Returns the reader that
/// goes with them, or nothing.
std::string_view expand_model(RequestText& text);

}  // namespace halfpixel
