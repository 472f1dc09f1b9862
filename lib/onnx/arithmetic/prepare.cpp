#include "onnx/arithmetic/prepare.hpp"

#include <algorithm>

#include "engine/reorder.hpp"
#include "kernels/reference.hpp"
#include "recipe/build.hpp"

namespace halfpixel::graph {
namespace {

void crop_before(Recipe& recipe, int axis, Taps& taps) {
  if (taps.all().empty()) return;
  const auto [first, last] = std::ranges::minmax(taps.all(), {}, &Tap::index);
  const std::int64_t count = last.index - first.index + 1;
  const std::int64_t length = recipe.output.shape[axis];
  // The crop is a copy too.
  if (count > length - (length / 16)) return;
  for (Tap& tap : taps.all()) tap.index -= first.index;
  recipe.add(Gather{axis, window(first.index, count, length)});
}

}  // namespace

Recipe with_early_crops(Recipe recipe) {
  crop_early(recipe);
  Recipe result(recipe.input);
  for (Step& step : recipe.steps) {
    if (auto* const filter = std::get_if<Filter>(&step); filter != nullptr && !filter->tail)
      crop_before(result, filter->axis, filter->taps);
    if (auto* const joint = std::get_if<Joint>(&step)) {
      for (auto& [axis, taps] : joint->axes) crop_before(result, axis, taps);
    }
    result.add(std::move(step));
  }
  crop_early(result);
  return result;
}

Taps taps_of(SplinePrefilter prefilter, std::int64_t length) {
  // A sample weighs nothing this far away, so one column serves for impulses twice as far apart,
  // also across the ends of a periodic axis.
  constexpr std::int64_t reach = 63;
  constexpr std::int64_t window = (2 * reach) + 1;
  std::int64_t columns = std::min(window, length);
  while (length % columns != 0 && length % columns < window) ++columns;

  Tensor impulses(DType::float64, {length, columns});
  for (std::int64_t at = 0; at < impulses.size(); ++at)
    impulses.set(at, at / columns % columns == at % columns ? 1 : 0);
  Recipe recipe({DType::float64, impulses.shape()});
  prefilter.axis = 0;
  recipe.add(std::move(prefilter));
  const Tensor responses = run_reference(recipe, impulses.view());

  Taps taps;
  for (std::int64_t i = 0; i < length; ++i) {
    for (std::int64_t k = 0; k < std::min(window, length); ++k) {
      const std::int64_t index = length <= window ? k : (i - reach + k + length) % length;
      const double weight = responses.at((i * columns) + (index % columns));
      if (std::abs(weight) > 1e-12) taps.add(index, weight);
    }
    taps.close_output();
  }
  return taps;
}

}  // namespace halfpixel::graph
