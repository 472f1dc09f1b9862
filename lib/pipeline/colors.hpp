// Colours by name, for --fill and --background. Unlike numbers, they suit any type and channels.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halfpixel {

/// Red, green, blue and alpha, from 0 to 255.
using Paint = std::array<double, 4>;

/// A name, #rgb, #rrggbb, #rrggbbaa or rgb(R,G,B). Nothing for what starts as numbers do.
std::optional<Paint> parse_paint(std::string_view text);
std::string text_of(const Paint& paint);

/// A request holds a colour in its list of numbers, behind a marker.
std::vector<double> as_numbers(const Paint& paint);
std::optional<Paint> paint_in(std::span<const double> numbers);

}  // namespace halfpixel
