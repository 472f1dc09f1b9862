#include "pipeline/spacing.hpp"

#include <cmath>

#include "core/text.hpp"

namespace halfpixel {

void check_spacing(std::string_view flag, std::span<const double> sizes) {
  if (sizes.size() > 3) fail(flag, " takes X,Y,Z, or X,Y, or one size for all, not ", sizes.size());
  for (const double size : sizes) {
    if (!(size > 0) || std::isinf(size)) fail(flag, " must be above zero, not ", size);
  }
}

std::vector<double> spacing_by_axis(std::span<const double> sizes, std::string_view layout) {
  std::vector<double> by_axis;
  for (const char letter : layout) {
    const std::size_t place = std::string_view("WHD").find(letter);
    const bool is_for_all = sizes.size() == 1 && place != std::string_view::npos;
    by_axis.push_back(is_for_all ? sizes[0] : (place < sizes.size() ? sizes[place] : 0));
  }
  return by_axis;
}

Spacing spacing_of(const Request& group) {
  check_spacing("--spacing", group.spacing);
  if (group.multiple_of || group.min_pixels || group.max_pixels || !group.enlarge) {
    fail("--spacing sets the lengths, so no rule may change them; --crop, --pad and ",
         "--pad-multiple keep the voxel size");
  }
  return {group.spacing};
}

}  // namespace halfpixel
