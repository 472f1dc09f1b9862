#include "halfpixel/probe.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/noise.hpp"
#include "core/strided.hpp"
#include "core/text.hpp"

namespace halfpixel {
namespace {

/// `share_at` places each element in the type's test range, from 0 to just below 1.
template <class ShareAt>
Tensor filled(DType dtype, const Shape& shape, ShareAt share_at) {
  const auto [lowest, highest] = diagnosis::test_range(dtype);
  const double span = highest - lowest + (is_float(dtype) ? 0 : 1);
  Tensor tensor(dtype, shape);
  for (std::int64_t at = 0; at < tensor.size(); ++at) {
    store_element(tensor.data(), {dtype, Rounding::floor}, at, lowest + (span * share_at(at)));
  }
  return tensor;
}

/// The number of the block that an element lies in, with about 13 blocks along each long axis.
std::int64_t block_of(std::int64_t at, const Shape& shape) {
  constexpr std::int64_t blocks = 13;
  std::int64_t block = 0;
  for (auto length = shape.rbegin(); length != shape.rend(); at /= *length++) {
    block = (block * blocks) + (at % *length * blocks / *length);
  }
  return block;
}

}  // namespace

namespace diagnosis {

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

}  // namespace diagnosis

std::vector<Probe> probes(const Shape& shape, DType dtype) {
  using diagnosis::random_share;
  if (shape.empty() || shape.size() > max_rank || element_count(shape) < 1) {
    fail("cannot make probes of the shape ", shape);
  }
  constexpr double top = 1 - 0x1p-24;
  std::vector<Probe> all;
  // Noise shows every weight and index.
  all.push_back({"1-noise", diagnosis::noise(dtype, shape, 1)});
  // Overshoot shows where a resize saturates or wraps.
  all.push_back({"2-extremes", filled(dtype, shape, [](std::int64_t at) {
                   return random_share(2, at) < 0.5 ? 0 : top;
                 })});
  // These never saturate, so an unknown filter's weights can be solved for.
  for (const int seed : {3, 4}) {
    all.push_back({concat(seed, "-midtones"), filled(dtype, shape, [&](std::int64_t at) {
                     return 0.25 + (random_share(seed, at) / 2);
                   })});
  }
  // Flat areas show truncation, and stay recognisable through any crop.
  all.push_back({"5-blocks", filled(dtype, shape, [&](std::int64_t at) {
                   return std::min(1.1 * random_share(5, block_of(at, shape)), top);
                 })});
  return all;
}

}  // namespace halfpixel
