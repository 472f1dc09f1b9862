#include "plan/mapping.hpp"

#include <algorithm>
#include <cmath>

#include "halfpixel/plan.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel {
namespace {

/// A crop or a pad moves by whole pixels, which should not print as 78.99999999999999.
double tidied(double offset) {
  const double whole = std::round(offset);
  return std::abs(offset - whole) < 1e-9 ? whole + 0.0 : offset;
}

/// Returns the input's axis that the output's axis with this letter stems from. Without a layout,
/// it is the one so far from the end.
int set_axis(const Recipe& recipe, char letter, int from_end, Affine& forward, Affine& inverse) {
  const int axis = recipe.layout.empty()
                       ? std::max(static_cast<int>(recipe.origins.size()) - from_end, no_axis)
                       : axis_in(recipe.output_layout, letter);
  // An axis that a view has dropped or cut up is described as it last was.
  const int origin = axis != no_axis ? recipe.origins[axis] : axis_in(recipe.layout, letter);
  if (origin == no_axis) return no_axis;
  const auto [step, start] = recipe.maps[origin];
  const double offset = start + ((1 - step) / 2);
  inverse = {step, tidied(offset)};
  // Where all outputs sample one place, every coordinate goes to the output's middle.
  const auto length = static_cast<double>(axis == no_axis ? 1 : recipe.output.shape[axis]);
  forward = step == 0 ? Affine{0, length / 2} : Affine{1 / step, tidied(-offset / step)};
  return origin;
}

Mapping::Axes compose(Mapping::Axes first, const Mapping::Axes& second) {
  if (second.swaps_xy) std::swap(first.x, first.y);
  const auto chain = [](Affine a, Affine b) { return Affine{a.scale * b.scale, b(a.offset)}; };
  return {chain(first.x, second.x), chain(first.y, second.y), chain(first.z, second.z),
          first.swaps_xy != second.swaps_xy};
}

}  // namespace

Mapping compose(const Mapping& first, const Mapping& second) {
  return {compose(first.forward, second.forward), compose(second.inverse, first.inverse)};
}

Mapping Plan::mapping() const { return mapping_of(recipe()); }

Mapping mapping_of(const Recipe& recipe) {
  Mapping result;
  auto& [forward, inverse] = result;
  const int x = set_axis(recipe, 'W', 1, forward.x, inverse.x);
  const int y = set_axis(recipe, 'H', 2, forward.y, inverse.y);
  set_axis(recipe, 'D', 3, forward.z, inverse.z);
  // In every layout the height comes before the width.
  forward.swaps_xy = inverse.swaps_xy = x != no_axis && y != no_axis && x < y;
  if (inverse.swaps_xy) std::swap(inverse.x, inverse.y);
  return result;
}

}  // namespace halfpixel
