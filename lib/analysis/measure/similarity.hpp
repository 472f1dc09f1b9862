#pragma once

#include "analysis/measure/planes.hpp"

namespace halfpixel {

inline constexpr std::int64_t ssim_window = 7;

/// The sum of SSIM over every window that lies inside, with uniform weights and sample covariances.
double similarity_sum(const GridPair& pair, double data_range);

}  // namespace halfpixel
