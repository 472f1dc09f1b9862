// A size rule may also pick the region that its resize reads, as `--box` would.
#pragma once

#include <vector>

#include "pipeline/geometry.hpp"

namespace halfpixel {

bool picks_box(const Geometry& geometry);

/// X0, Y0, X1 and Y1, for a geometry that picks a box.
std::vector<double> box_picked_by(const Geometry& geometry, Extent from);

}  // namespace halfpixel
