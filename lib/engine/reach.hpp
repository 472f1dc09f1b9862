// Which samples of their input some steps read.
#pragma once

#include <optional>

#include "recipe/recipe.hpp"

namespace halfpixel {

/// The table with which a sum works along an axis, or null.
const Taps* taps_along(const Step& step, int axis);

/// Whether a step treats every position along an axis alike, and on its own.
bool leaves_alone(const Step& step, int axis);

/// Changes steps to make only some outputs along an axis. Returns the part of their input that
/// they then take, or nothing if one of them needs the whole axis.
std::optional<Span> narrow(std::span<Step> steps, int axis, Span outputs);

/// For each axis of the input, a range that holds every sample on which the output depends.
std::vector<Span> region_read(const Recipe& recipe);

/// How many bytes a stage of these steps may go back in its dense input, from the furthest that it
/// has read. `restarts` says that it makes its rows in several sweeps. Nothing if there is no
/// bound.
std::optional<std::int64_t> bytes_read_again(std::span<const Step> steps, const TensorType& input,
                                             bool restarts);

}  // namespace halfpixel
