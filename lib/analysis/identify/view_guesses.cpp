#include "analysis/identify/view_guesses.hpp"

#include <algorithm>
#include <cstring>

#include "halfpixel/plan.hpp"
#include "pipeline/poses.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr std::int64_t most_views = 256;
constexpr std::int64_t most_channels = 4;

View view_at(const Dense& stack, const std::string& layout, std::int64_t index) {
  const Shape shape(stack.shape.end() - std::ssize(layout), stack.shape.end());
  const std::int64_t offset = index * element_count(shape) * size_of(stack.dtype);
  return {static_cast<const std::byte*>(stack.data) + offset, stack.dtype, shape};
}

/// For each view, the first pose that makes it of the first view in every output. Empty if one has
/// none.
std::vector<std::string_view> poses_in(const Reading& reading, std::int64_t count,
                                       const std::string& layout) {
  std::vector<std::string_view> names(count);
  for (const Pose& pose : all_poses) {
    const Request request{.layout = layout, .tiles = concat("views,poses=", pose.name)};
    std::vector<bool> fits(count, true);
    for (const Example& example : reading.examples) {
      const View first = view_at(example.output, layout, 0);
      const Tensor posed = Plan(request, first.shape, first.dtype).run(first, 1);
      const bool keeps_shape = std::ranges::equal(std::span(posed.shape()).subspan(1), first.shape);
      for (std::int64_t k = 0; k < count; ++k) {
        fits[k] = fits[k] && keeps_shape &&
                  std::memcmp(posed.view().data, view_at(example.output, layout, k).data,
                              posed.size() * size_of(first.dtype)) == 0;
      }
    }
    for (std::int64_t k = 0; k < count; ++k) {
      if (fits[k] && names[k].empty()) names[k] = pose.name;
    }
    if (std::ranges::count(names, std::string_view()) == 0) return names;
  }
  return {};
}

/// With a list that repeats itself written once.
std::string views_rule(std::span<const std::string_view> names) {
  std::size_t period = 1;
  while (names.size() % period != 0 ||
         !std::ranges::equal(names.subspan(period), names.first(names.size() - period)))
    ++period;
  return concat("views,poses=", join(names.first(period), ":"), ",copies=", names.size() / period);
}

}  // namespace

std::optional<Reading> first_views(const Reading& reading, bool has_channels) {
  const Shape& shape = reading.lead().output.shape;
  const int axis = static_cast<int>(shape.size()) - (has_channels ? 4 : 3);
  if (axis < 0 || axis > 2 || shape[axis] < 2 || shape[axis] > most_views) return std::nullopt;
  const std::int64_t count = shape[axis];
  // Those are the channels of one picture, or its rows.
  if (!has_channels && (count == 3 || shape.back() <= most_channels)) return std::nullopt;
  const std::string layout =
      !has_channels ? "HW" : (shape[axis + 1] <= most_channels ? "CHW" : "HWC");
  const auto stacks = [&](const Example& example) {
    const Shape& input = example.input.shape;
    const Shape& own = example.output.shape;
    return (input.size() == 2 || (input.size() == 3 && input[2] <= most_channels)) &&
           own.size() == shape.size() &&
           (!has_channels || own[axis + 1 + axis_in(layout, 'C')] <= most_channels) &&
           own[axis] == count && element_count({own.begin(), own.begin() + axis}) == 1;
  };
  if (!std::ranges::all_of(reading.examples, stacks)) return std::nullopt;

  const std::vector<std::string_view> names = poses_in(reading, count, layout);
  if (names.empty() && count != 5 && count != 10) return std::nullopt;
  const int height = axis + 1 + axis_in(layout, 'H');
  const std::string rule = names.empty() ? concat(count == 5 ? "five_crop" : "ten_crop",
                                                  ",size=", shape[height + 1], "x", shape[height])
                                         : views_rule(names);
  Reading firsts = reading;
  firsts.views = {concat(rule, ",batch=", axis), names.empty()};
  for (Example& example : firsts.examples)
    example.output = Dense(Tensor(view_at(example.output, layout, 0)));
  return firsts;
}

}  // namespace halfpixel::diagnosis
