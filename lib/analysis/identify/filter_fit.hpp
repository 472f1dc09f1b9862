// Solves for the weights of an unknown separable resize, and describes them.
#pragma once

#include "analysis/identify/search.hpp"

namespace halfpixel::diagnosis {

/// Starts from `nearest` and its recipe. `centres` are where the outputs' own centres lie.
/// Empty if no separable weights explain the outputs, or if there are too few to tell.
std::vector<AxisMeasurement> measure_filter(const std::vector<const Example*>& examples,
                                            const Attempt& nearest, const Recipe& recipe,
                                            const std::vector<AxisMap>& centres);

}  // namespace halfpixel::diagnosis
