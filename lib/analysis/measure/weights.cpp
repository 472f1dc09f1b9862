#include "analysis/measure/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/overloaded.hpp"
#include "core/strided.hpp"
#include "kernels/reference.hpp"
#include "recipe/filters.hpp"
#include "recipe/splines.hpp"

namespace halfpixel::diagnosis {
namespace {

/// Replaces each tap by those that `expand(index, weight, result)` adds for it.
template <class Expand>
Taps expanded(const Taps& later, Expand expand) {
  Taps result;
  for (std::int64_t output = 0; output < later.outputs(); ++output) {
    for (const auto& [index, weight] : later[output]) {
      if (index == Gather::outside) {
        result.add(index, weight);
      } else {
        expand(index, weight, result);
      }
    }
    result.close_output();
  }
  return merged(result);
}

/// What a table's weights are meant to sum to. A recipe may divide that out in any later step,
/// even one along another axis, so it is read off the table.
double nominal_sum(const Taps& taps, bool is_mean) {
  const auto middle = taps[taps.outputs() / 2];
  double sum = 0;
  for (const Tap& tap : middle) sum += tap.weight;
  if (!(sum > 0)) return 1;
  if (is_mean) sum /= static_cast<double>(middle.size());
  const double power = std::exp2(std::rint(std::log2(sum)));
  return std::abs((sum / power) - 1) < 2e-3 ? power : sum;
}

Taps through_table(const Taps& later, const Taps& table, bool is_mean) {
  const double sum = nominal_sum(table, is_mean);
  return expanded(later, [&](std::int32_t index, double weight, Taps& result) {
    const double share = weight / sum / (is_mean ? static_cast<double>(table[index].size()) : 1);
    for (const Tap& tap : table[index]) result.add(tap.index, tap.weight * share);
  });
}

/// For each pole, a coefficient is the sum of the samples times powers of the pole.
Taps through_prefilter(Taps taps, const SplinePrefilter& prefilter, std::int64_t length) {
  for (const double pole : prefilter.poles) {
    const std::int64_t reach = reach_of(pole, negligible_spline_weight);
    taps = expanded(taps, [&](std::int32_t index, double weight, Taps& result) {
      weight *= (1 - pole) / (1 + pole);
      result.add(index, weight);
      for (std::int64_t distance = 1; distance <= reach; ++distance) {
        weight *= pole;
        result.add(folded(prefilter.boundary, index - distance, length), weight);
        result.add(folded(prefilter.boundary, index + distance, length), weight);
      }
    });
  }
  return taps;
}

template <class T>
void add_weighted(const T* from, std::span<const Tap> taps, std::span<double> sums) {
  // The sums of one pixel stay in registers.
  const auto pixel = [&]<std::size_t channels>(std::array<double, channels> totals) {
    for (const auto& [index, weight] : taps) {
      if (index == Gather::outside) continue;
#pragma GCC unroll 3
      for (std::size_t k = 0; k < channels; ++k) totals[k] += weight * from[(index * channels) + k];
    }
    std::ranges::copy(totals, sums.begin());
  };
  if (sums.size() == 1) return pixel(std::array<double, 1>{});
  if (sums.size() == 3) return pixel(std::array<double, 3>{});
  for (const auto& [index, weight] : taps) {
    if (index == Gather::outside) continue;
    const T* line = from + (index * sums.size());
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += weight * line[k];
  }
}

template <class T>
void weigh(const View& input, int axis, const Taps& taps, Tensor& result) {
  const auto [outer, length, inner] = split_at(input.shape, axis);
  auto* sums = result.data<double>();
  std::fill_n(sums, result.size(), 0);
  for (std::int64_t slice = 0; slice < outer; ++slice) {
    const T* from = static_cast<const T*>(input.data) + (slice * length * inner);
    for (std::int64_t output = 0; output < taps.outputs(); ++output, sums += inner) {
      add_weighted(from, taps[output], std::span(sums, inner));
    }
  }
}

/// The number that an axis of the input has before each step, and after the last.
std::vector<int> numbers_of(const Recipe& recipe, int axis) {
  std::vector<int> numbers(recipe.steps.size() + 1, axis);
  const auto renumbers = [](const Step& step) {
    return is_view(step) || std::holds_alternative<Stack>(step);
  };
  if (std::ranges::none_of(recipe.steps, renumbers)) return numbers;
  TensorType type = recipe.input;
  for (std::size_t k = 0; k < recipe.steps.size(); ++k) {
    const std::vector<int> axes = continued_axes(recipe.steps[k], type.shape);
    const auto found = std::ranges::find(axes, numbers[k]);
    const bool is_lost = numbers[k] == no_axis || found == axes.end();
    numbers[k + 1] = is_lost ? no_axis : static_cast<int>(found - axes.begin());
    type = type_after(recipe.steps[k], type);
  }
  return numbers;
}

}  // namespace

Recipe without_views(Recipe recipe) {
  std::vector<Step>& steps = recipe.steps;
  if (std::ranges::none_of(steps, is_view)) return recipe;
  const bool gains_channels = is_view(steps[0]) && recipe.layout == "HW" && steps.size() > 1 &&
                              std::holds_alternative<Gather>(steps[1]) &&
                              std::get<Gather>(steps[1]).axis == 2;
  if (gains_channels) {
    recipe.input = type_after(steps[0], recipe.input);
    steps.erase(steps.begin());
    recipe.layout = "HWC";
    recipe.maps.emplace_back();
    for (Span& span : recipe.profile_steps) span = {span.begin - 1, span.end - 1};
  }
  if (is_view(steps.back())) steps.pop_back();
  recipe.output = type_after(steps, recipe.input);
  recipe.output_layout = recipe.layout;
  recipe.origins.resize(recipe.output.shape.size());
  std::iota(recipe.origins.begin(), recipe.origins.end(), 0);
  return recipe;
}

View as_input(const Recipe& recipe, View given) {
  if (given.shape.size() == recipe.input.shape.size()) return given;
  return rearranged(given, {{0, 1, no_axis}});
}

Indices every_index(std::int64_t length) { return spread_indices(0, length, length); }

Indices spread_indices(std::int64_t first, std::int64_t length, std::int64_t count) {
  Indices indices(std::min(count, length));
  const std::int64_t gaps = std::max<std::int64_t>(std::ssize(indices) - 1, 1);
  for (std::int64_t k = 0; k < std::ssize(indices); ++k) {
    indices[k] = static_cast<std::int32_t>(first + (k * (length - 1) / gaps));
  }
  return indices;
}

std::int64_t folded(SplinePrefilter::Boundary boundary, std::int64_t index, std::int64_t length) {
  using enum SplinePrefilter::Boundary;
  if (index >= 0 && index < length) return index;
  if (boundary == periodic) return ((index % length) + length) % length;
  return boundary == mirror || boundary == mirror_nearby ? mirror_index(index, length)
                                                         : reflect_index(index, length);
}

Taps axis_weights(const Recipe& recipe, int input_axis, const Indices& outputs) {
  const std::vector<int> numbers = numbers_of(recipe, input_axis);
  Taps taps;
  for (const std::int32_t output : outputs) {
    taps.add(output, 1);
    taps.close_output();
  }
  for (std::size_t k = recipe.steps.size(); k-- > 0;) {
    const int axis = numbers[k];
    std::visit(Overloaded{
                   [&](const Gather& gather) {
                     if (gather.axis != axis) return;
                     taps = expanded(taps, [&](std::int32_t index, double weight, Taps& result) {
                       result.add(gather.indices[index], weight);
                     });
                   },
                   [&](const Filter& filter) {
                     if (filter.axis == axis) taps = through_table(taps, filter.taps, false);
                   },
                   [&](const Joint& joint) {
                     const auto part = std::ranges::find(joint.axes, axis, &Joint::Axis::axis);
                     if (part == joint.axes.end()) return;
                     taps = through_table(taps, part->taps, joint.mean != Joint::Mean::none);
                   },
                   // Any sample of a cell may be the one, so each counts by its share.
                   [&](const Pool& pool) {
                     const auto part = std::ranges::find(pool.axes, axis, &Joint::Axis::axis);
                     if (part == pool.axes.end()) return;
                     Taps shares = part->taps;
                     for (std::int64_t i = 0; i < shares.outputs(); ++i)
                       normalize<double>(shares[i]);
                     taps = through_table(taps, shares, false);
                   },
                   [&](const SplinePrefilter& prefilter) {
                     if (prefilter.axis != axis) return;
                     TensorType type = recipe.input;
                     for (const Step& step : std::span(recipe.steps).first(k))
                       type = type_after(step, type);
                     taps = through_prefilter(taps, prefilter, type.shape[axis]);
                   },
                   [](const Pointwise auto&) {},
                   [](const Regrouping auto&) {},
               },
               recipe.steps[k]);
  }
  return taps;
}

Taps axis_weights(const Recipe& recipe, int axis) {
  // An axis that is dropped or cut up counts as it last was.
  const std::vector<int> numbers = numbers_of(recipe, axis);
  const auto steps = std::ranges::find(numbers, no_axis) - numbers.begin() - 1;
  const Shape shape = type_after(std::span(recipe.steps).first(steps), recipe.input).shape;
  return axis_weights(recipe, axis, every_index(shape[numbers[steps]]));
}

std::optional<double> centroid(std::span<const Tap> taps) {
  double total = 0;
  double moment = 0;
  for (const auto& [index, weight] : taps) {
    if (index == Gather::outside) continue;
    total += weight;
    moment += weight * index;
  }
  return total > 0 ? std::optional(moment / total) : std::nullopt;
}

double weight_distance(std::span<const Tap> first, std::span<const Tap> second) {
  double distance = 0;
  auto other = second.begin();
  for (const auto& [index, weight] : first) {
    if (index == Gather::outside) continue;
    for (; other != second.end() && other->index < index; ++other) {
      if (other->index != Gather::outside) distance += std::abs(other->weight);
    }
    const bool shared = other != second.end() && other->index == index;
    distance += std::abs(weight - (shared ? (other++)->weight : 0));
  }
  for (; other != second.end(); ++other) {
    if (other->index != Gather::outside) distance += std::abs(other->weight);
  }
  return distance;
}

Tensor weighted(const View& input, int axis, const Taps& taps) {
  Shape shape = input.shape;
  shape[axis] = taps.outputs();
  Tensor result(DType::float64, shape);
  switch (input.dtype) {
    case DType::uint8: weigh<std::uint8_t>(input, axis, taps, result); break;
    case DType::float32: weigh<float>(input, axis, taps, result); break;
    case DType::float64: weigh<double>(input, axis, taps, result); break;
    default: {
      Tensor wide(DType::float64, input.shape);
      for (std::int64_t at = 0; at < wide.size(); ++at) {
        wide.data<double>()[at] = load_element(input.data, input.dtype, at);
      }
      weigh<double>(wide.view(), axis, taps, result);
    }
  }
  return result;
}

}  // namespace halfpixel::diagnosis
