#pragma once

#include <string>
#include <string_view>

#include "halfpixel/tensor.hpp"
#include "io/metadata.hpp"

namespace halfpixel::io {

/// Where the block is damaged or lacks the tag, XMP's copy of it counts, as in Pillow.
Orientation exif_orientation(std::string_view exif, std::string_view xmp = {});

std::optional<Resolution> exif_resolution(std::string_view exif);

/// An EXIF block that holds nothing else.
std::string exif_block(Orientation orientation);

View seen_upright(View view, Orientation orientation);
Tensor upright(Tensor image, Orientation orientation);

/// Whether a JPEG's multi-picture block lists stereo or panorama views. Previews, depth maps and
/// gain maps are not views.
bool lists_several_views(std::string_view block);

}  // namespace halfpixel::io
