// The accuracy promise: how far a profile's result may lie from its framework's.
#pragma once

#include <cstdint>

#include "recipe/recipe.hpp"

namespace halfpixel {

/// For float32 and float64, as a share of the input's magnitude.
inline constexpr double float_bound = 4e-6;

/// What an error is counted in.
enum class ErrorUnit : std::uint8_t {
  levels,     ///< Integers.
  magnitude,  ///< float32 and float64: a share of the input's largest magnitude.
  last_place  ///< float16: units in the last place.
};

struct Accuracy {
  ErrorUnit unit = ErrorUnit::levels;
  double allowed = 0;
  /// Infinite where only one side is NaN.
  double largest = 0;
  /// The flat index of the largest error.
  std::int64_t worst = 0;
  /// How many elements lie further off than is allowed.
  std::int64_t breaches = 0;
  /// How many differ at all, and the largest difference in the values' own units.
  std::int64_t mismatched = 0;
  double max_abs = 0;
};

/// Holds a recipe's result against the framework's, which has the same shape and type.
Accuracy measure_accuracy(const Recipe& recipe, const Tensor& input, const Tensor& result,
                          const Tensor& expected);
/// The same, for many results of one input, whose `largest_magnitude` is known.
Accuracy measure_accuracy(const Recipe& recipe, double magnitude, const Tensor& result,
                          const Tensor& expected);

/// How much the output's scale exceeds the input's, as where 0..255 becomes 0..1.
double gain_of(const Recipe& recipe);

double float16_last_place(double value);

/// Among the finite elements of a dense array.
double largest_magnitude(const View& input);

/// The most that the promise lets any element of the result be off, in the values' own units.
double allowed_error(const Recipe& recipe, double magnitude);

}  // namespace halfpixel
