#include "analysis/identify/excerpt.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "core/overloaded.hpp"
#include "kernels/reference.hpp"
#include "recipe/splines.hpp"

namespace halfpixel::diagnosis {
namespace {

std::int32_t position_in(const Indices& indices, std::int64_t index) {
  return static_cast<std::int32_t>(std::ranges::lower_bound(indices, index) - indices.begin());
}

/// Never empty, so that every step has an input.
Indices distinct(Indices indices) {
  std::erase(indices, Gather::outside);
  if (indices.empty()) return {0};
  if (!std::ranges::is_sorted(indices)) std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  return indices;
}

Taps rows_of(const Taps& taps, const Indices& outputs) {
  Taps rows;
  for (const std::int32_t output : outputs) {
    for (const Tap& tap : taps[output]) rows.add(tap.index, tap.weight);
    rows.close_output();
  }
  return rows;
}

// Each `narrowed` gives a step for the `needed` outputs alone, which then become its inputs.

Gather narrowed(const Gather& gather, Picks& needed) {
  Gather part{gather.axis, {}, gather.fill, gather.channel_axis};
  for (const std::int32_t output : needed[gather.axis]) {
    part.indices.push_back(gather.indices[output]);
  }
  needed[gather.axis] = distinct(part.indices);
  for (std::int32_t& index : part.indices) {
    if (index != Gather::outside) index = position_in(needed[gather.axis], index);
  }
  return part;
}

Filter narrowed(const Filter& filter, Picks& needed) {
  Filter part{filter.axis, rows_of(filter.taps, needed[filter.axis]), filter.arithmetic};
  Indices sources = sources_of(part.taps);
  if (const auto& tail = filter.tail) {
    const auto channels =
        tail->channel_axis == no_axis ? 1 : std::ssize(needed[tail->channel_axis]);
    const Indices& columns = needed[tail->width_axis];
    const std::int64_t column = tail->start / channels;
    const std::int64_t within =
        std::ranges::binary_search(columns, column) ? tail->start % channels : 0;
    const Taps taps = rows_of(tail->taps, needed[filter.axis]);
    for (const Tap& tap : taps.all()) sources.push_back(tap.index);
    sources = distinct(std::move(sources));
    part.tail = Tail{tail->width_axis, tail->channel_axis,
                     (position_in(columns, column) * channels) + within, renumbered(taps, sources),
                     tail->arithmetic};
  }
  part.taps = renumbered(std::move(part.taps), sources);
  needed[filter.axis] = std::move(sources);
  return part;
}

Joint narrowed(Joint joint, Picks& needed) {
  for (auto& [axis, taps] : joint.axes) {
    Taps rows = rows_of(taps, needed[axis]);
    needed[axis] = sources_of(rows);
    taps = renumbered(std::move(rows), needed[axis]);
  }
  return joint;
}

Pool narrowed(Pool pool, Picks& needed) {
  for (std::size_t k = 0; k < pool.axes.size(); ++k) {
    auto& [axis, taps] = pool.axes[k];
    Taps rows = rows_of(taps, needed[axis]);
    Indices centres;
    for (const std::int32_t output : needed[axis]) centres.push_back(pool.centres[k][output]);
    Indices sources = sources_of(rows);
    sources.insert(sources.end(), centres.begin(), centres.end());
    needed[axis] = distinct(std::move(sources));
    taps = renumbered(std::move(rows), needed[axis]);
    for (std::int32_t& centre : centres) centre = position_in(needed[axis], centre);
    pool.centres[k] = std::move(centres);
  }
  return pool;
}

/// A prefilter runs over the neighbourhoods of the needed outputs, laid end to end, where they are
/// too far from the seams to feel them. This step then picks those outputs.
Gather after_narrowing(const SplinePrefilter& prefilter, std::int64_t length, Picks& needed) {
  Gather part{prefilter.axis, needed[prefilter.axis]};
  Indices sources;
  const std::int64_t reach = reach_of(prefilter.poles[0], negligible_spline_weight);
  std::int64_t next = -reach;
  for (const std::int32_t output : part.indices) {
    for (next = std::max(next, output - reach); next <= output + reach; ++next) {
      sources.push_back(static_cast<std::int32_t>(folded(prefilter.boundary, next, length)));
    }
  }
  needed[prefilter.axis] = distinct(std::move(sources));
  for (std::int32_t& index : part.indices) index = position_in(needed[prefilter.axis], index);
  return part;
}

/// A step that mixes channels gets them all, and this step then picks the needed ones.
Gather after_widening(int channel_axis, const TensorType& input, Picks& needed) {
  return {channel_axis,
          std::exchange(needed[channel_axis], every_index(input.shape[channel_axis]))};
}

/// The steps, last first, for the `needed` outputs alone.
std::vector<Step> narrowed_backwards(const Recipe& recipe, Picks& needed) {
  std::vector<TensorType> types{recipe.input};
  for (const Step& step : recipe.steps) types.push_back(type_after(step, types.back()));

  std::vector<Step> backwards;
  for (std::size_t k = recipe.steps.size(); k-- > 0;) {
    std::visit(
        Overloaded{
            [&](const Gather& step) { backwards.emplace_back(narrowed(step, needed)); },
            [&](const Filter& step) { backwards.emplace_back(narrowed(step, needed)); },
            [&](const Joint& step) { backwards.emplace_back(narrowed(step, needed)); },
            [&](const Pool& step) { backwards.emplace_back(narrowed(step, needed)); },
            [&](const SplinePrefilter& step) {
              backwards.emplace_back(after_narrowing(step, types[k].shape[step.axis], needed));
              backwards.emplace_back(step);
            },
            [&](const Rearrange& step) {
              Picks before(types[k].shape.size(), {0});
              for (std::size_t axis = 0; axis < step.order.size(); ++axis) {
                if (step.order[axis] != no_axis) before[step.order[axis]] = needed[axis];
              }
              needed = std::move(before);
              backwards.emplace_back(step);
            },
            [](const Regrouping auto&) { throw std::logic_error("an excerpt keeps its axes"); },
            [&]<Pointwise Kind>(const Kind& step) {
              if constexpr (std::same_as<Kind, Alpha> || std::same_as<Kind, Blend>) {
                backwards.emplace_back(after_widening(step.channel_axis, types[k], needed));
              }
              backwards.emplace_back(step);
              if constexpr (std::same_as<Kind, Clip>)
                std::get<Clip>(backwards.back()).apart.clear();
            },
        },
        recipe.steps[k]);
  }
  return backwards;
}

Tensor run_step(const Step& step, const Tensor& input, const Tensor& kept) {
  if (const auto* view = std::get_if<Rearrange>(&step))
    return Tensor(rearranged(input.view(), *view));
  const TensorType type = type_after(step, {input.dtype(), input.shape()});
  Tensor output(type.dtype, type.shape);
  run_reference_step(step, {input.view(), output.mutable_view(), kept.view()});
  return output;
}

/// The two ends of the range that a `Clip` clamps to, which no excerpt of the input shows.
Tensor kept_ends(const Recipe& recipe, ValueRange range) {
  Tensor ends(recipe.input.dtype, {2});
  ends.set(0, range.lowest);
  ends.set(1, range.highest);
  for (const Step& step : recipe.steps) {
    if (std::holds_alternative<Keep>(step)) break;
    if (std::holds_alternative<Convert>(step)) ends = run_step(step, ends, ends);
  }
  return ends;
}

std::byte* copy_picked(const View& view, const Picks& picks, int axis, const std::byte* from,
                       std::byte* to) {
  const std::int64_t size = size_of(view.dtype);
  const std::int64_t stride = view.strides[axis];
  if (axis + 1 == view.rank()) {
    for (const std::int32_t index : picks[axis])
      to = std::copy_n(from + (index * stride), size, to);
  } else if (axis + 2 == view.rank() && size == 1) {
    // A picture's bytes, without a call for each pixel.
    const std::span<const std::int32_t> channels = picks[axis + 1];
    const std::int64_t step = view.strides[axis + 1];
    for (const std::int32_t index : picks[axis]) {
      for (const std::int32_t channel : channels) *to++ = from[(index * stride) + (channel * step)];
    }
  } else {
    for (const std::int32_t index : picks[axis])
      to = copy_picked(view, picks, axis + 1, from + (index * stride), to);
  }
  return to;
}

}  // namespace

ValueRange finite_range(const View& dense) {
  const std::int64_t size = element_count(dense.shape);
  if (dense.dtype == DType::uint8) {
    std::uint8_t lowest = 255;
    std::uint8_t highest = 0;
    const auto* bytes = static_cast<const std::uint8_t*>(dense.data);
    for (std::int64_t at = 0; at < size && highest - lowest < 255; ++at) {
      lowest = std::min(lowest, bytes[at]);
      highest = std::max(highest, bytes[at]);
    }
    return {static_cast<double>(lowest), static_cast<double>(highest)};
  }
  ValueRange range{HUGE_VAL, -HUGE_VAL};
  for (std::int64_t at = 0; at < size; ++at) {
    const double value = load_element(dense.data, dense.dtype, at);
    if (std::isfinite(value))
      range = {std::min(range.lowest, value), std::max(range.highest, value)};
  }
  return range.lowest <= range.highest ? range : ValueRange{0, 0};
}

Indices sources_of(const Taps& taps) {
  Indices sources;
  sources.reserve(taps.all().size());
  for (const Tap& tap : taps.all()) sources.push_back(tap.index);
  return distinct(std::move(sources));
}

Taps renumbered(Taps taps, const Indices& sources) {
  for (Tap& tap : taps.all()) {
    if (tap.index != Gather::outside) tap.index = position_in(sources, tap.index);
  }
  return taps;
}

Tensor picked(const View& view, const Picks& picks) {
  Shape shape;
  for (const Indices& indices : picks) shape.push_back(std::ssize(indices));
  Tensor result(view.dtype, shape);
  copy_picked(view, picks, 0, static_cast<const std::byte*>(view.data), result.data());
  return result;
}

bool has_excerpts(const Recipe& recipe) {
  const auto clips_apart = [](const Step& step) {
    const auto* const clip = std::get_if<Clip>(&step);
    return clip != nullptr && !clip->apart.empty();
  };
  return std::ranges::none_of(recipe.steps, clips_apart) && !has_step<Reshape>(recipe) &&
         !has_step<Stack>(recipe) && !has_step<WeighValid>(recipe);
}

std::int64_t elements_behind(const Recipe& recipe, const Picks& picks) {
  Picks needed = picks;
  narrowed_backwards(recipe, needed);
  std::int64_t count = 1;
  for (const Indices& indices : needed) count *= std::ssize(indices);
  return count;
}

Tensor run_excerpt(const Recipe& recipe, const View& input, ValueRange range, const Picks& picks,
                   std::int64_t* elements) {
  Picks needed = picks;
  const std::vector<Step> backwards = narrowed_backwards(recipe, needed);
  const Tensor kept = has_step<Keep>(recipe) ? kept_ends(recipe, range) : Tensor();
  Tensor current = picked(as_input(recipe, input), needed);
  for (const Step& step : std::views::reverse(backwards)) {
    if (elements != nullptr) *elements += current.size();
    current = run_step(step, current, kept);
  }
  return current;
}

}  // namespace halfpixel::diagnosis
