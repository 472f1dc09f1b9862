#pragma once

#include <cmath>
#include <cstdint>

namespace halfpixel {

/// The distance at which a sample's weight in a spline's coefficient has fallen to `weight`.
inline std::int64_t reach_of(double pole, double weight) {
  return static_cast<std::int64_t>(std::ceil(std::log(weight) / std::log(std::abs(pole))));
}

}  // namespace halfpixel
