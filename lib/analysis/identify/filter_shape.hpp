#pragma once

#include "analysis/measure/weights.hpp"
#include "halfpixel/identify.hpp"

namespace halfpixel::diagnosis {

/// The coordinate map, filter and edge rule behind the measured weights of some `outputs` on an
/// axis of `length` samples. Nothing if too few of them lie clear of its ends.
std::optional<AxisMeasurement> describe_weights(const Taps& taps, const Indices& outputs,
                                                std::int64_t length, const AxisMap& centres);

}  // namespace halfpixel::diagnosis
