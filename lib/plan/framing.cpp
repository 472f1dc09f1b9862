// The steps that only move samples: flips, turns, crops, pads and the layout.
#include <algorithm>
#include <numeric>

#include "pipeline/windows.hpp"
#include "plan/value.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

struct Axes {
  int x;
  int y;
};

Axes plane_of(const Value& value, std::string_view flag) {
  if (value.axis_of('H') == no_axis)
    fail("--", flag, " needs a height, and the layout is ", value.recipe.output_layout);
  return {value.axis_of('W'), value.axis_of('H')};
}

void reverse(Recipe& recipe, int axis) {
  const std::int64_t length = recipe.output.shape[axis];
  check_tap_count(static_cast<double>(length));
  add_nearest(recipe, axis, length, [&](std::int64_t index) { return length - 1 - index; });
  recipe.move_axis(axis, {-1, static_cast<double>(length - 1)});
}

/// Keeps `count` samples from `first` on, and pads what lies beyond the ends.
void add_window(Value& value, int axis, std::int64_t first, std::int64_t count, PadMode mode,
                const std::vector<double>& fill) {
  const std::int64_t length = value.shape()[axis];
  if (first == 0 && count == length) return;
  if (mode == PadMode::constant) {
    Gather gather{axis, window(first, count, length)};
    if (first < 0 || first + count > length) {
      const Subject subject = value.subject();
      gather.fill = subject.fill_of(fill_levels(value, subject, fill));
      gather.channel_axis = value.axis_of('C');
      check_fit("--fill", gather.fill, value.dtype());
    }
    value.recipe.add(std::move(gather));
  } else {
    add_nearest(value.recipe, axis, count, [&](std::int64_t index) {
      if (mode == PadMode::clamp) return first + index;
      return mode == PadMode::reflect ? reflect_index(first + index, length)
                                      : mirror_index(first + index, length);
    });
  }
  value.recipe.move_axis(axis, {1, static_cast<double>(first)});
}

void add_window(Value& value, Axes axes, const Window& window, PadMode mode,
                const std::vector<double>& fill) {
  const auto& [first, size] = window;
  check_tap_count(static_cast<double>(std::max(size.width, size.height)));
  // Rows first, so that whole ones are picked or filled and the two steps make one sweep.
  add_window(value, axes.y, first.y, size.height, mode, fill);
  add_window(value, axes.x, first.x, size.width, mode, fill);
}

Size size_of(const Value& value, Axes axes) {
  return {value.shape()[axes.x], value.shape()[axes.y]};
}

}  // namespace

void add_step(Value& value, const step::Mirror& mirror) {
  reverse(value.recipe, mirror.direction == Flip::horizontal
                            ? value.axis_of('W')
                            : plane_of(value, step::Mirror::flag).y);
}

void add_step(Value& value, const step::Turn& turn) {
  Recipe& recipe = value.recipe;
  const auto [x, y] = plane_of(value, step::Turn::flag);
  // Rows are reversed for free, and columns are not.
  if (turn.quarters != 3) reverse(recipe, y);
  if (turn.quarters == 2) return reverse(recipe, x);
  Rearrange view{std::vector<int>(value.shape().size())};
  std::iota(view.order.begin(), view.order.end(), 0);
  std::swap(view.order[x], view.order[y]);
  recipe.add(std::move(view));
  if (turn.quarters == 3) reverse(recipe, y);
}

void add_step(Value& value, const step::Crop& crop) {
  const Axes axes = plane_of(value, step::Crop::flag);
  const Conventions conventions =
      crop.like.empty() ? Conventions{} : Profile(crop.like).conventions();
  add_window(value, axes, window_of(crop, size_of(value, axes), conventions.crop_rounding),
             PadMode::constant, crop.fill);
}

void add_step(Value& value, const step::Pad& pad) {
  const Axes axes = plane_of(value, step::Pad::flag);
  add_window(value, axes, window_of(pad, size_of(value, axes), value.resized_from),
             pad.mode.value_or(PadMode::constant), pad.fill);
}

void add_step(Value& value, const step::Arrange& arrange) {
  std::string from = value.recipe.output_layout;
  std::string to = arrange.layout;
  if (to.empty()) to = from == "HWC" ? "HW" : from;
  const auto has = [](const std::string& layout, char letter) {
    return axis_in(layout, letter) != no_axis;
  };
  // A stack of pictures reads as a batch, until it is asked for as a clip.
  if (has(to, 'T') && !has(from, 'T')) std::ranges::replace(from, 'N', 'T');
  for (const char letter : std::string_view("CWHDTN")) {
    const int axis = axis_in(from, letter);
    if (axis == no_axis || has(to, letter) || value.shape()[axis] == 1) continue;
    fail("--out-layout ", to, " leaves out the ", letter, " axis, whose length is ",
         value.shape()[axis]);
  }
  Rearrange view;
  for (const char letter : to) view.order.push_back(axis_in(from, letter));
  if (from != to) value.recipe.add(std::move(view));
  value.recipe.output_layout = std::move(to);
}

}  // namespace halfpixel
