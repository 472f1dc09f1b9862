#include "profiles/native.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/strided.hpp"
#include "profiles/native_pools.hpp"
#include "profiles/native_taps.hpp"
#include "recipe/build.hpp"
#include "recipe/separable.hpp"

namespace halfpixel {
namespace {

using Passes = std::vector<Joint::Axis>;

/// Between passes, bytes are kept as int16 with this many fraction bits, which leaves room for
/// the overshoot of a filter. Saturating them there would be wrong by many levels.
constexpr int fraction_bits = 6;
/// More taps than this, over all axes, and float32 sums could miss the promised 1e-6.
constexpr std::int64_t most_float32_taps = 32;

/// Rounds the running total rather than each weight. The weights then sum to exactly one, so a
/// flat input stays flat.
Taps quantized_to_sum_one(Taps taps, int bits) {
  const double one = std::ldexp(1.0, bits);
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    double total = 0;
    double rounded_total = 0;
    for (Tap& tap : taps[output]) {
      total += tap.weight;
      tap.weight = std::rint(total * one) - rounded_total;
      rounded_total += tap.weight;
    }
  }
  return taps;
}

/// Whether sums often end in exactly one half, as they do when halving. Rounding those up would
/// brighten the result; elsewhere it is as good as rounding to even, and cheaper.
bool often_ties(const Taps& whole_weights, int bits) {
  double chance = 0;
  for (std::int64_t output = 0; output < whole_weights.outputs(); ++output) {
    std::uint32_t used_bits = 1U << bits;
    for (const Tap& tap : whole_weights[output]) used_bits |= static_cast<std::int32_t>(tap.weight);
    chance += 1U << std::countr_zero(used_bits);
  }
  return std::ldexp(chance, -bits) > 0.004 * static_cast<double>(whole_weights.outputs());
}

/// The bits of each pass's weights, or nothing where int16 could overflow or err by half a level.
std::vector<int> fixed_point_bits(const Passes& passes) {
  std::vector<int> bits;
  double gain = 1;
  double error = 0;
  for (const auto& [axis, taps] : passes) {
    // Bytes swing by gain * 127.5 around 127.5.
    if ((gain + 1) * 127.5 * (1 << fraction_bits) > 32000) return {};
    const WeightBounds bounds = bounds_of(taps);
    const int room = bits.empty() ? 21 : 15;
    bits.push_back(std::min(room, std::ilogb(32766 / bounds.largest)));
    const double misrounding = std::ldexp(static_cast<double>(taps.most_taps()), -bits.back());
    error = (error * bounds.gain) + (misrounding * gain * 127.5) + (0.5 / (1 << fraction_bits));
    gain *= bounds.gain;
  }
  return error < 0.5 && gain < 6 ? bits : std::vector<int>{};
}

class NativeBuilder {
 public:
  explicit NativeBuilder(const Call& call)
      : call_(call),
        mode_(call.resize.native.mode.value_or(call.labels ? Mode::nearest
                                                           : default_mode(call.input.dtype))),
        edge_(call.resize.native.edge.value_or(Edge::renormalize)),
        coordinates_(native_coordinates(call)),
        recipe_(call.input) {
    if (call.resize.native.nearest && !call.resize.native.mode && mode_ != Mode::nearest)
      fail("--nearest only says how --mode nearest rounds; add that");
  }

  Recipe build() && {
    std::vector<CallAxis> moving;
    for (const CallAxis& axis : call_.axes) {
      const Coordinates& at = coordinates_[axis.axis];
      recipe_.maps[axis.axis] = {at.rise / at.run, at.base / at.run};
      if (axis.output != axis.input || at.rise != at.run || at.base != 0) moving.push_back(axis);
    }
    if (mode_ == Mode::nearest) {
      for (const CallAxis& axis : moving) pick(axis);
    } else if (is_pooling(mode_)) {
      if (!moving.empty()) recipe_.add(native_pool(mode_, call_, moving, coordinates_));
    } else {
      interpolate(moving);
    }
    for (const CallAxis& axis : moving) extrapolate(axis);
    return std::move(recipe_);
  }

 private:
  void gather(int axis, std::vector<std::int32_t> indices, std::vector<double> fill) {
    recipe_.add(Gather{axis, std::move(indices), std::move(fill), call_.axis_of('C')});
  }

  [[nodiscard]] std::vector<double> fill() const {
    std::vector<double> values = call_.fill();
    if (values.size() > 1 && call_.axes[call_.axis_of('C')].changes()) {
      fail("--fill takes a single value when the channels are resized");
    }
    return values;
  }

  void pick(const CallAxis& axis) {
    const Nearest rule = call_.resize.native.nearest.value_or(Nearest::round_prefer_floor);
    std::vector<std::int32_t> indices(axis.output);
    for (std::int64_t output = 0; output < axis.output; ++output) {
      const std::int64_t index = nearest_index(coordinates_[axis.axis].at(output), rule);
      std::int64_t source = clamp_index(index, axis.input);
      if (edge_ == Edge::reflect) source = reflect_index(index, axis.input);
      if (edge_ == Edge::mirror) source = mirror_index(index, axis.input);
      if (edge_ == Edge::constant && source != index) source = Gather::outside;
      indices[output] = static_cast<std::int32_t>(source);
    }
    gather(axis.axis, std::move(indices), fill());
  }

  void extrapolate(const CallAxis& axis) {
    if (!coordinates_[axis.axis].extrapolates) return;
    std::vector<std::int32_t> indices = window(0, axis.output, axis.output);
    for (std::int32_t& index : indices) {
      const double at = coordinates_[axis.axis].at(index);
      if (at < 0 || at > static_cast<double>(axis.input - 1)) index = Gather::outside;
    }
    if (std::ranges::min(indices) == Gather::outside) gather(axis.axis, std::move(indices), fill());
  }

  void interpolate(const std::vector<CallAxis>& moving) {
    Passes passes;
    for (const CallAxis& axis : moving) {
      Taps taps = native_taps(call_.resize.native, mode_, axis, coordinates_[axis.axis]);
      if (edge_ == Edge::constant) {
        gather(axis.axis, window(-1, axis.input + 2, axis.input), fill());
      } else if (is_identity(taps, axis.input)) {
        continue;
      }
      passes.push_back({axis.axis, std::move(taps)});
    }
    if (passes.empty()) return;

    const bool has_alpha =
        call_.image && call_.may_have_alpha() && !call_.axes[call_.axis_of('C')].changes();
    order_by_cost(passes, {has_alpha ? DType::float32 : call_.input.dtype, recipe_.output.shape});
    if (call_.image) keep_ring_small(passes, has_alpha);
    const bool bytes = call_.input.dtype == DType::uint8 || call_.input.dtype == DType::int8;
    if (const auto bits = bytes && !has_alpha ? fixed_point_bits(passes) : std::vector<int>{};
        !bits.empty()) {
      add_fixed_point(std::move(passes), bits);
    } else {
      add_floating_point(std::move(passes), has_alpha);
    }
  }

  /// A vertical pass that leads needs all the rows under its filter at once, at their full width.
  /// For a tall file that is streamed, they would take more memory than all else.
  void keep_ring_small(Passes& passes, bool has_alpha) const {
    constexpr std::int64_t most_bytes = 22 << 20;
    if (passes.size() != 2 || passes[0].axis > passes[1].axis) return;
    const std::int64_t row_bytes = split_at(call_.input.shape, passes[0].axis).inner *
                                   size_of(has_alpha ? DType::float32 : call_.input.dtype);
    if (passes[0].taps.most_taps() > most_bytes / row_bytes) std::swap(passes[0], passes[1]);
  }

  void add_fixed_point(Passes passes, const std::vector<int>& bits) {
    for (std::size_t k = 0; k < passes.size(); ++k) {
      const bool last = k + 1 == passes.size();
      const int shift = bits[k] + (k == 0 ? 0 : fraction_bits) - (last ? 0 : fraction_bits);
      Taps taps = quantized_to_sum_one(std::move(passes[k].taps), bits[k]);
      const Rounding rounding =
          last && often_ties(taps, bits[k]) ? Rounding::half_even : Rounding::half_up;
      recipe_.add(Filter{passes[k].axis, std::move(taps),
                         fixed_point(shift, last ? call_.input.dtype : DType::int16, rounding)});
    }
  }

  void add_floating_point(Passes passes, bool has_alpha) {
    const DType dtype = call_.input.dtype;
    const bool wide = dtype == DType::int32 || size_of(dtype) == 8;
    std::int64_t taps = 0;
    double gain = 1;
    for (const auto& pass : passes) {
      taps += pass.taps.most_taps();
      gain *= bounds_of(pass.taps).gain;
    }
    // float32 has eight bits to spare on 16-bit integers, but none on itself.
    const std::int64_t most_taps = is_float(dtype) ? most_float32_taps : 200;
    // A flat colour times alpha, over alpha, is itself again only with bits to spare.
    const bool wide_between = wide || gain > 4 || (has_alpha && dtype == DType::float32);
    const Precision precision =
        wide_between || taps > most_taps ? Precision::float64 : Precision::float32;
    const Store between{wide_between ? DType::float64 : DType::float32};
    // Weights do not sum to exactly one, which shows on flat regions where no bits are spare.
    const bool has_spare_bits = size_of(dtype) < (precision == Precision::float64 ? 8 : 4);
    const Sum sum = has_spare_bits ? Sum::fused : Sum::anchored;

    const int channel_axis = call_.axis_of('C');
    if (has_alpha) {
      add_cast(recipe_, between);
      recipe_.add(Alpha{channel_axis, Alpha::Action::multiply});
    }
    for (auto& [axis, weights] : passes) {
      const bool last = axis == passes.back().axis && !has_alpha;
      recipe_.add(
          Filter{axis, std::move(weights), {precision, sum, last ? Store{dtype} : between}});
    }
    if (has_alpha) {
      recipe_.add(Alpha{channel_axis, Alpha::Action::divide, is_float(dtype) ? 0 : 0.5});
      add_cast(recipe_, {dtype});
    }
  }

  const Call& call_;
  Mode mode_;
  Edge edge_;
  std::vector<Coordinates> coordinates_;
  Recipe recipe_;
};

}  // namespace

Mode default_mode(DType dtype) {
  const bool may_hold_labels =
      dtype == DType::boolean || dtype == DType::int32 || dtype == DType::int64;
  return may_hold_labels ? Mode::nearest : Mode::cubic;
}

Recipe native_recipe(const Call& call) { return NativeBuilder(call).build(); }

}  // namespace halfpixel
