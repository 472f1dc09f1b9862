#include "analysis/compare/bands.hpp"

#include <algorithm>

#include "analysis/measure/metrics.hpp"
#include "analysis/measure/ordinary.hpp"
#include "halfpixel/plan.hpp"
#include "plan/layout.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel::compare {
namespace {

/// A sample's weight falls by 0.268 a step, and so to 1e-23.
constexpr std::int64_t spline_reach = 40;

/// The table with which a step resamples an axis, if it does.
Taps* taps_along(Step& step, int axis) {
  if (auto* filter = std::get_if<Filter>(&step)) return filter->axis == axis ? &filter->taps : nullptr;
  auto* joint = std::get_if<Joint>(&step);
  if (joint == nullptr) return nullptr;
  const auto found = std::ranges::find(joint->axes, axis, &Joint::Axis::axis);
  return found == joint->axes.end() ? nullptr : &found->taps;
}

bool prefilters(const Step& step, int axis) {
  const auto* prefilter = std::get_if<SplinePrefilter>(&step);
  return prefilter != nullptr && prefilter->axis == axis;
}

/// The steps, with the clip to the input's range as a plain clamp. Nothing if one needs all of the
/// axis at once.
std::optional<std::vector<Step>> local_steps(const Recipe& recipe, int axis, ValueRange range) {
  Tensor ends(recipe.input.dtype, {2});
  ends.set(0, range.lowest);
  ends.set(1, range.highest);
  Recipe converted({ends.dtype(), ends.shape()});
  std::vector<Step> steps;
  for (const Step& step : recipe.steps) {
    const auto* prefilter = std::get_if<SplinePrefilter>(&step);
    const auto* filter = std::get_if<Filter>(&step);
    const auto* clip = std::get_if<Clip>(&step);
    if (std::holds_alternative<Keep>(step)) {
      if (converted.steps.size() != steps.size()) return {};
      ends = Plan(converted).run(ends.view(), 1);
    } else if (clip != nullptr && !clip->fill) {
      steps.emplace_back(Convert{.store = {type_after(steps, recipe.input).dtype},
                                 .clamp = ValueRange{ends.at(0), ends.at(1)}});
    } else if (std::holds_alternative<Convert>(step)) {
      if (converted.steps.size() == steps.size()) converted.add(step);
      steps.push_back(step);
    } else if ((filter != nullptr && !filter->tail) || std::holds_alternative<Joint>(step) ||
               (prefilter != nullptr && (prefilter->axis != axis ||
                                         prefilter->boundary == SplinePrefilter::Boundary::mirror))) {
      steps.push_back(step);
    } else {
      return {};
    }
  }
  return steps;
}

/// Narrows the steps to some outputs along an axis. Returns the inputs that they then read.
Span narrow(std::vector<Step>& steps, const TensorType& input, int axis, Span outputs) {
  Span needed = outputs;
  for (std::size_t k = steps.size(); k-- > 0;) {
    Taps* taps = taps_along(steps[k], axis);
    if (taps == nullptr) continue;
    taps->keep_outputs(needed.begin, needed.size());
    const std::int64_t length = type_after(std::span(steps).first(k), input).shape[axis];
    std::int64_t reach = 0;
    for (std::size_t j = k; j-- > 0 && taps_along(steps[j], axis) == nullptr;) {
      if (prefilters(steps[j], axis)) reach = spline_reach;
    }
    needed = {length - 1, 0};
    for (const Tap& tap : taps->all()) {
      needed.begin = std::min(needed.begin, std::max<std::int64_t>(tap.index - reach, 0));
      needed.end = std::max(needed.end, std::min(tap.index + reach + 1, length));
    }
    needed.end = std::max(needed.end, needed.begin + 1);
    for (Tap& tap : taps->all()) tap.index -= static_cast<std::int32_t>(needed.begin);
  }
  return needed;
}

/// Their range, unless a NaN or a spike among them would be felt along a whole line.
std::optional<ValueRange> tame_range(const View& input) {
  const Planes planes(input, likely_layout(input.shape));
  const ValueRange range = finite_range(planes);
  if (size_of(input.dtype) <= 2 && !is_float(input.dtype)) return range;
  bool is_tame = input.dtype != DType::int64 &&
                 magnitude_of(range) <= 1e4 * magnitude_of(ordinary_range(input));
  Grid grid;
  for_each_piece(planes, [&](std::int64_t plane, const Rect& rect) {
    planes.read(plane, rect, grid);
    is_tame = is_tame && std::ranges::all_of(grid.values, [](double v) { return std::isfinite(v); });
  });
  return is_tame ? std::optional(range) : std::nullopt;
}

}  // namespace

std::optional<Tensor> run_in_bands(const Recipe& recipe, const View& input,
                                   std::int64_t band_values, int threads) {
  const std::int64_t values = element_count(input.shape);
  if (values <= 2 * band_values) return {};
  // Bands of an outer axis lie together, so that is taken unless it is short.
  const std::int64_t longest = std::ranges::max(input.shape);
  const auto axis = static_cast<int>(
      std::ranges::find_if(input.shape, [&](auto length) { return 2 * length >= longest; }) -
      input.shape.begin());
  const auto is_prefilter = [&](const Step& step) { return prefilters(step, axis); };
  if (std::ranges::none_of(recipe.steps, is_prefilter)) return {};
  const auto range = tame_range(input);
  const auto steps = range ? local_steps(recipe, axis, *range) : std::nullopt;
  if (!steps) return {};

  Tensor output(recipe.output.dtype, recipe.output.shape);
  const std::int64_t outputs = output.shape()[axis];
  const std::int64_t bands = std::clamp<std::int64_t>(
      std::min(values / band_values, input.shape[axis] / (3 * spline_reach)), 1, outputs);
  for (std::int64_t band = 0; band < bands; ++band) {
    const Span own{band * outputs / bands, (band + 1) * outputs / bands};
    std::vector<Step> narrowed = *steps;
    const Span read = narrow(narrowed, recipe.input, axis, own);
    const View part = sliced(input, axis, read.begin, read.size());
    Recipe small({part.dtype, part.shape});
    for (Step& step : narrowed) small.add(std::move(step));
    MutableView target = output.mutable_view();
    target.data = output.data() + (own.begin * target.strides[axis]);
    target.shape[axis] = own.size();
    Plan(std::move(small)).run(part, target, threads);
  }
  return output;
}

}  // namespace halfpixel::compare
