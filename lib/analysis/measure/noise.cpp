#include "analysis/measure/noise.hpp"

#include <algorithm>

namespace halfpixel::diagnosis {

double random_share(std::uint64_t seed, std::int64_t index) {
  std::uint64_t bits = ((seed << 40U) + index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return static_cast<double>(bits >> 40U) * 0x1p-24;
}

ValueRange test_range(DType dtype) {
  if (is_float(dtype)) return {0, 1};
  const auto [lowest, highest] = range_of(dtype);
  return {std::max(lowest, -0x1p20), std::min(highest, 0x1p20)};
}

Tensor noise(DType dtype, const Shape& shape, std::uint64_t seed) {
  return filled(dtype, shape, [&](std::int64_t at) { return random_share(seed, at); });
}

}  // namespace halfpixel::diagnosis
