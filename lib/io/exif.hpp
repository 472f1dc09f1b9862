#pragma once

#include <string_view>

#include "halfpixel/tensor.hpp"

namespace halfpixel::io {

/// How a stored image is turned upright: transposed first, then mirrored.
struct Orientation {
  bool transposes = false;
  bool mirrors_x = false;
  bool mirrors_y = false;

  /// From the EXIF and TIFF tag. A value outside 1 to 8 turns nothing.
  static Orientation from_tag(unsigned value);
};

/// Where the block is damaged or lacks the tag, XMP's copy of it counts, as in Pillow.
Orientation exif_orientation(std::string_view exif, std::string_view xmp = {});

Tensor upright(Tensor image, Orientation orientation);

/// Whether the first directory of a classic TIFF file has a tag. libtiff makes some up.
bool has_tiff_tag(std::string_view file, unsigned tag);

/// Whether a JPEG's multi-picture block lists stereo or panorama views. Previews, depth maps and
/// gain maps are not views.
bool lists_several_views(std::string_view block);

}  // namespace halfpixel::io
