#pragma once

#include <cmath>

#include "analysis/measure/planes.hpp"
#include "core/element.hpp"

namespace halfpixel {

/// The lowest and highest finite values within a range; zeros if there are none.
ValueRange finite_range(const Planes& planes, ValueRange within = {-HUGE_VAL, HUGE_VAL});

/// |b - a| in one plane, which `pair` holds. Where a side is not finite, it is zero if the two are
/// alike and infinite if not.
Grid distances(const Planes& a, const Planes& b, std::int64_t plane, const GridPair& pair);

/// Each pixel's largest |b - a| over all planes. An unmatched NaN or infinity makes it infinite.
Grid largest_distances(const Planes& a, const Planes& b);

}  // namespace halfpixel
