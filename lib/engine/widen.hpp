#pragma once

#include <span>
#include <vector>

#include "recipe/steps.hpp"

namespace halfpixel {

/// Steps that give the same bytes, in the forms that the kernels take. A sum whose types they lack
/// runs in its own precision between two conversions, which spares a kernel for each type.
/// Empty if the steps are in those forms already.
std::vector<Step> widened(std::span<const Step> steps, TensorType input);

}  // namespace halfpixel
