#include "profiles/torch_taps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "recipe/filters.hpp"

namespace halfpixel {
namespace {

template <class Real>
Real multiply_add(Real a, Real b, Real c, bool fused) {
  return fused ? std::fma(a, b, c) : (a * b) + c;
}

template <class Real>
Real fused_cubic_near(Real x, Real a, bool fuses_last = true) {
  return multiply_add<Real>(std::fma(a + 2, x, -(a + 3)) * x, x, 1, fuses_last);
}

template <class Real>
Real fused_cubic_far(Real x, Real a, bool fuses_last = true) {
  return multiply_add(std::fma(std::fma(a, x, -5 * a), x, 8 * a), x, -4 * a, fuses_last);
}

/// The wide factor is worked out in double whatever the type of the narrow one.
template <class Real>
Real lanczos3(Real x) {
  if (x == 0) return 1;
  const Real angle = x * std::numbers::pi_v<Real>;
  return static_cast<Real>(std::sin(angle) / angle * sinc(x / 3.0));
}

template <class Real>
Real antialias_weight(TorchFilter filter, Real distance) {
  const Real x = std::abs(distance);
  if (filter == TorchFilter::linear) return triangle(x);
  if (filter == TorchFilter::lanczos) return x < 3 ? lanczos3(x) : 0;
  if (x < 1) return fused_cubic_near<Real>(x, -0.5);
  return x < 2 ? fused_cubic_far<Real>(x, -0.5) : 0;
}

}  // namespace

template <class Real>
Real TorchTaps<Real>::position(const TorchAxis& axis, std::int64_t output, TorchFusing fusing) {
  const auto i = static_cast<Real>(output);
  if (axis.align_corners) return axis.step<Real>() * i;
  return multiply_add<Real>(axis.step<Real>(), i + Real{0.5}, -0.5, fusing != TorchFusing::none);
}

template <class Real>
Taps TorchTaps<Real>::interpolating(const TorchAxis& axis, TorchFilter filter, TorchFusing fusing) {
  const bool fuses_last = fusing == TorchFusing::all;
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    Real x = position(axis, i, fusing);
    if (filter == TorchFilter::linear) x = std::max<Real>(x, 0);
    const auto below =
        std::min(static_cast<std::int64_t>(std::floor(static_cast<float>(x))), axis.input - 1);
    const Real t = std::clamp<Real>(x - static_cast<Real>(below), 0, 1);
    const auto add = [&](int offset, Real weight) {
      taps.add(clamp_index(below + offset, axis.input), weight);
    };
    if (filter == TorchFilter::linear) {
      add(0, 1 - t);
      add(1, t);
    } else {
      constexpr Real a = -0.75;
      add(-1, fused_cubic_far(t + 1, a, fuses_last));
      add(0, fused_cubic_near(t, a, fuses_last));
      add(1, fused_cubic_near(1 - t, a, fuses_last));
      add(2, fused_cubic_far((1 - t) + 1, a, fuses_last));
    }
    taps.close_output();
  }
  return taps;
}

template <class Real>
[[gnu::flatten]] Taps TorchTaps<Real>::antialiased(const TorchAxis& axis, TorchFilter filter) {
  const Real step = axis.step<Real>();
  const Real radius = filter == TorchFilter::linear ? 1 : filter == TorchFilter::cubic ? 2 : 3;
  const Real reach = radius * std::max<Real>(step, 1);
  const Real narrowing = 1 / std::max<Real>(step, 1);
  const auto most_taps = (2 * static_cast<std::int64_t>(std::ceil(reach))) + 1;
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const auto centre = static_cast<Real>(step * (static_cast<double>(i) + 0.5));
    const auto first = std::max<std::int64_t>(static_cast<std::int64_t>(centre - reach + 0.5), 0);
    const auto end =
        std::min({static_cast<std::int64_t>(centre + reach + 0.5), axis.input, first + most_taps});
    for (std::int64_t k = first; k < end; ++k) {
      const double distance = (static_cast<Real>(k) - centre + 0.5) * narrowing;
      taps.add(k, antialias_weight(filter, static_cast<Real>(distance)));
    }
    normalize<Real>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

template struct TorchTaps<float>;
template struct TorchTaps<double>;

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
  constexpr int most_bits = 22;
  int bits = 0;
  while (bits < most_bits && std::ldexp(largest, bits + 1) + 0.5 < 0x1p15) ++bits;
  return {quantized(merged(std::move(taps)), bits, Rounding::half_away), bits};
}

}  // namespace halfpixel
