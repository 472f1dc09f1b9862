#include "engine/pieces.hpp"

#include <algorithm>
#include <numeric>

#include "engine/reach.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {
namespace {

/// Steps that treat each position along some axes on its own.
struct Separable {
  Span steps;
  std::vector<int> axes;
};

/// From a `Keep` to a `Clip` that has several bounds.
std::optional<Separable> clipped_apart(std::span<const Step> steps) {
  std::int64_t keep = 0;
  for (std::int64_t k = 0; k < std::ssize(steps); ++k) {
    if (std::holds_alternative<Keep>(steps[k])) keep = k;
    const auto* const clip = std::get_if<Clip>(&steps[k]);
    if (clip == nullptr || clip->apart.empty()) continue;
    const bool is_separable = std::ranges::all_of(clip->apart, [&](int axis) {
      return std::ranges::all_of(steps.subspan(keep + 1, k - keep - 1),
                                 [&](const Step& step) { return leaves_alone(step, axis); });
    });
    if (is_separable) return Separable{{keep, k + 1}, clip->apart};
  }
  return std::nullopt;
}

/// The steps around a spline's prefilters, with the leading axes that none of them works along.
std::optional<Separable> around_prefilters(std::span<const Step> steps, const TensorType& input) {
  constexpr std::int64_t fewest_samples = 1 << 15;
  Span run;
  int outermost = max_rank;
  for (std::int64_t k = 0; k < std::ssize(steps) && (run.size() == 0 || run.end == k); ++k) {
    const auto* const prefilter = std::get_if<SplinePrefilter>(&steps[k]);
    if (prefilter == nullptr) continue;
    run = {run.size() == 0 ? k : run.begin, k + 1};
    outermost = std::min(outermost, prefilter->axis);
  }
  if (run.size() == 0) return std::nullopt;
  const TensorType type = type_after(steps.first(run.begin), input);
  std::vector<int> axes;
  for (int axis = 0; axis < outermost && Rows{type, axis + 1}.samples() >= fewest_samples; ++axis)
    axes.push_back(axis);
  if (element_count(std::span(type.shape).first(axes.size())) == 1) return std::nullopt;
  const auto can_join = [&](const Step& step) {
    return std::ranges::all_of(axes, [&](int axis) { return leaves_alone(step, axis); });
  };
  while (run.begin > 0 && can_join(steps[run.begin - 1])) --run.begin;
  while (run.end < std::ssize(steps) && can_join(steps[run.end])) ++run.end;
  return Separable{run, std::move(axes)};
}

/// Adds views that put the axes first and back, and between them the stack.
void add_stacked(std::vector<Step>& result, std::span<const Step> steps,
                 const std::vector<int>& axes, const TensorType& input) {
  std::vector<int> order(input.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order,
                                [&](int axis) { return std::ranges::count(axes, axis) > 0; });
  std::vector<int> places(order.size());
  for (int k = 0; k < std::ssize(order); ++k) places[order[k]] = k;

  const TensorType whole = type_after(Rearrange{order}, input);
  const Shape counts(whole.shape.begin(), whole.shape.begin() + std::ssize(axes));
  TensorType one = whole;
  std::fill_n(one.shape.begin(), axes.size(), 1);
  const auto recipe = std::make_shared<Recipe>(one);
  for (Step step : steps) {
    if (auto* const clip = std::get_if<Clip>(&step)) clip->apart.clear();
    renumber_axes(step, places);
    recipe->add(std::move(step));
  }
  Stack stack{std::make_shared<Recipe>(whole), {}, recipe->output};
  stack.output.shape.insert(stack.output.shape.begin(), element_count(counts));
  for (std::int64_t k = 0; k < stack.output.shape[0]; ++k) {
    Shape start(counts.size());
    std::int64_t rest = k;
    for (std::size_t axis = counts.size(); axis-- > 0; rest /= counts[axis])
      start[axis] = rest % counts[axis];
    stack.pieces.push_back({recipe, std::move(start)});
  }
  Shape made = recipe->output.shape;
  std::ranges::copy(counts, made.begin());
  result.emplace_back(Rearrange{std::move(order)});
  result.emplace_back(std::move(stack));
  result.emplace_back(Reshape{std::move(made)});
  result.emplace_back(Rearrange{std::move(places)});
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): later steps may have pieces of their own.
std::vector<Step> in_pieces(std::span<const Step> steps, const TensorType& input) {
  std::optional<Separable> found = clipped_apart(steps);
  if (!found) found = around_prefilters(steps, input);
  if (!found || std::ssize(input.shape) == max_rank) return {};
  const auto before = steps.first(found->steps.begin);
  const auto after = steps.subspan(found->steps.end);
  std::vector<Step> result(before.begin(), before.end());
  add_stacked(result, steps.subspan(before.size(), found->steps.size()), found->axes,
              type_after(before, input));
  std::vector<Step> rest = in_pieces(after, type_after(result, input));
  if (rest.empty()) rest.assign(after.begin(), after.end());
  std::ranges::move(rest, std::back_inserter(result));
  return result;
}

}  // namespace halfpixel
