#include "analysis/diff/block.hpp"

#include <algorithm>
#include <cmath>

namespace halfpixel::causes {

Triple BlockPair::steps() const {
  Triple result = a.strides();
  for (int axis = 0; axis < 3; ++axis) result[axis] *= halo[axis] > 0 ? 1 : 0;
  return result;
}

namespace {

/// Lagrange's polynomials through the samples from 2 before to 3 after a whole position.
std::array<double, 6> quintic_weights(double fraction) {
  std::array weights{-1.0 / 120, 1.0 / 24, -1.0 / 12, 1.0 / 12, -1.0 / 24, 1.0 / 120};
  for (int k = 0; k < 6; ++k) {
    for (int other = 0; other < 6; ++other) weights[k] *= other == k ? 1 : fraction + 2 - other;
  }
  return weights;
}

Block smoothed_along(const Block& block, int axis) {
  const std::int64_t step = block.strides()[axis];
  const std::int64_t run = (block.size[axis] - 4) * step;
  const std::int64_t lines = std::ssize(block.values) / (step * block.size[axis]);
  Block result{block.size, std::vector<double>(lines * run)};
  result.size[axis] -= 4;
  for (std::int64_t line = 0; line < lines; ++line) {
    const double* from = block.values.data() + (line * block.size[axis] * step);
    double* to = result.values.data() + (line * run);
#pragma omp simd
    for (std::int64_t k = 0; k < run; ++k) {
      to[k] = (0.0625 * (from[k] + from[k + (4 * step)])) +
              (0.25 * (from[k + step] + from[k + (3 * step)])) + (0.375 * from[k + (2 * step)]);
    }
  }
  return result;
}

}  // namespace

WeightedSources interpolation_at(const std::vector<double>& positions, std::int64_t length) {
  const bool picks = std::ranges::all_of(positions, [](double at) { return at == std::floor(at); });
  WeightedSources taps{picks ? 1 : 6};
  taps.sources.reserve(taps.count * positions.size());
  taps.weights.reserve(picks ? 0 : taps.count * positions.size());
  double fraction = -1;
  std::array<double, 6> weights{};
  for (const double position : positions) {
    const auto first = static_cast<std::int64_t>(std::floor(position)) - (picks ? 0 : 2);
    for (std::int64_t k = 0; k < taps.count; ++k) {
      taps.sources.push_back(std::clamp<std::int64_t>(first + k, 0, length - 1));
    }
    if (picks) continue;
    if (const double own = position - std::floor(position); std::abs(own - fraction) > 1e-9) {
      weights = quintic_weights(fraction = own);
    }
    taps.weights.insert(taps.weights.end(), weights.begin(), weights.end());
  }
  return taps;
}

Block resampled(const Block& block, int axis, const WeightedSources& taps) {
  const std::int64_t outputs = std::ssize(taps.sources) / taps.count;
  const std::int64_t inner = block.strides()[axis];
  const std::int64_t outer = std::ssize(block.values) / (inner * block.size[axis]);
  Block result{block.size, std::vector<double>(outer * outputs * inner)};
  result.size[axis] = outputs;
  double* to = result.values.data();
  for (std::int64_t line = 0; line < outer; ++line) {
    const double* first = block.values.data() + (line * block.size[axis] * inner);
    for (std::int64_t k = 0; k < outputs * taps.count; k += taps.count, to += inner) {
      const std::int64_t* at = &taps.sources[k];
      if (taps.count == 1) {
        std::copy_n(first + (*at * inner), inner, to);
        continue;
      }
      const double* weights = &taps.weights[k];
      const auto sum_at = [=](std::int64_t x) {
        const auto term = [=](int tap) { return weights[tap] * first[(at[tap] * inner) + x]; };
        return (term(0) + term(1)) + (term(2) + term(3)) + (term(4) + term(5));
      };
      if (inner == 1) {
        *to = sum_at(0);
        continue;
      }
#pragma omp simd
      for (std::int64_t x = 0; x < inner; ++x) to[x] = sum_at(x);
    }
  }
  return result;
}

BlockPair smoothed(BlockPair pair) {
  for (int axis = 0; axis < 3; ++axis) {
    if (pair.halo[axis] == 0) continue;
    pair.a = smoothed_along(pair.a, axis);
    pair.b = smoothed_along(pair.b, axis);
    pair.halo[axis] -= 2;
    pair.places[axis] = {pair.places[axis].begin() + 2, pair.places[axis].end() - 2};
  }
  return pair;
}

}  // namespace halfpixel::causes
