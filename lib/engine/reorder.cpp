#include "engine/reorder.hpp"

#include <algorithm>
#include <numeric>

#include "core/overloaded.hpp"

namespace halfpixel {
namespace {

using StepList = std::vector<Step>;

const Gather* plain_gather(const Step& step) {
  const auto* gather = std::get_if<Gather>(&step);
  return gather && std::ranges::min(gather->indices) >= 0 ? gather : nullptr;
}

/// Picks whole rows before picking within them, so that no row is made and then dropped.
void sort_gathers(StepList& steps) {
  const auto is_plain = [](const Step& step) { return plain_gather(step) != nullptr; };
  for (auto first = steps.begin(); first != steps.end();) {
    first = std::find_if(first, steps.end(), is_plain);
    const auto last = std::find_if_not(first, steps.end(), is_plain);
    // Sorting the variants themselves trips g++ 12's maybe-uninitialized warning.
    std::vector<Gather> run;
    for (auto step = first; step != last; ++step) run.push_back(std::get<Gather>(std::move(*step)));
    std::ranges::stable_sort(run, {}, &Gather::axis);
    for (Gather& gather : run) std::get<Gather>(*first++) = std::move(gather);
  }
}

/// Picks that drop samples go before the conversions that would be wasted on those.
void pick_before_converting(StepList& steps, const TensorType& input) {
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    auto place = step;
    while (place != steps.begin() && converts_any_value(place[-1])) --place;
    const Gather* const gather = place == step ? nullptr : plain_gather(*step);
    if (gather == nullptr) continue;
    const Shape shape = type_after(std::span(steps.begin(), place), input).shape;
    if (std::ssize(gather->indices) < shape[gather->axis]) std::rotate(place, step, step + 1);
  }
}

/// What becomes of a crop that meets an earlier step.
enum class Meeting : std::uint8_t { stops, passes, joins };

Meeting meeting(const Step& step, int axis) {
  const auto unless_channels = [&](int channel_axis, bool shares_axis = false) {
    if (channel_axis == axis) return Meeting::stops;
    return shares_axis ? Meeting::joins : Meeting::passes;
  };
  return std::visit(
      Overloaded{
          [&](const Gather& gather) {
            return unless_channels(gather.channel_axis, gather.axis == axis);
          },
          [&](const Filter& filter) {
            return unless_channels(filter.tail ? filter.tail->channel_axis : no_axis,
                                   filter.axis == axis);
          },
          [&](const Joint& joint) {
            // A cut block is known by having fewer taps than the others.
            if (joint.mean == Joint::Mean::cut_blocks) return Meeting::stops;
            return unless_channels(joint.channel_axis,
                                   std::ranges::count(joint.axes, axis, &Joint::Axis::axis) > 0);
          },
          [&](const Alpha& alpha) { return unless_channels(alpha.channel_axis); },
          [&](const Blend& blend) { return unless_channels(blend.channel_axis); },
          [&](const Normalize& normalize) { return unless_channels(normalize.channel_axis); },
          [](const Convert&) { return Meeting::passes; },
          [](const WeighValid&) { return Meeting::passes; },
          [](const DivideValid&) { return Meeting::passes; },
          [&](const Rearrange& view) {
            return view.order[axis] == no_axis ? Meeting::stops : Meeting::passes;
          },
          [](const auto&) { return Meeting::stops; },
      },
      step);
}

void keep_outputs(Taps& taps, const Gather& crop) {
  taps.keep_outputs(crop.indices[0], std::ssize(crop.indices));
}

void join(Step& step, const Gather& crop) {
  if (auto* const gather = std::get_if<Gather>(&step)) {
    const auto first = gather->indices.begin() + crop.indices[0];
    gather->indices = std::vector(first, first + std::ssize(crop.indices));
  } else if (auto* const filter = std::get_if<Filter>(&step)) {
    keep_outputs(filter->taps, crop);
    if (filter->tail) keep_outputs(filter->tail->taps, crop);
  } else {
    auto& axes = std::get<Joint>(step).axes;
    keep_outputs(std::ranges::find(axes, crop.axis, &Joint::Axis::axis)->taps, crop);
  }
}

/// A row's tail stays with the samples that it covered.
void move_tail(Step& step, const Gather& crop, const Shape& output) {
  auto* const filter = std::get_if<Filter>(&step);
  if (filter == nullptr || !filter->tail || filter->tail->width_axis != crop.axis) return;
  Tail& tail = *filter->tail;
  const std::int64_t channels = tail.channel_axis == no_axis ? 1 : output[tail.channel_axis];
  tail.start = std::max<std::int64_t>(tail.start - (crop.indices[0] * channels), 0);
}

void add_crop(StepList& steps, Gather crop, const TensorType& input) {
  std::size_t place = steps.size();
  for (; place > 0; --place) {
    Step& step = steps[place - 1];
    const Meeting what = meeting(step, crop.axis);
    if (what == Meeting::stops) break;
    move_tail(step, crop, type_after(std::span(steps).first(place), input).shape);
    if (what == Meeting::joins) return join(step, crop);
    if (const auto* view = std::get_if<Rearrange>(&step)) crop.axis = view->order[crop.axis];
  }
  StepList later(std::make_move_iterator(steps.begin() + static_cast<std::ptrdiff_t>(place)),
                 std::make_move_iterator(steps.end()));
  steps.resize(place);
  steps.emplace_back(std::move(crop));
  for (Step& step : later) steps.push_back(std::move(step));
}

/// Whether the kernels for a step take it along any axis.
bool suits_any_axis(const Step& step) {
  if (const auto* filter = std::get_if<Filter>(&step))
    return !filter->tail && filter->arithmetic.sum != Sum::high_halves;
  return std::holds_alternative<Gather>(step) || std::holds_alternative<Convert>(step);
}

/// Makes the step read what `flip` would have given it, and give its outputs in reverse. Each sum
/// keeps its order. Returns their number, or zero if the step cannot do that.
std::int64_t take_in_flip(Step& step, const Gather& flip) {
  if (auto* const gather = std::get_if<Gather>(&step)) {
    std::ranges::reverse(gather->indices);
    for (std::int32_t& index : gather->indices) {
      if (index != Gather::outside) index = flip.indices[index];
    }
    return std::ssize(gather->indices);
  }
  auto* const filter = std::get_if<Filter>(&step);
  if (filter == nullptr || filter->tail) return 0;
  Taps taps;
  for (std::int64_t output = filter->taps.outputs() - 1; output >= 0; --output) {
    for (const Tap& tap : filter->taps[output]) taps.add(flip.indices[tap.index], tap.weight);
    taps.close_output();
  }
  filter->taps = std::move(taps);
  return filter->taps.outputs();
}

}  // namespace

bool is_crop(const Gather& gather) {
  const auto jumps = [](std::int32_t index, std::int32_t next) { return next != index + 1; };
  return gather.indices[0] >= 0 &&
         std::ranges::adjacent_find(gather.indices, jumps) == gather.indices.end();
}

Gather flip_of(int axis, std::int64_t length) {
  Gather flip{axis, std::vector<std::int32_t>(length)};
  std::iota(flip.indices.rbegin(), flip.indices.rend(), 0);
  return flip;
}

void flip_late(Recipe& recipe) {
  auto& steps = recipe.steps;
  for (std::size_t place = 0; place + 1 < steps.size(); ++place) {
    const Gather* const flip = plain_gather(steps[place]);
    Step& next = steps[place + 1];
    if (flip == nullptr || flip->axis != 0 || flip->indices.front() <= flip->indices.back() ||
        is_view(next)) {
      continue;
    }
    const Meeting what = meeting(next, 0);
    Gather later = *flip;
    if (what == Meeting::joins) later = flip_of(0, take_in_flip(next, *flip));
    if (what == Meeting::stops || later.indices.empty()) continue;
    steps[place] = std::move(next);
    next = std::move(later);
  }
}

bool converts_any_value(const Step& step) {
  const auto* const convert = std::get_if<Convert>(&step);
  return convert != nullptr && !convert->plausible && convert->store.overflow != Overflow::refuse;
}

void transpose_late(Recipe& recipe) {
  StepList& steps = recipe.steps;
  const auto bytes = [](const TensorType& type) {
    return element_count(type.shape) * size_of(type.dtype);
  };
  for (std::size_t place = steps.size(); place-- > 0;) {
    const auto* const view = std::get_if<Rearrange>(&steps[place]);
    if (view == nullptr || std::ranges::count(view->order, no_axis) > 0) continue;
    TensorType type = type_after(std::span(steps).first(place + 1), recipe.input);
    std::int64_t least = bytes(type);
    std::size_t best = place;
    for (std::size_t next = place + 1; next < steps.size() && suits_any_axis(steps[next]); ++next) {
      type = type_after(steps[next], type);
      if (bytes(type) < least) best = next;
      least = std::min(least, bytes(type));
    }
    const std::vector<int> order = view->order;
    for (std::size_t next = place; next < best; ++next) {
      renumber_axes(steps[next + 1], order);
      steps[next] = std::move(steps[next + 1]);
    }
    steps[best] = Rearrange{order};
  }
}

void crop_early(Recipe& recipe) {
  StepList steps;
  for (Step& step : recipe.steps) {
    auto* const gather = std::get_if<Gather>(&step);
    if (gather != nullptr && is_crop(*gather)) {
      add_crop(steps, {gather->axis, std::move(gather->indices)}, recipe.input);
    } else {
      steps.push_back(std::move(step));
    }
  }
  sort_gathers(steps);
  pick_before_converting(steps, recipe.input);
  recipe.steps = std::move(steps);
}

}  // namespace halfpixel
