#include "plan/make_recipe.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "plan/color.hpp"
#include "plan/geometry.hpp"
#include "plan/layout.hpp"
#include "plan/steps_after.hpp"
#include "profiles/native.hpp"

namespace halfpixel {
namespace {

bool needs_layout(const Request& request) {
  return changes_color(request) || request.crop || request.pad || request.mean.size() > 1 ||
         request.std.size() > 1 || !request.out_layout.empty();
}

/// The library whose colour conversions a profile's users call, or nothing.
std::string_view color_library(const Request& request) {
  if (request.like.empty()) return {};
  const Profile profile(request.like);
  const std::string_view name = profile.framework().name;
  return name == "torchvision" && profile.value("input") == "pil" ? "pillow" : name;
}

/// Turns a request for HW into the same for HWC.
void append_channel_axis(Request& request) {
  request.layout = "HWC";
  if (request.axes.empty() && (!request.shape.empty() || request.scale.size() > 1)) {
    request.axes = {0, 1};
  }
  for (int& axis : request.axes) axis += axis < 0 ? 2 : 0;
}

/// The steps of `--color` and `--cast`. `request` becomes the one that their result is resized by.
Recipe steps_before(Request& request, TensorType input) {
  if (!request.background.empty() && !changes_color(request)) {
    fail("--background needs --color rgb, bgr or gray");
  }
  const bool appends_axis =
      request.layout == "HW" && changes_color(request) && request.color != Color::gray;
  if (appends_axis) {
    append_channel_axis(request);
    input.shape.push_back(1);
  }
  Recipe recipe(std::move(input));
  recipe.appends_axis = appends_axis;
  if (const auto axis = request.layout.find('C'); axis != std::string::npos) {
    if (changes_color(request)) {
      add_color(recipe, request, static_cast<int>(axis), color_library(request));
    }
  } else if (changes_color(request) && request.color != Color::gray) {
    fail("--color needs a channel axis, and the layout is ", request.layout);
  }
  if (request.cast) add_exact_cast(recipe, *request.cast);
  return recipe;
}

/// About how many taps an axis needs. It counts on a filter widening, which not all do.
double expected_taps(const Call& call, const CallAxis& axis) {
  const Family family = call.like ? call.like->mode_entry().family : Family::nearest;
  const auto length = static_cast<double>(std::max(axis.input, axis.output));
  switch (family) {
    // Native filters are counted exactly, once their width is known.
    case Family::nearest: return static_cast<double>(axis.output);
    case Family::linear:
    case Family::area: return 2 * length;
    case Family::cubic: return 4 * length;
    default: return 8 * length;
  }
}

/// Tables take time and memory for each position, so what is too large is refused before them.
void check_size(const Call& call) {
  const Request& request = call.request;
  Shape shape;
  for (const CallAxis& axis : call.axes) shape.push_back(axis.output);
  if (shape != call.input.shape) check_limit("the resized array", call.input.dtype, shape);
  for (const CallAxis& axis : call.axes) {
    if (axis.changes()) check_tap_count(expected_taps(call, axis));
  }
  for (const Size size : {request.crop.value_or(Size{}), request.pad.value_or(Size{})}) {
    check_tap_count(static_cast<double>(std::max(size.width, size.height)));
  }
}

}  // namespace

Recipe make_recipe(const Request& request, const TensorType& input) {
  Request resizing = request;
  if (needs_layout(request)) resizing.layout = layout_of(request, input.shape);
  Recipe before = steps_before(resizing, input);

  const Call call = resolve(resizing, before.output);
  check_size(call);
  Recipe recipe = call.like ? call.like->framework().recipe(call) : native_recipe(call);
  recipe.layout = call.layout;
  if (call.like) recipe.profile = call.like->text();

  recipe.input = std::move(before.input);
  recipe.appends_axis = before.appends_axis;
  recipe.steps.insert(recipe.steps.begin(), std::make_move_iterator(before.steps.begin()),
                      std::make_move_iterator(before.steps.end()));
  add_steps_after(recipe, call);
  check_limit("the output", recipe.output.dtype, recipe.arranged_shape());
  return recipe;
}

}  // namespace halfpixel
