#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/request.hpp"

namespace halfpixel {

std::vector<std::string_view> layouts_of_rank(std::size_t rank);

/// The layout in capitals. Throws if it is not one of the known ones.
std::string parse_layout(std::string_view text);

/// The layout that the request names or that the shape implies. Throws where it is ambiguous.
std::string layout_of(const Request& request, const Shape& shape);

/// For a geometry that addresses axes by number: a layout whose N and C axes are not among
/// those that change, or nothing.
std::string layout_keeping(const Shape& shape, const std::vector<int>& changing_axes);

}  // namespace halfpixel
