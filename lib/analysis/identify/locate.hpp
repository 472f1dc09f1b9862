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
  /// The share of the output's variance that this leaves unexplained.
  double misfit = 0;
};

enum class Places : std::uint8_t { usual, all };

/// Both are seen as HWC. Nothing where either is too small to tell, or they show different things.
std::optional<Location> locate(const View& input, const View& output, Places places = Places::all);

}  // namespace halfpixel::diagnosis
