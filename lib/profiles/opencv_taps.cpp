#include "profiles/opencv_taps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace halfpixel::opencv {
namespace {

/// One sine and cosine serve all eight taps, each turned a further 225 degrees.
std::array<float, 8> lanczos_weights(float t) {
  constexpr double r = std::numbers::sqrt2 / 2;
  constexpr std::array<double, 8> turn_cosines{1, -r, 0, r, -1, r, 0, -r};
  const float first = t + 3;
  const double angle = -first * std::numbers::pi / 4;
  const double sine = std::sin(angle);
  const double cosine = std::cos(angle);
  std::array<float, 8> weights{};
  float total = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const float distance = first - static_cast<float>(k);
    const double arc = distance * std::numbers::pi / 4;
    const double wave = turn_cosines.at(k) * sine + turn_cosines.at((k + 6) % 8) * cosine;
    weights.at(k) = std::abs(distance) < 1e-6F ? 1e30F : static_cast<float>(wave / (arc * arc));
    total += weights.at(k);
  }
  for (float& weight : weights) weight *= 1 / total;
  return weights;
}

}  // namespace

Taps interpolating_taps(const Axis& axis, Kernel kernel, bool horizontal) {
  if (kernel == Kernel::lanczos4) {
    return clamped_taps(axis.output, axis.input, [&](std::int64_t i) {
      const auto [below, t] = cell_at(static_cast<float>(axis.centre_of(i)));
      return TapsAround{below, lanczos_weights(t)};
    });
  }
  if (kernel != Kernel::area) return polynomial_taps(axis, kernel, horizontal);
  return clamped_taps(axis.output, axis.input, [&](std::int64_t i) {
    const std::int64_t below = cell_at(i * axis.step()).first;
    const auto excess = static_cast<float>((i + 1) - (below + 1) * axis.zoom);
    return linear_around(axis, below, excess <= 0 ? 0 : excess - std::floor(excess), horizontal);
  });
}

Taps overlap_taps(const Axis& axis) {
  // Smaller overlaps are dropped, and the other weights do not make up for them.
  constexpr double least_overlap = 1e-3;
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const double start = i * axis.step();
    const double end = start + axis.step();
    const double width = std::min(axis.step(), axis.input - start);
    const auto add = [&](std::int64_t index, double overlap) {
      taps.add(index, static_cast<float>(overlap / width));
    };
    const auto last = std::min(static_cast<std::int64_t>(end), axis.input - 1);
    const auto first = std::min(static_cast<std::int64_t>(std::ceil(start)), last);
    if (first - start > least_overlap) add(first - 1, first - start);
    for (std::int64_t index = first; index < last; ++index) add(index, 1);
    if (end - last > least_overlap) add(last, std::min({end - last, 1.0, width}));
    taps.close_output();
  }
  return taps;
}

}  // namespace halfpixel::opencv
