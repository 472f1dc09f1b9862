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

/// Where the edges of an output lie in its input, if the resize put its samples at the centres.
inline std::pair<double, double> source_span(const AxisMap& map, std::int64_t outputs) {
  const double first = map.start + 0.5 - (map.step / 2);
  return {first, first + (map.step * static_cast<double>(outputs))};
}

enum class Places : std::uint8_t { usual, all };

/// Both are seen as HWC. Nothing where either is too small to tell, or they show different things.
std::optional<Location> locate(const View& input, const View& output, Places places = Places::all);

}  // namespace halfpixel::diagnosis
