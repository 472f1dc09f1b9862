#include "recipe/recipe.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/overloaded.hpp"
#include "core/text.hpp"

namespace halfpixel {
namespace {

bool reads_inside(const Taps& taps, std::int64_t length) {
  const auto last = static_cast<std::int32_t>(length - 1);
  std::int32_t signs = 0;
  for (const Tap& tap : taps.all()) signs |= tap.index | (last - tap.index);
  return signs >= 0;
}

bool reads_inside(const Step& step, const Shape& shape) {
  return std::visit(Overloaded{
      [&](const Gather& gather) {
        return std::ranges::all_of(gather.indices, [&](std::int32_t index) {
          return index >= Gather::outside && index < shape.at(gather.axis);
        });
      },
      [&](const Filter& filter) {
        const std::int64_t length = shape.at(filter.axis);
        return reads_inside(filter.taps, length) &&
               (!filter.tail || reads_inside(filter.tail->taps, length));
      },
      [&]<class Kind>(const Kind& kind)
        requires requires { kind.axes; }
      {
        return std::ranges::all_of(kind.axes, [&](const Joint::Axis & axis) {
          return reads_inside(axis.taps, shape.at(axis.axis));
        });
      },
      [&](const Reshape& reshape) { return element_count(reshape.shape) == element_count(shape); },
      [](const auto&) { return true; },
      },
      step);
}

/// Adds a step that is known to fit.
void push(Recipe& recipe, Step step) {
  TensorType next = type_after(step, recipe.output);
  if (element_count(next.shape) == 0) fail("the output would be empty: ", next.shape);
  if (is_view(step) || std::holds_alternative<Stack>(step) ||
      next.shape.size() != recipe.origins.size()) {
    std::vector<int> origins = continued_axes(step, recipe.output.shape);
    for (int& axis : origins) axis = axis == no_axis ? no_axis : recipe.origins[axis];
    recipe.origins = std::move(origins);
  }
  if (const auto* convert = std::get_if<Convert>(&step)) recipe.white *= convert->factor;
  recipe.output = std::move(next);
  recipe.steps.push_back(std::move(step));
}

}  // namespace

Recipe::Recipe(TensorType type)
    : input(type),
      output(std::move(type)),
      white(white_of(input.dtype)),
      maps(input.shape.size()),
      origins(input.shape.size()) {
  std::iota(origins.begin(), origins.end(), 0);
}

void Recipe::add(Step step) {
  if (!reads_inside(step, output.shape)) throw std::logic_error("a step reads outside its input");
  push(*this, std::move(step));
}

void Recipe::append(Recipe next, std::span<const int> axes) {
  for (int axis = 0; axis < std::ssize(next.maps); ++axis) {
    const int here = axes.empty() ? axis : axes[axis];
    if (here != no_axis) move_axis(here, next.maps[axis]);
  }
  const std::int64_t first = std::ssize(steps);
  for (const Span& span : next.profile_steps)
    profile_steps.push_back({first + span.begin, first + span.end});
  for (Step& step : next.steps) {
    if (!axes.empty()) renumber_axes(step, axes);
    push(*this, std::move(step));
  }
  if (profile.empty()) profile = std::move(next.profile);
  if (next.modelled_bound) modelled_bound = modelled_bound.value_or(0) + *next.modelled_bound;
}

void Recipe::move_axis(int axis, AxisMap map) {
  if (origins[axis] == no_axis) return;
  AxisMap& whole = maps[origins[axis]];
  whole = {whole.step * map.step, whole.start + (whole.step * map.start)};
}

}  // namespace halfpixel
