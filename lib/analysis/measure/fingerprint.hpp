#pragma once

#include <cstdint>

#include "recipe/recipe.hpp"

namespace halfpixel::diagnosis {

/// Recipes with the same fingerprint compute the same, so one run serves them all.
/// A recipe with an unknown kind of step shares its fingerprint with no other.
std::uint64_t fingerprint(const Recipe& recipe);
std::uint64_t fingerprint(const Step& step);

/// Folds a number into a running hash.
std::uint64_t mixed(std::uint64_t hash, double number);

}  // namespace halfpixel::diagnosis
