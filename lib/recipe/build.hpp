// Short ways to write common steps.
#pragma once

#include <algorithm>
#include <cstdint>

#include "recipe/filters.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel {

/// Nearest along `axis`: output i is source `index_of(i)`, clamped to the axis.
template <class IndexOf>
void add_nearest(Recipe& recipe, int axis, std::int64_t outputs, IndexOf index_of) {
  Gather gather{axis};
  gather.indices.reserve(outputs);
  for (std::int64_t i = 0; i < outputs; ++i) {
    const auto index = static_cast<std::int64_t>(index_of(i));
    gather.indices.push_back(
        static_cast<std::int32_t>(clamp_index(index, recipe.output.shape[axis])));
  }
  recipe.add(std::move(gather));
}

/// Samples `first` to `first + count` of an axis; those beyond its ends are `Gather::outside`.
inline std::vector<std::int32_t> window(std::int64_t first, std::int64_t count,
                                        std::int64_t length) {
  std::vector<std::int32_t> indices;
  indices.reserve(count);
  for (std::int64_t index = first; index < first + count; ++index) {
    indices.push_back(index >= 0 && index < length ? static_cast<std::int32_t>(index)
                                                   : Gather::outside);
  }
  return indices;
}

/// Puts `fill` in the place of each sample along `axis` for which `is_blank(i)`.
template <class IsBlank>
void add_blanks(Recipe& recipe, int axis, double fill, IsBlank is_blank) {
  const std::int64_t length = recipe.output.shape[axis];
  Gather gather{axis, window(0, length, length), {fill}};
  for (std::int32_t& index : gather.indices) index = is_blank(index) ? Gather::outside : index;
  if (std::ranges::min(gather.indices) == Gather::outside) recipe.add(std::move(gather));
}

/// Orders axes so that nothing between their passes is larger than both the input and the output.
template <class Axis>
void shrink_first(std::vector<Axis>& axes) {
  std::ranges::stable_partition(axes, [](const Axis& axis) { return axis.output < axis.input; });
}

/// Changes the type, unless it is already `store.dtype`.
inline void add_cast(Recipe& recipe, Store store) {
  if (recipe.output.dtype != store.dtype) recipe.add(Convert{store});
}

}  // namespace halfpixel
