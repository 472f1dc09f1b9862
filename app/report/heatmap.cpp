#include "report/heatmap.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/metrics.hpp"

namespace halfpixel::report {

namespace {

void paint(double distance, double largest, std::uint8_t* sample) {
  constexpr std::uint32_t not_finite = 0x00e5ff;
  constexpr std::size_t last = heat_palette.size() - 1;
  const bool finite = std::isfinite(distance);
  const double place =
      finite && distance > 0 ? std::sqrt(std::min(distance / largest, 1.0)) * last : 0;
  const std::size_t below = std::min(static_cast<std::size_t>(place), last - 1);
  const std::uint32_t from = finite ? heat_palette[below] : not_finite;
  for (const int shift : {16, 8, 0}) {
    const double low = (from >> shift) & 0xff;
    const double high = (heat_palette[below + 1] >> shift) & 0xff;
    *sample++ = static_cast<std::uint8_t>(
        low + ((high - low) * (place - static_cast<double>(below))) + 0.5);
  }
}

}  // namespace

Tensor heatmap(const View& a, const View& b, std::string_view layout, double largest) {
  const Planes first(a, layout);
  const Planes second(b, layout);
  Tensor image(DType::uint8, {first.height(), first.width(), 3});
  GridPair pair;
  std::vector<double> apart;
  for (const Rect& rect : pieces_of(first.whole())) {
    apart.assign(rect.height * rect.width, 0);
    for (std::int64_t plane = 0; plane < first.count(); ++plane) {
      first.read(plane, rect, pair.a);
      second.read(plane, rect, pair.b);
      for (std::size_t k = 0; k < apart.size(); ++k) {
        apart[k] = std::max(apart[k], distance_between(pair.a.values[k], pair.b.values[k]));
      }
    }
    const double* distance = apart.data();
    for (std::int64_t y = rect.top; y < rect.top + rect.height; ++y) {
      auto* sample = image.data<std::uint8_t>() + (3 * ((y * first.width()) + rect.left));
      for (std::int64_t x = 0; x < rect.width; ++x) paint(*distance++, largest, sample + (3 * x));
    }
  }
  return image;
}

}  // namespace halfpixel::report
