// Cheap statistics from a few thousand elements of an array.
#pragma once

#include <span>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

using Samples = std::vector<double>;

/// Well spread, and at the same flat indices for any view with as many elements.
Samples sample(const View& view, std::int64_t most_samples = 2048);

/// Of the pairs in which both values are finite.
struct PairStatistics {
  double mean_a = 0;
  double mean_b = 0;
  double variance_a = 0;
  double variance_b = 0;
  double covariance = 0;
  /// The mean of (b - a) squared.
  double squared_error = 0;

  /// Zero if a side is flat.
  [[nodiscard]] double correlation() const;
};

PairStatistics statistics_of(std::span<const double> a, std::span<const double> b);

}  // namespace halfpixel
