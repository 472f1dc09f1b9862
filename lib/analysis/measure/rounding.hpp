// Whether two recipes round alike. A trial cannot show that: fixed-point weights of different
// lengths part on a few elements in a million.
#pragma once

#include <cstdint>

#include "recipe/recipe.hpp"

namespace halfpixel::diagnosis {

struct ArithmeticPrint {
  /// Recipes of one input type with the same hash give equal values for every input. Sums that lose
  /// no bit are taken by their weights, whatever their type and order; all others to the letter.
  std::uint64_t hash = 0;
  /// Some value may be rounded or cut off on its way.
  bool rounds = false;
};

/// For a recipe whose input is of integers.
ArithmeticPrint arithmetic_print(const Recipe& recipe);

}  // namespace halfpixel::diagnosis
