#include "profiles/opencv_taps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "recipe/filters.hpp"

namespace halfpixel::opencv {
namespace {

double centre_of(const Axis& axis, std::int64_t i) { return (i + 0.5) * axis.step() - 0.5; }

/// One output, whose taps lie evenly around the gap after `below`.
template <class Real, std::size_t Count>
void add_output(Taps& taps, const Axis& axis, double below,
                const std::array<Real, Count>& weights) {
  auto index = static_cast<std::int64_t>(below) + 1 - std::ssize(weights) / 2;
  for (const Real weight : weights) taps.add(clamp_index(index++, axis.input), weight);
  taps.close_output();
}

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
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const auto x = static_cast<float>(centre_of(axis, i));
    double below = std::floor(x);
    float t = x - std::floor(x);
    if (kernel == Kernel::cubic) {
      add_output(taps, axis, below, cubic_weights(t));
      continue;
    }
    if (kernel == Kernel::lanczos4) {
      add_output(taps, axis, below, lanczos_weights(t));
      continue;
    }
    if (kernel == Kernel::area) {
      below = std::floor(i * axis.step());
      const auto excess = static_cast<float>((i + 1) - (below + 1) * axis.zoom);
      t = excess <= 0 ? 0 : excess - std::floor(excess);
    }
    if (horizontal && (below < 0 || below >= axis.input - 1)) t = 0;
    add_output(taps, axis, below, std::array{1 - t, t});
  }
  return taps;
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

Taps exact_linear_taps(const Axis& axis, int bits) {
  const double one = std::ldexp(1.0, bits);
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const double x = centre_of(axis, i);
    const double right = std::rint((x - std::floor(x)) * one);
    add_output(taps, axis, std::floor(x), std::array{one - right, right});
  }
  return taps;
}

Taps ipp_taps(const Axis& axis, Kernel kernel) {
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const double x = centre_of(axis, i);
    const double t = x - std::floor(x);
    if (kernel == Kernel::cubic) {
      add_output(taps, axis, std::floor(x), cubic_weights(t));
    } else {
      add_output(taps, axis, std::floor(x), std::array{1 - t, t});
    }
  }
  return taps;
}

}  // namespace halfpixel::opencv
