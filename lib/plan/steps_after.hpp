// The steps that follow the resize.
#pragma once

#include <span>
#include <string_view>

#include "profiles/call.hpp"

namespace halfpixel {

/// The value that stands for white after the steps so far: the input type's largest, or 1 for
/// floats, times whatever the steps scale it by.
double white_level(const Recipe& recipe);

/// Refuses, in the name of `flag`, values that the type cannot hold.
void check_fit(std::string_view flag, std::span<const double> values, DType dtype);

/// Changes the type and keeps the values. Running the step refuses those that do not fit.
void add_exact_cast(Recipe& recipe, DType dtype, Rounding rounding = Rounding::half_even);

/// Crop, pad, normalisation, and the output's type and layout.
void add_steps_after(Recipe& recipe, const Call& call);

}  // namespace halfpixel
