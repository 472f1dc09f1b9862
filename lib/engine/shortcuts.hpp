#pragma once

#include <vector>

#include "recipe/steps.hpp"

namespace halfpixel {

/// Steps that give the same bytes for less work, or none. There may be a further shortcut for them.
std::vector<Step> with_shortcut(std::span<const Step> steps, const TensorType& input);

}  // namespace halfpixel
