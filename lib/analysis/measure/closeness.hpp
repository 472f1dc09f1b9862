// Whether two results agree, where the samples that they were made from are not at hand.
#pragma once

#include "analysis/measure/planes.hpp"
#include "core/element.hpp"

namespace halfpixel {

/// Errors of this share of the values' span still come from arithmetic: float32 coordinates are
/// coarse on long axes.
inline constexpr double rounding_share = 3e-4;

/// An ordinary element is taken to be made from ordinary samples, and one that lies beyond them
/// from samples as large as its neighbours.
struct Closeness {
  /// Of A; see ordinary.hpp.
  ValueRange ordinary{};
  /// How far apart two ordinary floats may be and be the same. Zero for integers.
  double promised = 0;
  /// Every element is equal, or as near as the accuracy promise allows for its size.
  bool agrees = true;
  /// The largest finite |b - a|, less what the rounding of large neighbours explains.
  double worst = 0;
};

/// For views of one shape, whose `largest` finite |b - a| is known. `source_magnitude` is that of
/// the ordinary values in their input, if it is known: sums that cancel leave results that are
/// smaller than their samples.
Closeness closeness(const View& a, const View& b, std::string_view layout, double largest,
                    double source_magnitude = 0);

}  // namespace halfpixel
