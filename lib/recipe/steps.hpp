// The kinds of step that make a recipe. lib/kernels/reference*.cpp define what each computes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "recipe/arithmetic.hpp"
#include "recipe/taps.hpp"

namespace halfpixel {

inline constexpr int no_axis = -1;

/// Picks samples along an axis: nearest, crop, pad and channel order.
struct Gather {
  static constexpr std::int32_t outside = -1;

  int axis = 0;
  std::vector<std::int32_t> indices;
  /// What an `outside` index gives: one value, or one for each entry of `channel_axis`.
  std::vector<double> fill{0};
  int channel_axis = no_axis;
};

/// The end of each image row, which a library's vector loop leaves to scalar code.
struct Tail {
  int width_axis = 0;
  int channel_axis = no_axis;
  /// Covers the samples with x * channels + channel >= start.
  std::int64_t start = 0;
  Taps taps;
  Arithmetic arithmetic;
};

/// Weighted sums along one axis.
struct Filter {
  int axis = 0;
  Taps taps;
  Arithmetic arithmetic;
  std::optional<Tail> tail;
};

/// One sum over several axes at once: the four corners of a cell, or the mean of a block.
/// Prefer Filters wherever they give the same result, as with integer sums: they are faster.
struct Joint {
  struct Axis {
    int axis = 0;
    Taps taps;
  };
  enum class Product : std::uint8_t {
    weights_first,  ///< v * ((w0 * w1) * w2)
    value_first,    ///< ((v * w0) * w1) * w2
  };
  /// Division by the number of taps, before the arithmetic's own factor and bias.
  enum class Mean : std::uint8_t {
    none,
    each_axis,   ///< By each axis's count in turn.
    whole,       ///< By their product.
    reciprocal,  ///< Times the rounded reciprocal of their product.
    weights,     ///< By the sum of the products of weights instead, unless that is 0.
    cut_blocks,  ///< As `reciprocal`; but a cell with fewer taps than most is a plain sum, divided.
    float16_reciprocal,  ///< As `reciprocal`, which is then rounded to float16. For float32 sums.
  };

  /// The terms are summed with the last of these varying fastest.
  std::vector<Axis> axes;
  Arithmetic arithmetic;
  Product product = Product::weights_first;
  /// w0 belongs to the last of `axes` rather than the first.
  bool multiplies_last_first = false;
  Mean mean = Mean::none;
  /// The first so many entries of `channel_axis` add their terms in reverse, as a library's vector
  /// loop over the channels does.
  std::int64_t reversed_channels = 0;
  int channel_axis = no_axis;
};

/// Gives one of the samples that an output's taps read, on several axes at once. -0 counts as 0,
/// and all NaNs as one value.
struct Pool {
  enum class Rule : std::uint8_t {
    largest,   ///< NaN wins.
    smallest,  ///< NaN wins here too.
    /// The value whose weights, each (w0 * w1) * w2, have the largest sum, added up as in `Joint`.
    /// Of several: the one at the centre if it is among them, or else the smallest, with NaN last.
    commonest,
  };

  Rule rule = Rule::largest;
  /// In rising order. Every weight is above 0.
  std::vector<Joint::Axis> axes;
  /// For each of those, the sample at the centre of each output.
  std::vector<std::vector<std::int32_t>> centres;
  /// Samples of this value count only where there is no other. It may be NaN.
  std::optional<double> missing;
};

/// Multiplies in double, clamps and changes the type.
struct Convert {
  Store store;
  double factor = 1;
  std::optional<ValueRange> clamp;
  /// The values that are taken to run from black to white. NaN, or one far beyond, is refused.
  std::optional<ValueRange> plausible;
};

/// Multiplies or divides the colours by alpha, the last entry of `channel_axis`.
struct Alpha {
  enum class Action : std::uint8_t {
    multiply_bytes,  ///< uint8: v * a / 255, rounded.
    divide_bytes,    ///< uint8: 255 * v / a, truncated and saturated; unchanged where a is 0.
    multiply,        ///< Floats: v * a.
    divide,          ///< Floats: v / a, or 0 where a is at most `transparent`.
  };

  int channel_axis = 0;
  Action action = Action::multiply;
  double transparent = 0;
};

/// Lays the colours over a background and drops alpha, the last entry of `channel_axis`.
struct Blend {
  int channel_axis = 0;
  /// One value, or one for each colour.
  std::vector<double> background;
  /// The alpha that hides the background.
  double opaque = 1;
};

/// (v / divisor - mean) / deviation, with v and each operation rounded to float32.
struct Normalize {
  int channel_axis = no_axis;
  float divisor = 1;
  /// Of equal length: one value, or one for each entry of `channel_axis`.
  std::vector<float> mean{0};
  std::vector<float> deviation{1};
  /// Samples of this value keep it, and no other sample gets it.
  std::optional<float> missing;
};

/// Appends an axis of two: each sample and the weight 1, or 0 and 0 for one that is missing.
/// Sums of these pairs leave out what is missing.
struct WeighValid {
  /// It may be NaN.
  double missing = 0;
  DType dtype = DType::float32;
};

/// Drops that axis again, dividing each sum by its weight.
struct DivideValid {
  static constexpr float least_weight = 0.499F;

  /// What an output with too little weight gets.
  double missing = 0;
  /// What stands in for a valid output that would equal `missing`.
  double neighbour = 1;
  /// Where given, the quotient is rounded half to even and kept within it.
  std::optional<ValueRange> whole;
};

/// A view: axis k of the result is axis `order[k]`, where `no_axis` adds one of length 1.
/// An axis of length 1 may be left out.
struct Rearrange {
  std::vector<int> order;
};

/// A view: the same samples in the same order, with other lengths.
struct Reshape {
  Shape shape;
};

/// Turns samples into the float64 coefficients of the B-spline through them.
struct SplinePrefilter {
  /// How the samples go on beyond the ends.
  enum class Boundary : std::uint8_t {
    mirror,
    reflect,
    periodic,
    reflect_in_place,
    mirror_nearby,  ///< As `mirror`, from only the samples that weigh more than 1e-10.
  };

  int axis = 0;
  Boundary boundary = Boundary::mirror;
  /// Each gives a recursion forward and one backward. The largest in magnitude is first.
  /// By default the cubic's: the square root of 3, less 2, correctly rounded.
  std::vector<double> poles{-0.26794919243112270647};
};

/// Changes nothing, but keeps the samples at this point for a later `Clip`.
struct Keep {};

/// Clamps to the smallest and largest of the samples that `Keep` kept.
struct Clip {
  /// Widens those bounds if it lies within the range of the samples that are clamped.
  std::optional<double> fill;
  /// Each position along these axes, which keep their lengths, has bounds of its own.
  std::vector<int> apart;
};

struct Recipe;

/// Stacks the results of other recipes on a new first axis. Each lies at the start of its entry;
/// what they leave of the output is zero.
struct Stack {
  struct Piece {
    std::shared_ptr<const Recipe> recipe;
    /// Where its input starts on each axis of the canvas. Empty for the step's own whole input.
    Shape start;
  };

  /// Makes the canvas from the step's input.
  std::shared_ptr<const Recipe> canvas;
  std::vector<Piece> pieces;
  TensorType output;
};

using Step =
    std::variant<Gather, Filter, Joint, Convert, Alpha, Blend, Normalize, WeighValid, DivideValid,
                 Rearrange, Reshape, SplinePrefilter, Keep, Clip, Stack, Pool>;

inline bool is_view(const Step& step) {
  return std::holds_alternative<Rearrange>(step) || std::holds_alternative<Reshape>(step);
}

/// The type and shape that a step makes of its input.
TensorType type_after(const Step& step, TensorType input);
TensorType type_after(std::span<const Step> steps, TensorType input);

/// For each axis of a step's result, the axis of its input that it continues, or `no_axis`.
std::vector<int> continued_axes(const Step& step, const Shape& input);

/// Replaces each axis `a` that the step names by `axes[a]`. Not for views.
void renumber_axes(Step& step, std::span<const int> axes);

/// `view` as a step sees it.
template <class Void>
BasicView<Void> rearranged(const BasicView<Void>& view, const Rearrange& step) {
  Shape shape;
  Shape strides;
  for (const int axis : step.order) {
    shape.push_back(axis == no_axis ? 1 : view.shape[axis]);
    strides.push_back(axis == no_axis ? size_of(view.dtype) : view.strides[axis]);
  }
  return {view.data, view.dtype, std::move(shape), std::move(strides)};
}

}  // namespace halfpixel
