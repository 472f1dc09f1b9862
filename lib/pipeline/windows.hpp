// Where crops and pads lie.
#pragma once

#include <cstdint>

#include "pipeline/steps.hpp"

namespace halfpixel {

/// A rectangle in a picture's coordinates. What lies beyond the picture is padding.
struct Window {
  Corner first;
  Size size;
};

/// `rounding` serves where the step has none.
Window window_of(const step::Crop& crop, Size picture, CropRounding rounding);

/// A centred picture has the odd pixel after it. Throws if the picture does not fit.
/// A rule may place it by its size before the last resize.
Window window_of(const step::Pad& pad, Size picture, std::optional<Size> resized_from = {});

}  // namespace halfpixel
