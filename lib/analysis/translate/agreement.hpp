#pragma once

#include "analysis/measure/sweep.hpp"

namespace halfpixel::diagnosis {

/// When the weights agree, in words, from each size's verdict.
std::vector<std::string> agreement(const std::vector<std::pair<SizeChange, bool>>& agrees);

}  // namespace halfpixel::diagnosis
