// What a format can hold of an output, judged from its header.
#pragma once

#include <string>
#include <vector>

#include "io/files.hpp"

namespace halfpixel::io {

bool holds_palette(Format format, const Palette& palette);
bool holds_dtype(Format format, DType dtype);

/// Whether no image's rules apply.
bool holds_as_array(Format format, const std::optional<Scan>& scan);

/// Refuses, with the flag that converts it, what the format cannot hold.
void check_holds(Format format, DType dtype, const Shape& shape, Samples samples,
                 const std::optional<Scan>& scan);

/// Takes out what has no place in the output, and names for people each part that mattered.
std::vector<std::string> fit_metadata(Format format, std::int64_t channels, Metadata& metadata);

}  // namespace halfpixel::io
