#pragma once

#include "analysis/compare/comparison.hpp"

namespace halfpixel::report {

/// For a comparison against the linked OpenCV, with a scene for each mode if it `shows_pictures`.
compare::Settings compare_settings(compare::Choices choices, bool shows_pictures, int threads,
                                   std::int64_t max_bytes, const std::vector<double>& extent);

}  // namespace halfpixel::report
