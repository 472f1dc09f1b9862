#pragma once

#include <optional>

#include "kernels/kernel.hpp"

namespace halfpixel {

/// For a step whose output may be its dense input, so that nothing more need be held.
std::optional<WholeKernel> in_place_kernel_for(const Step& step, const TensorType& input);

}  // namespace halfpixel
