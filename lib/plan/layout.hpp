// What the axes of a shape mean, where nobody has said.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/request.hpp"

namespace halfpixel {

/// Channels first and last lead. A clip's layout is never guessed, so none is here.
std::vector<std::string_view> layouts_of_rank(std::size_t rank);

/// The layout that is `stated`, or an image's, or the one that the shape plainly has, or the one
/// among a framework's `own`. Otherwise this throws, with both readings.
std::string layout_of(const Shape& shape, std::string_view stated = {}, bool image = false,
                      std::span<const std::string_view> own = {});

/// The layout that is `stated`, or else the likeliest letters. Unlike a resize, an analysis loses
/// little by a wrong guess, so no shape is refused.
std::string likely_layout(const Shape& shape, std::string_view stated = {});

/// Orders the readings of a shape, from 0 for a picture with few channels to 3 for a volume.
int oddness_of(std::string_view layout, const Shape& shape);

/// For a geometry that addresses axes by number: a layout whose N and C axes are not among
/// those that change, or nothing.
std::string layout_keeping(const Shape& shape, const std::vector<int>& changing_axes);

}  // namespace halfpixel
