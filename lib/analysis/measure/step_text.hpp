#pragma once

#include <string>

#include "recipe/recipe.hpp"

namespace halfpixel::diagnosis {

/// An axis's letter in the layout, or "axis 2".
std::string axis_name(const std::string& layout, int axis);

/// What a step computes, in a line for people.
std::string step_text(const Step& step, const std::string& layout);

}  // namespace halfpixel::diagnosis
