#pragma once

#include <cmath>

#include "analysis/measure/planes.hpp"
#include "core/element.hpp"
#include "halfpixel/diff.hpp"

namespace halfpixel {

/// The lowest and highest finite values within a range; zeros if there are none.
ValueRange finite_range(const Planes& planes, ValueRange within = {-HUGE_VAL, HUGE_VAL});

/// |b - a|. Where a side is not finite, it is zero if the two are alike and infinite if not.
inline double distance_between(double a, double b) {
  const double distance = std::abs(b - a);
  if (!std::isnan(distance)) return distance;
  return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : HUGE_VAL;
}

/// The span of values that PSNR and SSIM assume: scikit-image's choice where it makes one.
double data_range_of(const Planes& planes);

/// The figures of two arrays of one shape, in memory that does not grow with them.
Metrics measure(const Planes& a, const Planes& b, const DiffOptions& options, double data_range);

}  // namespace halfpixel
