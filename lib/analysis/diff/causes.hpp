// One test for each cause. Each declines unless its evidence is strong; diff.cpp orders them.
#pragma once

#include <optional>
#include <span>

#include "analysis/diff/shift.hpp"
#include "analysis/measure/planes.hpp"
#include "halfpixel/diff.hpp"

namespace halfpixel {

// What happened to the values: value_causes.cpp.

std::optional<Finding> find_channel_order(const Planes& a, const Planes& b);
std::optional<Finding> find_range(const Planes& a, const Planes& b);

/// The step of the coarser side's values: a level, a float16 place, or what a level became when
/// bytes were normalised. Zero where there is none.
double quantum_of(const Planes& a, const Planes& b, const GridPair& pair, double magnitude);

// What happened to the picture: picture_causes.cpp.

std::optional<Finding> find_shift(const ShiftFit& fit);
/// `largest` holds each pixel's largest distance; those up to `tolerance` do not count.
std::optional<Finding> find_border(const Grid& largest, double tolerance);
/// A few whole rows or columns differ, and nothing else. Its cause is `other`.
std::optional<Finding> find_stray_lines(const Grid& largest, double tolerance);
/// Its cause is `other` where one side is softer, but not as antialiasing would make it.
std::optional<Finding> find_softness(std::span<const GridPair> pairs, double quantum);

}  // namespace halfpixel
