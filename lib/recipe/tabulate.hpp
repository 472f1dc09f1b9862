// Makes taps from a rule for one output. lib/onnx has functions of the same names for symbolic
// lengths, so a rule that is written against core/numbers.hpp serves both.
#pragma once

#include <array>

#include "recipe/filters.hpp"
#include "recipe/taps.hpp"

namespace halfpixel {

/// The samples from `first` up to `end`, which all exist, and the weight at each index.
template <class Whole, class WeightAt>
struct TapWindow {
  Whole first;
  Whole end;
  WeightAt weight_at;
};

/// Divides each output's weights by their sum, in the precision of Real.
/// The rules themselves must not be flattened: on symbolic lengths, that takes GCC many minutes.
template <class Real, class WindowOf>
[[gnu::flatten]] Taps normalized_taps(std::int64_t outputs, WindowOf window_of) {
  Taps taps;
  for (std::int64_t i = 0; i < outputs; ++i) {
    const auto window = window_of(i);
    for (std::int64_t k = window.first; k < window.end; ++k) taps.add(k, window.weight_at(k));
    normalize<Real>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

/// Weights that lie evenly around the gap after the sample `below`.
template <class Whole, class Real, std::size_t Count>
struct TapsAround {
  Whole below;
  std::array<Real, Count> weights;

  [[nodiscard]] Whole first() const { return below + (1 - static_cast<int>(Count / 2)); }
};

/// A tap beyond an end reads the sample at that end.
template <class AroundOf>
Taps clamped_taps(std::int64_t outputs, std::int64_t input, AroundOf around_of) {
  Taps taps;
  for (std::int64_t i = 0; i < outputs; ++i) {
    const auto around = around_of(i);
    std::int64_t index = around.first();
    for (const double weight : around.weights) taps.add(clamp_index(index++, input), weight);
    taps.close_output();
  }
  return taps;
}

}  // namespace halfpixel
