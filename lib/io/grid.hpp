// A scan's grid as people are shown it, and as two are compared.
#pragma once

#include "io/scan.hpp"

namespace halfpixel::io {

/// Each member is empty where the file does not state it.
struct Grid {
  explicit Grid(const Scan& scan);

  std::vector<double> spacing;
  std::string unit;
  /// The first voxel's centre, towards the right, the front and the top.
  std::vector<double> origin;
  /// A vector of length one for each axis, from X on.
  std::vector<std::vector<double>> direction;

  /// "RAS" where X, Y and Z run mostly towards the right, the front and the top.
  [[nodiscard]] std::string letters() const;
  [[nodiscard]] bool is_oblique() const;
};

/// Those of "origin", "spacing" and "direction" that both state, and that differ by more than
/// float32 explains.
std::vector<std::string_view> grid_differences(const Grid& a, const Grid& b);

}  // namespace halfpixel::io
