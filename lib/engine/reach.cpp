#include "engine/reach.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "core/strided.hpp"

namespace halfpixel {
namespace {

/// Grows to hold what is added to it.
struct Hull : Span {
  Hull() : Span{std::numeric_limits<std::int32_t>::max(), 0} {}
  void add(std::int64_t index) {
    begin = std::min(begin, index);
    end = std::max(end, index + 1);
  }
  void add(std::span<const Tap> taps) {
    for (const Tap& tap : taps) add(tap.index);
  }
};

/// Whether an output depends only on the samples that `add_sources` names, and on other channels.
bool is_local(const Step& step) {
  const auto is_one_of = [&]<class... Kinds>() {
    return (std::holds_alternative<Kinds>(step) || ...);
  };
  return is_one_of.
  operator()<Gather, Filter, Joint, Convert, Alpha, Blend, Normalize, WeighValid, DivideValid>();
}

bool moves_along(const Step& step, int axis) {
  const auto* const gather = std::get_if<Gather>(&step);
  return gather != nullptr ? gather->axis == axis : taps_along(step, axis) != nullptr;
}

/// For a step that moves along the axis.
void add_sources(Hull& hull, const Step& step, int axis, std::int64_t output) {
  if (const auto* gather = std::get_if<Gather>(&step)) {
    if (gather->indices[output] != Gather::outside) hull.add(gather->indices[output]);
    return;
  }
  hull.add((*taps_along(step, axis))[output]);
  if (const auto* filter = std::get_if<Filter>(&step); filter != nullptr && filter->tail)
    hull.add(filter->tail->taps[output]);
}

/// Whether it reads all along an axis on which it moves nothing. Checking values reads them.
bool reads_all(const Step& step, int axis) {
  if (const auto* convert = std::get_if<Convert>(&step))
    return convert->plausible || convert->store.overflow == Overflow::refuse;
  if (const auto* alpha = std::get_if<Alpha>(&step)) return alpha->channel_axis == axis;
  if (const auto* blend = std::get_if<Blend>(&step)) return blend->channel_axis == axis;
  return !is_local(step) && !is_view(step);
}

std::vector<Span> all_of_each_axis(const Shape& shape) {
  std::vector<Span> spans;
  spans.reserve(shape.size());
  for (const std::int64_t length : shape) spans.push_back({0, length});
  return spans;
}

/// Whether it does the same to a part of an axis as to the whole, given that part's sources.
bool takes_part(const Step& step, int axis) {
  if (const auto* prefilter = std::get_if<SplinePrefilter>(&step)) return prefilter->axis != axis;
  if (const auto* filter = std::get_if<Filter>(&step)) return !filter->tail;
  // A cut block is known by having fewer taps than the others.
  if (const auto* joint = std::get_if<Joint>(&step))
    return joint->mean != Joint::Mean::cut_blocks && joint->channel_axis != axis;
  if (const auto* gather = std::get_if<Gather>(&step))
    return gather->fill.size() == 1 || gather->channel_axis != axis;
  if (const auto* normalize = std::get_if<Normalize>(&step))
    return normalize->mean.size() == 1 || normalize->channel_axis != axis;
  return std::holds_alternative<Convert>(step) || std::holds_alternative<WeighValid>(step) ||
         std::holds_alternative<DivideValid>(step);
}

/// For a step that moves along the axis. Never empty.
Span sources_of(const Step& step, int axis, Span outputs) {
  Hull hull;
  for (std::int64_t output = outputs.begin; output < outputs.end; ++output)
    add_sources(hull, step, axis, output);
  return hull.size() > 0 ? Span(hull) : Span{0, 1};
}

}  // namespace

const Taps* taps_along(const Step& step, int axis) {
  if (const auto* filter = std::get_if<Filter>(&step))
    return filter->axis == axis ? &filter->taps : nullptr;
  const auto* const joint = std::get_if<Joint>(&step);
  if (joint == nullptr) return nullptr;
  const auto found = std::ranges::find(joint->axes, axis, &Joint::Axis::axis);
  return found == joint->axes.end() ? nullptr : &found->taps;
}

bool leaves_alone(const Step& step, int axis) {
  return takes_part(step, axis) && !moves_along(step, axis);
}

std::optional<Span> narrow(std::span<Step> steps, int axis, Span outputs) {
  for (Step& step : std::views::reverse(steps)) {
    if (!takes_part(step, axis)) return std::nullopt;
    if (!moves_along(step, axis)) continue;
    const Span sources = sources_of(step, axis, outputs);
    const auto first = static_cast<std::int32_t>(sources.begin);
    if (auto* const gather = std::get_if<Gather>(&step)) {
      std::vector<std::int32_t>& indices = gather->indices;
      indices = std::vector(indices.begin() + outputs.begin, indices.begin() + outputs.end);
      for (std::int32_t& index : indices) index -= index == Gather::outside ? 0 : first;
    } else {
      auto* const filter = std::get_if<Filter>(&step);
      Taps& taps =
          filter != nullptr
              ? filter->taps
              : std::ranges::find(std::get<Joint>(step).axes, axis, &Joint::Axis::axis)->taps;
      taps.keep_outputs(outputs.begin, outputs.size());
      for (Tap& tap : taps.all()) tap.index -= first;
    }
    outputs = sources;
  }
  return outputs;
}

std::vector<Span> region_read(const Recipe& recipe) {
  std::vector<TensorType> types{recipe.input};
  for (const Step& step : recipe.steps) types.push_back(type_after(step, types.back()));
  std::vector<Span> wanted = all_of_each_axis(types.back().shape);
  for (std::size_t k = recipe.steps.size(); k-- > 0;) {
    const Step& step = recipe.steps[k];
    std::vector<Span> read = all_of_each_axis(types[k].shape);
    const std::vector<int> sources = continued_axes(step, types[k].shape);
    for (std::size_t own = 0; own < sources.size(); ++own) {
      const int axis = sources[own];
      if (axis == no_axis || reads_all(step, axis)) continue;
      read[axis] = moves_along(step, axis) ? sources_of(step, axis, wanted[own]) : wanted[own];
    }
    wanted = std::move(read);
  }
  return wanted;
}

std::optional<std::int64_t> bytes_read_again(std::span<const Step> steps, const TensorType& input,
                                             bool restarts) {
  const auto longer = std::ranges::find_if(input.shape, [](std::int64_t n) { return n > 1; });
  if (longer == input.shape.end() || !std::ranges::all_of(steps, is_local)) return std::nullopt;
  const auto axis = static_cast<int>(longer - input.shape.begin());
  const Step* mover = nullptr;
  for (const Step& step : steps) {
    for (int outer = 0; outer <= axis; ++outer) {
      if (!moves_along(step, outer)) continue;
      if (outer < axis || mover != nullptr) return std::nullopt;
      mover = &step;
    }
  }
  std::int64_t entries = 1;
  // Within one sweep, a ring keeps the rows that it will need again.
  if (mover != nullptr && (restarts || std::holds_alternative<Gather>(*mover))) {
    Hull so_far;
    const std::int64_t outputs = type_after(*mover, input).shape[axis];
    for (std::int64_t output = 0; output < outputs; ++output) {
      Hull own;
      add_sources(own, *mover, axis, output);
      add_sources(so_far, *mover, axis, output);
      entries = std::max(entries, so_far.end - own.begin);
    }
  }
  return entries * split_at(input.shape, axis).inner * size_of(input.dtype);
}

}  // namespace halfpixel
