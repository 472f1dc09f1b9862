#include "profiles/onnx_taps.hpp"

#include <algorithm>
#include <cmath>

#include "recipe/filters.hpp"

namespace halfpixel {

float windowed_cubic(float x, float a) {
  x = std::abs(x);
  if (x < 1) return cubic_near(x, a);
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

float within_reach(double coordinate, std::int64_t length) {
  return static_cast<float>(std::clamp<double>(coordinate, -1, static_cast<double>(length)));
}

std::int64_t index_near_tie(double coordinate, std::int64_t length, Nearest rule, float tolerance) {
  const double x = within_reach(coordinate, length);
  const double tie = std::floor(x) + 0.5;
  return nearest_index(std::abs(x - tie) <= tolerance ? tie : x, rule);
}

Taps clamped_linear_taps(std::span<const double> coordinates, std::int64_t length) {
  Taps taps;
  for (const double coordinate : coordinates) {
    const auto x = static_cast<float>(std::clamp(coordinate, 0.0, static_cast<double>(length - 1)));
    const std::int64_t low = clamp_index(static_cast<std::int64_t>(x), length);
    const std::int64_t high = clamp_index(low + 1, length);
    taps.add(low, low == high ? 0.5F : std::abs(x - static_cast<float>(high)));
    taps.add(high, low == high ? 0.5F : std::abs(x - static_cast<float>(low)));
    taps.close_output();
  }
  return taps;
}

Taps linear_taps_along(const AxisMap& map, std::int64_t length, std::int64_t outputs) {
  Taps taps;
  for (std::int64_t i = 0; i < outputs; ++i) {
    const double x = std::clamp(map.start + map.step * static_cast<double>(i), 0.0,
                                static_cast<double>(length - 1));
    const double t = x - std::floor(x);
    taps.add(static_cast<std::int64_t>(x), 1 - t);
    if (t > 0) taps.add(static_cast<std::int64_t>(x) + 1, t);
    taps.close_output();
  }
  return taps;
}

Taps fixed_linear_taps(std::span<const double> coordinates, std::int64_t length, int bits) {
  Taps taps = clamped_linear_taps(coordinates, length);
  const double one = std::ldexp(1.0, bits);
  for (std::int64_t i = 0; i < taps.outputs(); ++i) {
    taps[i][1].weight = std::trunc(taps[i][1].weight * one);
    taps[i][0].weight = one - taps[i][1].weight;
  }
  return taps;
}

Taps four_cubic_taps(std::span<const double> coordinates, std::int64_t length, float a,
                     bool exclude_outside) {
  Taps taps;
  for (const double coordinate : coordinates) {
    const float x = within_reach(coordinate, length);
    const float t = x - std::floor(x);
    auto index = static_cast<std::int64_t>(std::floor(x)) - 1;
    for (const float weight :
         {cubic_far(t + 1, a), cubic_near(t, a), cubic_near(1 - t, a), cubic_far(2 - t, a)}) {
      const std::int64_t inside = clamp_index(index, length);
      if (inside == index++ || !exclude_outside) taps.add(inside, weight);
    }
    if (exclude_outside) normalize<float>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

Taps windowed_taps(const OnnxAxis& axis, std::span<const double> coordinates,
                   const Profile& profile) {
  const bool cubic = profile.mode() == "cubic";
  const auto a = static_cast<float>(profile.number("cubic_coeff_a"));
  const bool exclude_outside = profile.toggle("exclude_outside");
  const float stretch = std::max(1 / static_cast<float>(axis.scale), 1.0F);
  const float support = cubic ? 2 * stretch : stretch;

  Taps taps;
  for (const double coordinate : coordinates) {
    const float centre = 0.5F + within_reach(coordinate, axis.input);
    const auto first = static_cast<std::int64_t>(std::floor(centre - support + 0.5));
    const auto end = static_cast<std::int64_t>(std::floor(centre + support + 0.5));
    const auto weight_at = [&](std::int64_t index) {
      const float distance = (static_cast<float>(index) - centre + 0.5F) * (1 / stretch);
      return cubic ? windowed_cubic(distance, a) : triangle(distance);
    };
    const std::int64_t low = std::max<std::int64_t>(first, 0);
    const std::int64_t high = std::min(end, axis.input);
    for (std::int64_t index = low; index < high; ++index) taps.add(index, weight_at(index));

    const std::span<Tap> inside = taps.open_output();
    float total = 0;
    for (std::int64_t index = first; index < end && !inside.empty(); ++index) {
      const bool is_outside = index < low || index >= high;
      if (is_outside && exclude_outside) continue;
      const float weight = weight_at(index);
      total += weight;
      double& edge = (index < low ? inside.front() : inside.back()).weight;
      if (is_outside) edge = static_cast<float>(edge) + weight;
    }
    const float gain = total == 0 ? 1 : 1 / total;
    for (Tap& tap : inside) tap.weight = static_cast<float>(tap.weight) * gain;
    taps.close_output();
  }
  return taps;
}

}  // namespace halfpixel
