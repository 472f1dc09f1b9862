// The table of options, by name.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/options.hpp"

namespace halfpixel {

using OptionNames = std::span<const std::string_view>;

/// Each of these sets the geometry, so a group has at most one.
inline constexpr auto geometry_options = std::to_array<std::string_view>(
    {"size", "shape", "scale", "spacing", "short-edge", "fit", "cover", "size-rule"});

/// These cannot go with a profile.
inline constexpr auto native_options = std::to_array<std::string_view>(
    {"mode", "coord", "offsets", "nearest", "antialias", "cubic-a", "edge"});

/// Null if there is none. `name` is spelled with `-`.
const Option* find_option(std::string_view name);

/// Those of `names` that a group sets.
std::vector<std::string_view> given_options(const Request& group, OptionNames names);

/// At least 1.
std::int64_t parse_length(std::string_view text);

/// The layout in capitals. Throws if it is not one of the known ones.
std::string parse_layout(std::string_view text);

}  // namespace halfpixel
