#include "engine/widen.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/strided.hpp"
#include "kernels/tables.hpp"

namespace halfpixel {
namespace {

/// What stands in for one step. Empty if it needs no change.
using StandIn = std::vector<Step>;

/// The step on samples of the type `real`, with its result stored by a conversion if that is given.
StandIn between_conversions(Step step, std::optional<DType> real, std::optional<Store> store) {
  StandIn steps;
  if (real) steps.emplace_back(Convert{{*real}});
  steps.push_back(std::move(step));
  if (store) steps.emplace_back(Convert{*store});
  return steps;
}

std::optional<DType> unless(bool is_readable, DType real) {
  return is_readable ? std::nullopt : std::optional(real);
}

/// Whether the float32 kernels read the type.
bool is_narrow(DType dtype) { return dtype != DType::boolean && size_of(dtype) < 8; }

StandIn stand_in(const Filter& filter, const TensorType& input) {
  if (filter.arithmetic.precision == Precision::int32 || filter.tail) return {};
  Arithmetic arithmetic = filter.arithmetic;
  if (arithmetic.precision == Precision::int64) {
    // Such sums are of 48 bits at most, which doubles hold exactly.
    arithmetic = {Precision::float64, Sum::fused, arithmetic.store, 0,
                  std::ldexp(1.0, -arithmetic.shift)};
  }
  const DType real = arithmetic.precision == Precision::float32 ? DType::float32 : DType::float64;
  const AxisSplit split = split_at(input.shape, filter.axis);
  const bool is_vertical = split.inner >= least_vertical_samples;
  bool reads = input.dtype == real || loads_taps(filter, split, input.dtype);
  bool writes = arithmetic.store == Store{real};
  if (!sums_in_bundles(arithmetic)) {
    reads = reads || (is_narrow(input.dtype) && (is_vertical || input.dtype != DType::int32));
    writes = has_float_kernel(arithmetic) && arithmetic.store.overflow == Overflow::saturate;
  }
  if (reads && writes && arithmetic == filter.arithmetic) return {};
  Filter wide{filter.axis, filter.taps, arithmetic};
  if (!writes) wide.arithmetic.store = {real};
  return between_conversions(std::move(wide), unless(reads, real),
                             writes ? std::nullopt : std::optional(arithmetic.store));
}

/// The steps between two views that put the channels last and back.
StandIn with_channels_last(Step step, int channel_axis, const TensorType& input) {
  std::vector<int> order(input.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> places = order;
  std::rotate(order.begin() + channel_axis, order.begin() + channel_axis + 1, order.end());
  std::rotate(places.begin() + channel_axis, places.end() - 1, places.end());
  renumber_axes(step, places);
  StandIn steps;
  steps.emplace_back(Rearrange{std::move(order)});
  steps.push_back(std::move(step));
  steps.emplace_back(Rearrange{std::move(places)});
  return steps;
}

bool is_last(int axis, const TensorType& input) { return axis + 1 == std::ssize(input.shape); }

StandIn stand_in(const Joint& joint, const TensorType& input) {
  if (joint.reversed_channels > 0 && !is_last(joint.channel_axis, input))
    return with_channels_last(joint, joint.channel_axis, input);
  const int axis = joint.axes[0].axis;
  if (joint.axes.size() > 1 || split_at(input.shape, axis).inner >= least_vertical_samples)
    return {};
  // The kernel's lanes lie after the first axis of the sum, so it gets one before, of length 1.
  Shape shape = input.shape;
  shape.insert(shape.begin() + axis, 1);
  if (std::ssize(shape) > max_rank) return {};
  Joint wide = joint;
  if (wide.channel_axis >= axis) ++wide.channel_axis;
  ++wide.axes[0].axis;
  wide.axes.insert(wide.axes.begin(), {axis});
  wide.axes[0].taps.add(0, 1);
  wide.axes[0].taps.close_output();
  wide.product = Joint::Product::weights_first;
  StandIn steps;
  steps.emplace_back(Reshape{std::move(shape)});
  steps.emplace_back(std::move(wide));
  shape = input.shape;
  shape[axis] = joint.axes[0].taps.outputs();
  steps.emplace_back(Reshape{std::move(shape)});
  return steps;
}

StandIn stand_in(const Alpha& alpha, const TensorType& input) {
  if (is_last(alpha.channel_axis, input)) return {};
  return with_channels_last(alpha, alpha.channel_axis, input);
}

StandIn stand_in(const Blend& blend, const TensorType& input) {
  if (!is_last(blend.channel_axis, input))
    return with_channels_last(blend, blend.channel_axis, input);
  if (input.dtype == DType::float64) return {};
  return between_conversions(blend, DType::float64, Store{input.dtype});
}

StandIn stand_in(const Normalize& normalize, const TensorType& input) {
  if (is_narrow(input.dtype)) return {};
  return between_conversions(normalize, DType::float32, std::nullopt);
}

StandIn stand_in(const WeighValid& weigh, const TensorType& input) {
  if (is_narrow(input.dtype) || input.dtype == DType::float64) return {};
  return between_conversions(weigh, input.dtype == DType::boolean ? DType::uint8 : DType::float64,
                             std::nullopt);
}

StandIn stand_in(const SplinePrefilter& prefilter, const TensorType& input) {
  if (input.dtype == DType::float64) return {};
  return between_conversions(prefilter, DType::float64, std::nullopt);
}

template <class Kind>
StandIn stand_in(const Kind& /*step*/, const TensorType& /*input*/) {
  return {};
}

bool loses_nothing(const Step& step, DType input) {
  const auto* const cast = std::get_if<Convert>(&step);
  return cast != nullptr && cast->factor == 1 && !cast->clamp && !cast->plausible &&
         !is_float(input) && size_of(input) <= 2 && cast->store.dtype == DType::int32;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): what stands in for a step may need a change of its own.
std::vector<Step> widened(std::span<const Step> steps, TensorType input) {
  std::vector<Step> result;
  if (!has_vector_kernels()) return result;
  std::size_t copied = 0;
  const auto copy_until = [&](std::size_t end) {
    for (; copied < end; ++copied) result.push_back(steps[copied]);
  };
  bool is_exact_cast = false;
  for (std::size_t k = 0; k < steps.size(); input = type_after(steps[k++], std::move(input))) {
    // A cast that loses nothing need not come before another.
    const bool follows_exact_cast =
        std::exchange(is_exact_cast, loses_nothing(steps[k], input.dtype));
    StandIn others = std::visit([&](const auto& kind) { return stand_in(kind, input); }, steps[k]);
    if (others.empty()) continue;
    if (is_view(others[0])) {
      if (StandIn further = widened(others, input); !further.empty()) others = std::move(further);
    }
    copy_until(k);
    ++copied;
    if (std::holds_alternative<Convert>(others[0]) && follows_exact_cast) result.pop_back();
    for (Step& step : others) result.push_back(std::move(step));
  }
  if (!result.empty()) copy_until(steps.size());
  return result;
}

}  // namespace halfpixel
