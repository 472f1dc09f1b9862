#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/share.hpp"
#include "recipe/constant.hpp"
#include "recipe/steps.hpp"

namespace halfpixel {

/// Where output i is meant to sample the source: at start + step * i, with pixel k's centre at k.
/// It describes the steps for people; nothing is computed from it.
struct AxisMap {
  double step = 1;
  double start = 0;

  /// `step` is in source pixels for each output pixel.
  static AxisMap half_pixel(double step) { return {step, (step - 1) / 2}; }
};

/// Everything that a pipeline, or one step of it, computes, as plain data.
struct Recipe {
  explicit Recipe(TensorType type);

  /// Appends a step. Throws if it leaves an axis empty; a tap outside its input is a logic error.
  void add(Step step);

  /// Appends a recipe whose input is this one's output. Where it sees that output in another
  /// shape, `axes` gives the axis here for each of its own, or `no_axis` for one that it leaves be.
  void append(Recipe next, std::span<const int> axes = {});

  /// Notes that the last steps moved an axis of the output.
  void move_axis(int axis, AxisMap map);

  TensorType input;
  std::vector<Step> steps;
  /// What the steps so far produce.
  TensorType output;
  /// The value that stands for white there: the input type's largest, or 1 for floats, times
  /// whatever the steps scale it by.
  double white;
  /// The value that marks missing samples there. It may be NaN.
  std::optional<double> missing;

  /// One for each axis of the input. Whoever resizes an axis sets its map.
  std::vector<AxisMap> maps;
  /// For each axis of the output, the axis of the input that it stems from, or `no_axis`.
  std::vector<int> origins;
  /// The axis letters of the input and of the output, or empty where there are none.
  std::string layout;
  std::string output_layout;

  /// As `Plan::profile` gives it.
  std::string profile;
  /// The steps of each resize that follows a profile.
  std::vector<Span> profile_steps;
  /// Set where closed code is only modelled: the largest error, in levels for integers and as a
  /// share of the input's largest magnitude for floats. It replaces the accuracy promise.
  std::optional<double> modelled_bound;

  /// The name that the request gives the output, if any, and the outputs that go with it.
  std::string output_name;
  std::vector<Constant> constants;
};

/// The axis with a layout letter, or `no_axis`.
inline int axis_in(const std::string& layout, char letter) {
  const std::size_t position = layout.find(letter);
  return position == std::string::npos ? no_axis : static_cast<int>(position);
}

/// The value that stands for white in a type.
inline double white_of(DType dtype) { return is_float(dtype) ? 1 : range_of(dtype).highest; }

}  // namespace halfpixel
