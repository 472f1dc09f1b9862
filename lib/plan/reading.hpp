// What a request says of how its picture is opened, whether that is a file or a Pillow image.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "pipeline/pipeline.hpp"

namespace halfpixel {

struct Reader;

inline constexpr std::string_view native_reader = "native";

/// The values of --reader.
std::span<const std::string_view> reader_names();
std::string_view parse_reader(std::string_view word);
const Reader& find_reader(std::string_view name);

/// That of the first library which the pipeline follows and which has one.
std::string_view default_reader(const Pipeline& pipeline);

/// The colours that the pipeline asks for before it resamples, if any.
std::optional<Color> first_conversion(const Pipeline& pipeline);

/// Whether every step leaves the samples' meaning alone.
bool only_moves_pixels(const Pipeline& pipeline);

/// Whether a profile's library resizes palettes, bits and inks as they are stored.
bool resizes_as_stored(std::string_view profile);

/// Sets the mode of each such profile to nearest, and returns whether one had another.
bool force_nearest(Request& request);

}  // namespace halfpixel
