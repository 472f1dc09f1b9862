#include "engine/regroup.hpp"

#include <algorithm>
#include <cmath>

#include "engine/reorder.hpp"
#include "recipe/separable.hpp"

namespace halfpixel {
namespace {

using Passes = std::vector<Joint::Axis>;

/// Longer sums gather enough rounding error that their order has to be the framework's.
constexpr std::int64_t most_regrouped_terms = 64;
constexpr double largest_regrouped_gain = 4;

bool keeps_real_values(const Arithmetic& arithmetic) {
  return is_float(arithmetic.precision) && arithmetic.bias == 0 &&
         arithmetic.store.dtype >= DType::float32;
}

/// The step as passes of real weights, or none if it must stay as it is.
Passes free_passes(const Step& step) {
  Passes passes;
  if (const auto* filter = std::get_if<Filter>(&step);
      filter && keeps_real_values(filter->arithmetic)) {
    passes.push_back({filter->axis, real_weights(*filter)});
  } else if (const auto* joint = std::get_if<Joint>(&step);
             joint && keeps_real_values(joint->arithmetic)) {
    passes = real_weights(*joint);
  }
  double terms = 1;
  for (const auto& pass : passes) {
    terms *= static_cast<double>(pass.taps.most_taps());
    if (bounds_of(pass.taps).gain > largest_regrouped_gain) return {};
  }
  return terms <= most_regrouped_terms ? passes : Passes{};
}

/// Rounding to a coarser type could turn a last bit into a whole level.
bool stays_float32(std::span<const Step> steps, TensorType type) {
  return type.dtype == DType::float32 && std::ranges::all_of(steps, [&](const Step& step) {
           type = type_after(step, type);
           return type.dtype >= DType::float32;
         });
}

bool sums_in_double(const Step& step) {
  const auto* const filter = std::get_if<Filter>(&step);
  const Arithmetic& arithmetic = filter ? filter->arithmetic : std::get<Joint>(step).arithmetic;
  return arithmetic.precision == Precision::float64;
}

bool sums_to_one(const Taps& taps) {
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    double total = 0;
    for (const Tap& tap : taps[output]) total += tap.weight;
    if (std::abs(total - 1) > 1e-9) return false;
  }
  return true;
}

/// Sums in double leave a flat region as it is, even at the largest float. `keeps_flat` does too.
void add_cheapest_first(Recipe& recipe, Passes passes, bool keeps_flat) {
  for (auto& pass : passes) pass.taps = merged(std::move(pass.taps));
  std::erase_if(passes, [&](const auto& pass) {
    return is_identity(pass.taps, recipe.output.shape[pass.axis]);
  });
  if (passes.empty()) {
    if (recipe.output.dtype != DType::float32) recipe.add(Convert{});
    return;
  }
  order_by_cost(passes, recipe.output);
  for (auto& [axis, taps] : passes) {
    const Sum sum = keeps_flat && sums_to_one(taps) ? Sum::anchored : Sum::fused;
    recipe.add(Filter{axis, std::move(taps), {.sum = sum}});
  }
}

/// Adds the leading steps, of at most `most`, that can be regrouped together, and returns how many
/// they are.
std::size_t add_regrouped(Recipe& recipe, std::span<const Step> steps, std::size_t most) {
  if (size_of(recipe.output.dtype) > 2 && recipe.output.dtype != DType::float32) return 0;
  Passes passes;
  TensorType type = recipe.output;
  std::size_t taken = 0;
  for (; taken < most; ++taken) {
    Passes more = free_passes(steps[taken]);
    const bool repeats_an_axis = std::ranges::any_of(more, [&](const auto& pass) {
      return std::ranges::count(passes, pass.axis, &Joint::Axis::axis) > 0;
    });
    if (more.empty() || repeats_an_axis) break;
    std::ranges::move(more, std::back_inserter(passes));
    type = type_after(steps[taken], type);
  }
  if (taken == 0 || !stays_float32(steps.subspan(taken), type)) return 0;
  const bool keeps_flat = recipe.output.dtype == DType::float32 &&
                          std::ranges::all_of(steps.first(taken), sums_in_double);
  add_cheapest_first(recipe, std::move(passes), keeps_flat);
  return taken;
}

}  // namespace

Recipe regrouped(const Recipe& recipe) {
  // Each resize is regrouped on its own and whole, so that it gives the same bytes in any list.
  // Native sums have their own order and precision, for a tighter promise.
  Recipe result(recipe.input);
  auto span = recipe.profile_steps.begin();
  for (std::int64_t next = 0; next < std::ssize(recipe.steps);) {
    while (span != recipe.profile_steps.end() && span->end <= next) ++span;
    const bool is_free = span != recipe.profile_steps.end() && span->begin <= next;
    const std::size_t taken =
        is_free ? add_regrouped(result, std::span(recipe.steps).subspan(next), span->end - next)
                : 0;
    if (taken == 0) result.add(recipe.steps[next++]);
    next += static_cast<std::int64_t>(taken);
  }
  crop_early(result);
  transpose_late(result);
  return result;
}

}  // namespace halfpixel
