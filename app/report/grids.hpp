// How the grids of two scans differ, in words.
#pragma once

#include "halfpixel/diff.hpp"
#include "io/grid.hpp"

namespace halfpixel::report {

/// "0.8x0.8x2.5 mm"
std::string spacing_text(const io::Grid& grid);
/// "(-90, 126, 72)"
std::string vector_text(const std::vector<double>& vector);

/// Nothing where they are the same.
std::optional<Finding> grid_finding(const io::Grid& a, const io::Grid& b);

}  // namespace halfpixel::report
