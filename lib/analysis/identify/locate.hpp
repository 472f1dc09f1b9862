// Measures where an output lies in its input, whatever the filter and the levels.
#pragma once

#include <optional>

#include "pipeline/windows.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel::diagnosis {

struct Location {
  /// From the output to the input.
  AxisMap x;
  AxisMap y;
  /// The part of the output that is clear of any padding.
  Window interior;
};

/// Both are seen as HWC. Nothing where either is too small to tell, or they show different things.
std::optional<Location> locate(const View& input, const View& output);

}  // namespace halfpixel::diagnosis
