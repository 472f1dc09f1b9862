// The bulk of an array's values, apart from spikes and from a number that marks missing data. One
// such value must not set the tolerance of all the others.
#pragma once

#include <algorithm>

#include "analysis/measure/planes.hpp"
#include "analysis/measure/samples.hpp"
#include "core/element.hpp"

namespace halfpixel {

/// Wide bounds around most of the samples.
ValueRange fences_of(Samples values);

/// The lowest and highest values of `planes` that belong with most of `samples`. A value counts
/// once however often it repeats, so a large flat region weighs no more than a spike.
ValueRange ordinary_range(const Planes& planes, Samples samples);
/// The same, by the array's own samples.
ValueRange ordinary_range(const View& view);

inline double magnitude_of(ValueRange range) { return std::max(-range.lowest, range.highest); }

/// Whether the samples hold more digits than float32 does.
bool needs_float64(const Samples& samples);

/// The share of their magnitude by which two float results may differ and be the same. It is the
/// accuracy promise's, unless the values lie so close together that this would hide the picture.
double float_share(ValueRange ordinary, bool in_float64);

}  // namespace halfpixel
