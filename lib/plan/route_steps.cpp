// Finds a request's route from the recipe of each of its steps.
#include <numeric>

#include "core/overloaded.hpp"
#include "pipeline/ruled_box.hpp"
#include "plan/mapping.hpp"
#include "plan/resolve.hpp"
#include "plan/route_state.hpp"
#include "plan/value.hpp"
#include "recipe/filters.hpp"

namespace halfpixel {
namespace {

std::int64_t length_along(const Shape& shape, const std::string& layout, int axis) {
  const int place = axis_in(layout, route_letters[axis]);
  return place == no_axis ? 1 : shape[place];
}

/// Leaves a value as it is, but with a recipe that starts there.
void restart_recipe(Value& value) {
  value.input_spacing = value.subject().spacing;
  Recipe fresh(value.recipe.output);
  fresh.layout = fresh.output_layout = value.recipe.output_layout;
  fresh.white = value.recipe.white;
  fresh.missing = value.recipe.missing;
  value.recipe = std::move(fresh);
}

/// What an axis of this length shows of the other side, without the ends that cut nothing.
Interval cuts_of(std::int64_t length, Affine to_other, std::int64_t other_length) {
  Interval seen = Interval{}.within(length).through(to_other);
  if (seen.low <= 0) seen.low = -Interval::endless;
  if (seen.high >= static_cast<double>(other_length)) seen.high = Interval::endless;
  return seen;
}

/// Each output takes the pixel under its centre. A `window` may cut the input, or pass its edge.
Route::State route_by_centres(const Recipe& recipe, bool is_window) {
  Route::State state{axis_in(recipe.layout, 'D') != no_axis, mapping_of(recipe)};
  const auto& [forward, inverse] = state.mapping;
  for (const int axis : {0, 1, 2}) {
    const int source = state.partner(axis);
    const std::int64_t from = length_along(recipe.input.shape, recipe.layout, source);
    const std::int64_t to = length_along(recipe.output.shape, recipe.output_layout, axis);
    const Affine back = along(inverse, source);
    state.input[source].length = from;
    auto& [picks, content] = state.output[axis];
    picks.resize(to);
    for (std::int64_t k = 0; k < to; ++k) {
      const std::int64_t pixel = pixel_at(back(static_cast<double>(k) + 0.5));
      const auto inside = static_cast<std::int32_t>(clamp_index(pixel, from));
      picks[k] = is_window && pixel != inside ? Gather::outside : inside;
    }
    if (!is_window) continue;
    state.input[source].kept = cuts_of(to, back, from);
    content = cuts_of(from, along(forward, axis), to);
  }
  return state;
}

/// Takes the recipe's own picks, if it does no more than pick.
bool adopt_picks(Route::State& state, const Recipe& recipe) {
  const auto only_picks = [](const Step& step) {
    return std::holds_alternative<Gather>(step) || std::holds_alternative<Convert>(step) ||
           std::holds_alternative<Keep>(step) || std::holds_alternative<Clip>(step);
  };
  if (!std::ranges::all_of(recipe.steps, only_picks)) return false;
  for (const int axis : {0, 1, 2}) {
    std::vector<std::int32_t> picks(state.input[axis].length);
    std::iota(picks.begin(), picks.end(), 0);
    for (const Step& step : recipe.steps) {
      const auto* const gather = std::get_if<Gather>(&step);
      if (gather == nullptr || gather->axis != axis_in(recipe.layout, route_letters[axis]))
        continue;
      std::vector<std::int32_t> next = gather->indices;
      for (std::int32_t& pick : next) pick = pick < 0 ? pick : picks[pick];
      picks = std::move(next);
    }
    state.output[axis].picks = std::move(picks);
  }
  return true;
}

/// Whether picks differ from those under the centres only where two pixels are as near.
bool only_breaks_ties(const Route::State& picked, const Route::State& centred) {
  constexpr double slack = 0.01;
  for (const int axis : {0, 1, 2}) {
    if (picked.output_length(axis) != centred.output_length(axis)) return false;
    const Affine back = along(centred.mapping.inverse, axis);
    if (std::abs(along(picked.mapping.inverse, axis).offset - back.offset) > slack) return false;
    for (std::int64_t k = 0; k < centred.output_length(axis); ++k) {
      const std::int32_t pick = picked.output[axis].picks[k];
      if (pick != centred.output[axis].picks[k] &&
          (pick < 0 || std::abs(pick + 0.5 - back(static_cast<double>(k) + 0.5)) > 0.5 + slack)) {
        return false;
      }
    }
  }
  return true;
}

/// The same resize by each nearest that its framework has, with its keys and without.
std::vector<step::Resize> nearest_twins(step::Resize resize) {
  if (resize.like.empty()) {
    resize.native.mode = Mode::nearest;
    resize.native.antialias.reset();
    resize.native.cubic_a.reset();
    return {resize};
  }
  const Framework& framework = Profile(resize.like).framework();
  const std::string keys = resize.like.substr(std::min(resize.like.find(','), resize.like.size()));
  std::vector<step::Resize> twins;
  for (const FrameworkMode& mode : framework.modes) {
    if (mode.family != Family::nearest || mode.name.empty()) continue;
    resize.like = concat(framework.name, ":", mode.name, keys);
    twins.push_back(resize);
    resize.like = concat(framework.name, ":", mode.name);
    if (!keys.empty()) twins.push_back(resize);
  }
  return twins;
}

/// Breaks ties as the framework's own centred nearest does, which its users resize masks with.
void adopt_twin(Route::State& state, const step::Resize& resize, const Value& before) {
  for (const step::Resize& twin : nearest_twins(resize)) {
    Value value = before;
    try {
      add_step(value, twin);
    } catch (const Error&) {
      continue;  // Its nearest does not take these keys, or this type.
    }
    Route::State picked = state;
    picked.mapping = mapping_of(value.recipe);
    if (adopt_picks(picked, value.recipe) &&
        (twin.like.empty() || only_breaks_ties(picked, state))) {
      state.output = std::move(picked.output);
      return;
    }
  }
}

Route::State route_of_resize(Value& value, const step::Resize& resize) {
  const Value before = value;
  add_step(value, resize);
  const bool has_region = !resize.roi.empty() || !resize.box.empty() || picks_box(resize.geometry);
  Route::State state = route_by_centres(value.recipe, has_region);
  if (!adopt_picks(state, value.recipe)) adopt_twin(state, resize, before);
  return state;
}

}  // namespace

Route::State route_of(const Request& request, const TensorType& input) {
  const Pipeline pipeline = lower(request);
  const Plan whole = cached_plan(request, input.shape, input.dtype);
  if (pipeline.has<step::Tile>()) fail("--tiles makes several pictures, and a route leads to one");
  if (axis_in(whole.input_layout(), 'W') == no_axis)
    fail("masks and boxes need the axes of ", input.shape, " by name; give --layout");
  Subject subject = subject_of(pipeline, input);
  subject.layout = whole.input_layout();
  Value value(std::move(subject));
  Route::State state = route_by_centres(value.recipe, false);

  const auto add_moving = [&](const auto& kind, bool is_window) {
    add_step(value, kind);
    Route::State next = route_by_centres(value.recipe, is_window);
    adopt_picks(next, value.recipe);
    state = compose(state, next);
  };
  const std::vector<std::size_t>& groups = pipeline.groups;
  for (std::size_t k = 0; k < pipeline.steps.size(); ++k) {
    if (k > 0 && !groups.empty() && groups[k] != groups[k - 1]) value.gained_channels = false;
    restart_recipe(value);
    std::visit(
        Overloaded{
            [&](const step::Resize& kind) { state = compose(state, route_of_resize(value, kind)); },
            [&](const step::Mirror& kind) { add_moving(kind, false); },
            [&](const step::Turn& kind) { add_moving(kind, false); },
            [&](const step::Crop& kind) { add_moving(kind, true); },
            [&](const step::Pad& kind) { add_moving(kind, true); }, [](const step::Tile&) {},
            [](const step::Patch&) {}, [](const step::Outputs&) {},
            [&](const auto& kind) { add_step(value, kind); }},
        pipeline.steps[k]);
  }
  return state;
}

}  // namespace halfpixel
