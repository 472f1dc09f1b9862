#pragma once

#include "profiles/native_coordinates.hpp"

namespace halfpixel {

/// The normalised weights of an interpolating mode along one axis.
/// With constant edges, the indices count a fill sample that is added at each end.
Taps native_taps(const step::Native& method, Mode mode, const CallAxis& axis,
                 const Coordinates& coordinates);

}  // namespace halfpixel
