#include "analysis/compare/bands.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "analysis/measure/metrics.hpp"
#include "analysis/measure/ordinary.hpp"
#include "halfpixel/plan.hpp"
#include "plan/layout.hpp"
#include "recipe/recipe.hpp"
#include "recipe/splines.hpp"

namespace halfpixel::compare {
namespace {

/// In a cubic spline a sample's weight falls by 0.268 a step, and so to 1e-23. A band's margin is
/// about as wide.
constexpr std::int64_t spline_reach = 40;

/// The table with which a step resamples an axis, if it does.
Taps* taps_along(Step& step, int axis) {
  if (auto* filter = std::get_if<Filter>(&step))
    return filter->axis == axis ? &filter->taps : nullptr;
  auto* joint = std::get_if<Joint>(&step);
  if (joint == nullptr) return nullptr;
  const auto found = std::ranges::find(joint->axes, axis, &Joint::Axis::axis);
  return found == joint->axes.end() ? nullptr : &found->taps;
}

bool prefilters(const Step& step, int axis) {
  const auto* prefilter = std::get_if<SplinePrefilter>(&step);
  return prefilter != nullptr && prefilter->axis == axis;
}

/// Whether a step's outputs each depend on inputs nearby, but for a clip to the input's range.
bool is_local(const Step& step, int axis) {
  if (const auto* filter = std::get_if<Filter>(&step)) return !filter->tail;
  if (const auto* gather = std::get_if<Gather>(&step))
    return gather->axis != axis && gather->fill.size() <= 1;
  if (const auto* clip = std::get_if<Clip>(&step)) return !clip->fill && clip->apart.empty();
  if (const auto* prefilter = std::get_if<SplinePrefilter>(&step)) {
    return prefilter->axis != axis || prefilter->boundary == SplinePrefilter::Boundary::mirror ||
           prefilter->boundary == SplinePrefilter::Boundary::mirror_nearby;
  }
  return std::holds_alternative<Convert>(step) || std::holds_alternative<Joint>(step) ||
         std::holds_alternative<Keep>(step);
}

bool can_be_banded(Recipe& recipe, int axis) {
  bool has_prefilter = false;
  bool awaits_taps = false;
  bool has_only_converted = true;
  for (Step& step : recipe.steps) {
    if (!is_local(step, axis) || (std::holds_alternative<Keep>(step) && !has_only_converted)) {
      return false;
    }
    has_only_converted = has_only_converted && std::holds_alternative<Convert>(step);
    has_prefilter = has_prefilter || prefilters(step, axis);
    // A prefilter's reach is added where its result is resampled.
    awaits_taps = prefilters(step, axis) || (awaits_taps && taps_along(step, axis) == nullptr);
  }
  return has_prefilter && !awaits_taps;
}

/// With the clip to the input's `range` as a plain clamp.
std::vector<Step> with_plain_clamp(std::vector<Step> given, const TensorType& input,
                                   ValueRange range) {
  Tensor ends(input.dtype, {2});
  ends.set(0, range.lowest);
  ends.set(1, range.highest);
  std::vector<Step> steps;
  for (Step& step : given) {
    if (std::holds_alternative<Keep>(step)) {
      Recipe converted({ends.dtype(), ends.shape()});
      for (const Step& convert : steps) converted.add(convert);
      ends = Plan(converted).run(ends.view(), 1);
    } else if (std::holds_alternative<Clip>(step)) {
      steps.emplace_back(Convert{.store = {type_after(steps, input).dtype},
                                 .clamp = ValueRange{ends.at(0), ends.at(1)}});
    } else {
      steps.push_back(std::move(step));
    }
  }
  return steps;
}

/// Steps that can be narrowed to some outputs along an axis.
class Narrowable {
 public:
  Narrowable(std::vector<Step> steps, TensorType type, int axis)
      : steps_(std::move(steps)), axis_(axis) {
    std::int64_t reach = 0;
    for (std::size_t k = 0; k < steps_.size(); ++k) {
      const std::int64_t length = type.shape[axis];
      type = type_after(steps_[k], type);
      if (prefilters(steps_[k], axis))
        reach = reach_of(std::get<SplinePrefilter>(steps_[k]).poles[0], 2e-23);
      if (Taps* taps = taps_along(steps_[k], axis)) {
        tables_.push_back({k, std::exchange(*taps, {}), length, std::exchange(reach, 0)});
      }
    }
  }

  /// Also returns the inputs that they then read.
  [[nodiscard]] std::pair<std::vector<Step>, Span> narrowed(Span needed) const {
    std::vector<Step> steps = steps_;
    for (const auto& [step, whole, length, reach] : std::views::reverse(tables_)) {
      const Span outputs = std::exchange(needed, {length - 1, 0});
      for (std::int64_t output = outputs.begin; output < outputs.end; ++output) {
        for (const Tap& tap : whole[output]) {
          needed.begin = std::min(needed.begin, std::max<std::int64_t>(tap.index - reach, 0));
          needed.end = std::max(needed.end, std::min(tap.index + reach + 1, length));
        }
      }
      needed.end = std::max(needed.end, needed.begin + 1);
      Taps& taps = *taps_along(steps[step], axis_);
      for (std::int64_t output = outputs.begin; output < outputs.end; ++output) {
        for (const Tap& tap : whole[output]) taps.add(tap.index - needed.begin, tap.weight);
        taps.close_output();
      }
    }
    return {std::move(steps), needed};
  }

 private:
  /// Taken out of its step, so that the steps are cheap to copy.
  struct Table {
    std::size_t step;
    Taps taps;
    /// Of its input, and how much further a prefilter before it reads.
    std::int64_t length;
    std::int64_t reach;
  };

  std::vector<Step> steps_;
  int axis_;
  std::vector<Table> tables_;
};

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
    is_tame =
        is_tame && std::ranges::all_of(grid.values, [](double v) { return std::isfinite(v); });
  });
  return is_tame ? std::optional(range) : std::nullopt;
}

}  // namespace

std::optional<Tensor> run_in_bands(Recipe& recipe, const View& input, std::int64_t band_values,
                                   int threads) {
  const std::int64_t values = element_count(input.shape);
  if (values <= 2 * band_values) return {};
  // Bands of an outer axis lie together, so that is taken unless it is short.
  const std::int64_t longest = std::ranges::max(input.shape);
  const auto axis = static_cast<int>(
      std::ranges::find_if(input.shape, [&](auto length) { return 2 * length >= longest; }) -
      input.shape.begin());
  const auto range = can_be_banded(recipe, axis) ? tame_range(input) : std::nullopt;
  if (!range) return {};
  const Narrowable narrowable(with_plain_clamp(std::move(recipe.steps), recipe.input, *range),
                              recipe.input, axis);

  Tensor output(recipe.output.dtype, recipe.output.shape);
  const std::int64_t outputs = output.shape()[axis];
  const std::int64_t bands = std::clamp<std::int64_t>(
      std::min(values / band_values, input.shape[axis] / (3 * spline_reach)), 1, outputs);
  for (std::int64_t band = 0; band < bands; ++band) {
    const Span own{band * outputs / bands, (band + 1) * outputs / bands};
    auto [narrowed, read] = narrowable.narrowed(own);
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
