// Solves for the weights of an unknown separable resize, and describes them.
#pragma once

#include "analysis/identify/trials.hpp"

namespace halfpixel::diagnosis {

/// Starts from the `nearest` attempt. Empty if no separable weights that a resize could have
/// explain the outputs, or if there are too few to tell.
std::vector<AxisMeasurement> measure_filter(const Attempt& nearest);

}  // namespace halfpixel::diagnosis
