#include "profiles/torch_taps.hpp"

#include <algorithm>
#include <cmath>

#include "recipe/float_sum.hpp"

namespace halfpixel {

Taps torch_float16_taps(const TorchAxis& axis, TorchFilter filter) {
  Taps taps = TorchTaps<float>::interpolating(axis, filter, TorchFusing::all_but_last);
  for (Tap& tap : taps.all()) tap.weight = rounded_to_float16(tap.weight);
  for (std::int64_t i = 0; filter == TorchFilter::linear && i < axis.output; ++i) {
    taps[i][0].weight = rounded_to_float16(1 - taps[i][1].weight);
  }
  return taps;
}

Taps torch_pooling_taps(const TorchAxis& axis) {
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    for (auto k = i * axis.input / axis.output; k * axis.output < (i + 1) * axis.input; ++k) {
      taps.add(k, 1);
    }
    taps.close_output();
  }
  return taps;
}

Taps torch_inter_area_taps(const TorchAxis& axis, bool any_axis_grows) {
  constexpr double least_overlap = 1e-3;
  const auto length = static_cast<double>(axis.input);
  const double factor = axis.factor.value_or(static_cast<double>(axis.output) / length);
  const double step = 1 / factor;
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const double start = static_cast<double>(i) * step;
    const auto first = static_cast<std::int64_t>(start);
    if (any_axis_grows) {
      const auto beyond = static_cast<float>(
          std::fma(-static_cast<double>(first + 1), factor, static_cast<double>(i + 1)));
      const float t = beyond <= 0 || first + 1 >= axis.input ? 0 : beyond - std::floor(beyond);
      taps.add(clamp_index(first, axis.input), 1 - t);
      taps.add(clamp_index(first + 1, axis.input), t);
    } else {
      const double end = std::min(start + step, length);
      const double cell = std::min(step, length - start);
      for (auto k = first; static_cast<double>(k) < end; ++k) {
        const auto left = static_cast<double>(k);
        const double overlap = std::min(left + 1, end) - std::max(left, start);
        if (overlap > least_overlap) taps.add(k, static_cast<float>(overlap / cell));
      }
    }
    taps.close_output();
  }
  return taps;
}

TorchByteTaps torch_byte_taps(Taps taps) {
  // An edge's partial sums count towards the largest weight.
  double largest = 0;
  for (std::int64_t i = 0; i < taps.outputs(); ++i) {
    Tap sum{-1, 0};
    for (const Tap& tap : taps[i]) {
      sum = {tap.index, tap.weight + (tap.index == sum.index ? sum.weight : 0)};
      largest = std::max(largest, sum.weight);
    }
  }
  int bits = 0;
  while (bits < torch_most_weight_bits && torch_weight_fits(largest, std::ldexp(2.0, bits))) ++bits;
  return {quantized(merged(std::move(taps)), bits, Rounding::half_away), bits};
}

}  // namespace halfpixel
