#pragma once

#include <vector>

#include "recipe/steps.hpp"

namespace halfpixel {

/// Where a pass along rows skips most of its pixels, as when it shrinks much without antialiasing:
/// the same steps, with a Gather that first packs the others side by side. Otherwise none.
std::vector<Step> with_columns_picked(std::span<const Step> steps, const TensorType& input);

}  // namespace halfpixel
