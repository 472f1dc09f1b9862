// The native modes that give one of the samples in each output's cell.
#pragma once

#include <span>

#include "profiles/native_coordinates.hpp"

namespace halfpixel {

/// For max, min or majority along the `moving` axes. There are coordinates for every axis.
Pool native_pool(Mode mode, const Call& call, std::span<const CallAxis> moving,
                 std::span<const Coordinates> coordinates);

}  // namespace halfpixel
