// Plain scalar code for every step: the specification of the vector kernels, and their fallback.
#pragma once

#include <cstdint>

#include "core/share.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel {

/// The dense input and output of one step, and the part of the output to compute.
struct StepData {
  View input;
  MutableView output;
  /// The dense output of the last `Keep` step.
  View kept;
  Share share;
};

void run_reference(const Gather& step, const StepData& data);
void run_reference(const Filter& step, const StepData& data);
void run_reference(const Joint& step, const StepData& data);
void run_reference(const Pool& step, const StepData& data);
void run_reference(const Convert& step, const StepData& data);
void run_reference(const Alpha& step, const StepData& data);
void run_reference(const Blend& step, const StepData& data);
void run_reference(const Normalize& step, const StepData& data);
void run_reference(const WeighValid& step, const StepData& data);
void run_reference(const DivideValid& step, const StepData& data);
void run_reference(const Rearrange& step, const StepData& data);
void run_reference(const Reshape& step, const StepData& data);
void run_reference(const SplinePrefilter& step, const StepData& data);
void run_reference(const Keep& step, const StepData& data);
void run_reference(const Clip& step, const StepData& data);
void run_reference(const Stack& step, const StepData& data);

/// From the ranges of the kept samples and, if the step has a fill, of those that it clips.
ValueRange clip_bounds(const Clip& step, ValueRange kept, ValueRange clipped);

void run_reference_step(const Step& step, const StepData& data);

/// Runs every step on one thread. The result has the shape `recipe.output.shape`.
Tensor run_reference(const Recipe& recipe, const View& input);

}  // namespace halfpixel
