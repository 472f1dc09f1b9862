#include "halfpixel/probe.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/noise.hpp"
#include "core/strided.hpp"
#include "core/text.hpp"

namespace halfpixel {
namespace {

/// The number of the block that an element lies in, with so many `blocks` along each long axis.
std::int64_t block_of(std::int64_t at, const Shape& shape, std::int64_t blocks) {
  std::int64_t block = 0;
  for (auto length = shape.rbegin(); length != shape.rend(); at /= *length++) {
    block = (block * blocks) + (at % *length * blocks / *length);
  }
  return block;
}

void check_probe_shape(const Shape& shape) {
  if (shape.empty() || shape.size() > max_rank || element_count(shape) < 1)
    fail("cannot make probes of the shape ", shape);
}

}  // namespace

std::vector<Probe> probes(const Shape& shape, DType dtype) {
  using diagnosis::filled;
  using diagnosis::random_share;
  check_probe_shape(shape);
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
                   return std::min(1.1 * random_share(5, block_of(at, shape, 13)), top);
                 })});
  return all;
}

Probe texture_probe(const Shape& shape, DType dtype) {
  using diagnosis::random_share;
  check_probe_shape(shape);
  return {concat("texture-", join(shape, "-")),
          diagnosis::filled(dtype, shape, [&](std::int64_t at) {
            return (0.4 * random_share(6, block_of(at, shape, 7))) +
                   (0.3 * random_share(7, block_of(at, shape, 41))) + (0.299 * random_share(8, at));
          })};
}

}  // namespace halfpixel
