#include "report/heatmap.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/metrics.hpp"

namespace halfpixel::report {

Tensor heatmap(const View& a, const View& b, std::string_view layout, double largest) {
  constexpr std::uint32_t not_finite = 0x00e5ff;
  constexpr std::size_t last = heat_palette.size() - 1;
  const Grid apart = largest_distances({a, layout}, {b, layout});
  Tensor image(DType::uint8, {apart.height, apart.width, 3});
  auto* sample = image.data<std::uint8_t>();
  for (const double distance : apart.values) {
    const bool finite = std::isfinite(distance);
    const double place = finite && distance > 0 ? std::sqrt(distance / largest) * last : 0;
    const std::size_t below = std::min(static_cast<std::size_t>(place), last - 1);
    const std::uint32_t from = finite ? heat_palette.at(below) : not_finite;
    for (const int shift : {16, 8, 0}) {
      *sample++ = static_cast<std::uint8_t>(std::lround(
          std::lerp((from >> shift) & 0xff, (heat_palette.at(below + 1) >> shift) & 0xff,
                    place - static_cast<double>(below))));
    }
  }
  return image;
}

}  // namespace halfpixel::report
