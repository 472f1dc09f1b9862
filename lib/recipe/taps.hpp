#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/element.hpp"

namespace halfpixel {

struct Tap {
  std::int32_t index;
  double weight;
  bool operator==(const Tap&) const = default;
};

/// For each output along an axis, its source samples and their weights, in the order of summation.
/// An index may repeat. Kernels read exactly these samples, so a NaN spreads no further.
class Taps {
 public:
  /// Adds a tap to the output that is being built.
  void add(std::int64_t index, double weight) {
    if (taps_.size() == taps_.capacity()) grow();
    taps_.emplace_back() = {static_cast<std::int32_t>(index), weight};
  }
  /// The taps added since the last output was closed.
  std::span<Tap> open_output() { return std::span(taps_).subspan(starts_.back()); }
  void close_output() {
    most_taps_ = std::max<std::int64_t>(most_taps_, std::ssize(open_output()));
    starts_.push_back(static_cast<std::int32_t>(taps_.size()));
  }
  /// Drops all outputs but `count` of them from `first` on.
  void keep_outputs(std::int64_t first, std::int64_t count);
  /// Drops the taps whose weight is zero.
  void drop_zeros();

  [[nodiscard]] std::int64_t outputs() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::int64_t most_taps() const { return most_taps_; }

  std::span<const Tap> operator[](std::int64_t output) const {
    return {taps_.data() + starts_[output], taps_.data() + starts_[output + 1]};
  }
  std::span<Tap> operator[](std::int64_t output) {
    return {taps_.data() + starts_[output], taps_.data() + starts_[output + 1]};
  }

  [[nodiscard]] std::span<const Tap> all() const { return taps_; }
  std::span<Tap> all() { return taps_; }

  bool operator==(const Taps&) const = default;

 private:
  void grow();

  std::vector<Tap> taps_;
  std::vector<std::int32_t> starts_{0};
  std::int64_t most_taps_ = 0;
};

/// Divides the weights by their sum, in the precision of Real.
template <class Real>
void normalize(std::span<Tap> taps) {
  Real total = 0;
  for (const Tap& tap : taps) total += static_cast<Real>(tap.weight);
  if (total == 0) return;
  for (Tap& tap : taps) tap.weight = static_cast<Real>(tap.weight) / total;
}

/// Each weight times 2^bits, rounded on its own.
Taps quantized(Taps taps, int bits, Rounding rounding);

/// The same taps, summed from last to first.
Taps reversed(Taps taps);

/// The same taps, summed in this order. Every output has as many as it lists.
Taps reordered(const Taps& taps, std::span<const int> order);

/// Whether each output's indices are distinct, and in order.
bool indices_rise(const Taps& taps);

/// The same sum with rising, distinct indices and no zero weights.
Taps merged(Taps taps);

}  // namespace halfpixel
