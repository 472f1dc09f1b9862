#pragma once

#include <limits>
#include <string_view>

#include "halfpixel/request.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel {

/// In `Request::background`, the white of whatever type the input has.
inline constexpr double white_background = std::numeric_limits<double>::infinity();

/// Whether the request changes the channels. `index` is a matter for the decoder.
bool changes_color(const Request& request);

/// The steps of `--color`. `library` names the framework whose conversions to follow, if any.
void add_color(Recipe& recipe, const Request& request, int channel_axis, std::string_view library);

}  // namespace halfpixel
