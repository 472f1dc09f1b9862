#include "recipe/steps.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/overloaded.hpp"
#include "core/strided.hpp"

namespace halfpixel {
namespace {

/// An axis survives a reshape if it keeps its length, and as many samples lie after it.
std::vector<int> surviving_axes(const Shape& from, const Shape& to) {
  std::vector<int> axes(to.size(), no_axis);
  for (int axis = 0, next = 0; axis < std::ssize(to); ++axis) {
    for (int source = next; source < std::ssize(from) && axes[axis] == no_axis; ++source) {
      if (from[source] != to[axis] || split_at(from, source).inner != split_at(to, axis).inner)
        continue;
      axes[axis] = source;
      next = source + 1;
    }
  }
  return axes;
}

}  // namespace

TensorType type_after(const Step& step, TensorType input) {
  std::visit(
      Overloaded{
          [&](const Gather& gather) { input.shape[gather.axis] = std::ssize(gather.indices); },
          [&](const Filter& filter) {
            input.shape[filter.axis] = filter.taps.outputs();
            input.dtype = filter.arithmetic.store.dtype;
          },
          [&](const Joint& joint) {
            for (const auto& [axis, taps] : joint.axes) input.shape[axis] = taps.outputs();
            input.dtype = joint.arithmetic.store.dtype;
          },
          [&](const Pool& pool) {
            for (const auto& [axis, taps] : pool.axes) input.shape[axis] = taps.outputs();
          },
          [&](const Convert& convert) { input.dtype = convert.store.dtype; },
          [](const Alpha&) {},
          [&](const SplinePrefilter&) { input.dtype = DType::float64; },
          [](const Keep&) {},
          [](const Clip&) {},
          [&](const Stack& stack) { input = stack.output; },
          [&](const Blend& blend) { --input.shape[blend.channel_axis]; },
          [&](const Normalize&) { input.dtype = DType::float32; },
          [&](const WeighValid& weigh) {
            input.shape.push_back(2);
            input.dtype = weigh.dtype;
          },
          [&](const DivideValid&) { input.shape.pop_back(); },
          [&](const Rearrange& rearrange) {
            Shape shape;
            for (const int axis : rearrange.order)
              shape.push_back(axis == no_axis ? 1 : input.shape[axis]);
            input.shape = std::move(shape);
          },
          [&](const Reshape& reshape) { input.shape = reshape.shape; },
      },
      step);
  return input;
}

TensorType type_after(std::span<const Step> steps, TensorType input) {
  for (const Step& step : steps) input = type_after(step, std::move(input));
  return input;
}

std::vector<int> continued_axes(const Step& step, const Shape& input) {
  if (const auto* rearrange = std::get_if<Rearrange>(&step)) return rearrange->order;
  if (const auto* reshape = std::get_if<Reshape>(&step))
    return surviving_axes(input, reshape->shape);
  if (const auto* stack = std::get_if<Stack>(&step))
    return std::vector<int>(stack->output.shape.size(), no_axis);
  std::vector<int> axes(input.size());
  std::iota(axes.begin(), axes.end(), 0);
  axes.resize(type_after(step, {.shape = input}).shape.size(), no_axis);
  return axes;
}

void renumber_axes(Step& step, std::span<const int> axes) {
  if (is_view(step)) throw std::logic_error("a view's axes cannot be renumbered");
  const auto renumber = [&](int& axis) { axis = axis == no_axis ? no_axis : axes[axis]; };
  const auto move = [&](int& axis) {
    renumber(axis);
    if (axis == no_axis) throw std::logic_error("a step works along an axis that is not there");
  };
  std::visit(
      [&](auto& kind) {
        if constexpr (requires { kind.axis; }) move(kind.axis);
        if constexpr (requires { kind.channel_axis; }) renumber(kind.channel_axis);
        if constexpr (requires { kind.axes; }) {
          for (Joint::Axis& part : kind.axes) move(part.axis);
        }
        if constexpr (requires { kind.apart; }) std::ranges::for_each(kind.apart, move);
      },
      step);
  if (auto* const filter = std::get_if<Filter>(&step); filter != nullptr && filter->tail) {
    renumber(filter->tail->width_axis);
    renumber(filter->tail->channel_axis);
  }
}

}  // namespace halfpixel
