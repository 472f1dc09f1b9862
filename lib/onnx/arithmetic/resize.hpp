// One resize at lengths that are known only when the graph runs.
#pragma once

#include <array>

#include "onnx/graph/symbolic.hpp"
#include "onnx/graph/target.hpp"
#include "profiles/call.hpp"

namespace halfpixel::graph {

/// As `AxisMap`, with the length of the result.
struct ResizedAxis {
  Int output;
  Double step;
  Double start;
};

/// The outputs that are wanted along an axis. They all exist.
struct Window {
  Int first;
  Int count;
};

/// Height, then width.
template <class T>
using HeightWidth = std::array<T, 2>;

/// `call` is the resize as resolved for some imagined size of `x`; its height and width are not
/// read. Under `Call::by_scale` the framework works out the lengths from `scales`.
struct AnySizeResize {
  Call call;
  Expr x;
  HeightWidth<Int> asked;
  HeightWidth<Double> scales{1, 1};
  /// A later step rounds a float result to integers, so the order of its sums shows.
  bool is_rounded_later = false;
};

/// Both throw, with the reason, for a profile that has no rule for every size.
HeightWidth<ResizedAxis> axes_of(const AnySizeResize& resize);
Expr resized(const AnySizeResize& resize, const HeightWidth<Window>& windows, const Target& target);

/// A plain Resize node, and how far it lay from the exact result on noise.
struct PlainResize {
  Expr result;
  /// In the units of the result.
  double largest_difference = 0;
  double differing_share = 0;
};

/// Nothing, unless such a node differs only by rounding on the target. The lengths may be constant.
std::optional<PlainResize> plainly_resized(const AnySizeResize& resize, const Target& target);

}  // namespace halfpixel::graph
