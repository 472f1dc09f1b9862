#include "halfpixel/mapping.hpp"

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

void set_axis(const Recipe& recipe, char letter, int from_end, Affine& forward, Affine& inverse) {
  const std::size_t axis =
      recipe.layout.empty() ? recipe.maps.size() - from_end : recipe.layout.find(letter);
  if (axis >= recipe.maps.size()) return;
  const auto [step, start] = recipe.maps[axis];
  const double offset = start + ((1 - step) / 2);
  inverse = {step, tidied(offset)};
  // Where all outputs sample one place, every coordinate goes to the output's middle.
  forward = step == 0 ? Affine{0, static_cast<double>(recipe.output.shape[axis]) / 2}
                      : Affine{1 / step, tidied(-offset / step)};
}

}  // namespace

Mapping Plan::mapping() const {
  Mapping result;
  set_axis(recipe(), 'W', 1, result.forward.x, result.inverse.x);
  set_axis(recipe(), 'H', 2, result.forward.y, result.inverse.y);
  set_axis(recipe(), 'D', 3, result.forward.z, result.inverse.z);
  return result;
}

}  // namespace halfpixel
