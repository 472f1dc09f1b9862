// Voxel sizes, which users list as X,Y,Z: for the axes W, H and D.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "pipeline/geometry.hpp"

namespace halfpixel {

/// Refuses, in the name of `flag`, what is no voxel size.
void check_spacing(std::string_view flag, std::span<const double> sizes);

/// A size for each axis of the layout, and 0 where there is none. A single one is for all of
/// W, H and D.
std::vector<double> spacing_by_axis(std::span<const double> sizes, std::string_view layout);

/// For a group with `--spacing`. Throws for flags that cannot go with it.
Spacing spacing_of(const Request& group);

}  // namespace halfpixel
