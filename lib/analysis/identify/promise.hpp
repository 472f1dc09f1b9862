// The accuracy promise, held to each element by the samples that it is made from.
#pragma once

#include <optional>

#include "core/element.hpp"
#include "halfpixel/plan.hpp"

namespace halfpixel::diagnosis {

/// The dense output in question, with what every check of it needs.
struct Claim {
  /// `range` is that of the input.
  Claim(const View& input, ValueRange range, View given_output);

  View output;
  /// The input's largest, and the largest among its ordinary values.
  double magnitude = 0;
  double ordinary_magnitude = 0;
  /// See `float_share`.
  double share = 0;
};

/// The largest difference between the plan's result and the output, which have one shape and type.
/// Nothing if some element breaks the promise.
std::optional<double> error_within_promise(const Plan& plan, const View& input, const Claim& claim,
                                           int threads);

}  // namespace halfpixel::diagnosis
