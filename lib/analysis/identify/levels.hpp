// The scale and offset of each channel that lead from a resize's result to an output.
#pragma once

#include <optional>

#include "pipeline/steps.hpp"
#include "recipe/steps.hpp"

namespace halfpixel::diagnosis {

struct Residual {
  double largest = 0;
  double rms = 0;
};

/// Between dense arrays of one shape. Elements that are not finite on either side are left out.
Residual residual_between(const View& result, const View& target);

/// Of the finite elements.
double standard_deviation(const View& dense);

struct Levels {
  /// target = gain * result + offset, with the standard errors of both.
  struct Line {
    double gain = 1;
    double offset = 0;
    double gain_error = 0;
    double offset_error = 0;
  };

  /// One for each channel, or one for all.
  std::vector<Line> lines{1};
  Residual residual;

  [[nodiscard]] const Line& of(std::int64_t channel) const { return lines[channel % lines.size()]; }
  /// The result that would have given `target`, in float64.
  [[nodiscard]] Tensor undone(const Tensor& target, int channel_axis) const;
};

/// Nothing where a channel is flat, or has so few samples that a line would fit anything.
std::optional<Levels> fit_levels(const Tensor& result, const Tensor& target, int channel_axis);

/// The step, in the fewest digits that the fit supports, unless it would change nothing. `white` is
/// the result's full scale.
std::optional<step::Normalize> normalization_of(const Levels& levels, double white);

/// What follows a division by `white`, where the levels look as if it divides by that once more.
std::optional<step::Normalize> second_normalization_of(const Levels& levels, double white);

}  // namespace halfpixel::diagnosis
