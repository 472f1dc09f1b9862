#pragma once

#include "analysis/measure/planes.hpp"
#include "core/element.hpp"

namespace halfpixel {

/// The lowest and highest finite values; zeros if there are none.
ValueRange finite_range(const Planes& planes);

/// Each pixel's largest |b - a| over all planes. An unmatched NaN or infinity makes it infinite.
Grid largest_distances(const Planes& a, const Planes& b);

/// The largest difference that the accuracy promise allows between results of these types, given
/// the largest magnitude in the data. Zero for integers.
double promised_error(DType a, DType b, double magnitude);

}  // namespace halfpixel
