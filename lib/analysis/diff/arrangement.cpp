#include "analysis/diff/arrangement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/measure/planes.hpp"
#include "analysis/measure/samples.hpp"
#include "core/text.hpp"
#include "plan/layout.hpp"

namespace halfpixel {
namespace {

using Order = std::vector<int>;

constexpr std::string_view transpose_fix =
    "Transpose one side; --out-layout does it for a resize. A reshape would scramble the picture.";

View squeezed(const View& view) {
  View result(view.data, view.dtype, {});
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] == 1) continue;
    result.shape.push_back(view.shape[axis]);
    result.strides.push_back(view.strides[axis]);
  }
  return result;
}

/// The unchanged order comes first. Beyond five axes, only the last five move.
std::vector<Order> axis_orders(int rank) {
  Order order(rank);
  std::iota(order.begin(), order.end(), 0);
  const auto first_moving = order.begin() + std::max(rank - 5, 0);
  std::vector<Order> orders{order};
  while (std::next_permutation(first_moving, order.end())) orders.push_back(order);
  return orders;
}

/// From 0 to 1, for views with as many elements, each read in its own order.
double likeness(const View& a, const View& b) {
  const PairStatistics both = statistics_of(sample(a), sample(b));
  return both.squared_error == 0 ? 1 : std::abs(both.correlation());
}

View flipped(View view, std::size_t axis) {
  view.data =
      static_cast<const std::byte*>(view.data) + ((view.shape[axis] - 1) * view.strides[axis]);
  view.strides[axis] = -view.strides[axis];
  return view;
}

Tensor reshaped(const View& view, const Shape& shape) {
  Tensor result(view.dtype, shape);
  copy(view, {result.data(), view.dtype, view.shape});
  return result;
}

std::string described(const Shape& shape, std::string_view layout) {
  return shape.size() < 3 || shape.size() > 5 ? to_text(shape) : concat(layout, " ", shape);
}

}  // namespace

std::optional<Arranged> arrange_like(const View& a, const View& b, std::string_view layout) {
  if (element_count(a.shape) != element_count(b.shape) || element_count(a.shape) == 0) return {};
  const View core_a = squeezed(a);
  const View core_b = squeezed(b);
  const std::string layout_b = likely_layout(b.shape);
  const std::string shapes =
      concat("A is ", described(a.shape, layout), " and B is ", described(b.shape, layout_b));

  std::optional<Order> best;
  double best_likeness = 0;
  for (const Order& order : axis_orders(core_b.rank())) {
    const View turned = core_b.transposed(order);
    if (turned.shape != core_a.shape) continue;
    // Chance alone must not make a later order beat a simpler one.
    if (const double alike = likeness(a, turned); !best || alike > best_likeness + 0.1) {
      best = order;
      best_likeness = alike;
    }
  }
  if (best && std::ranges::is_sorted(*best)) {
    return Arranged{reshaped(b, a.shape), concat(shapes, ": they differ in axes of length 1.")};
  }
  if (const double flat = likeness(a, b); flat > 0.99 && flat > best_likeness) {
    return Arranged{reshaped(b, a.shape),
                    concat("B holds A's values in the same order under another shape: ", b.shape,
                           " for ", a.shape, "."),
                    "If the axes were meant to change places, transpose rather than reshape."};
  }
  const bool channels_move = layout.ends_with('C') != layout_b.ends_with('C');
  if (!best || (best_likeness < 0.7 && !channels_move)) return {};
  return Arranged{reshaped(core_b.transposed(*best), a.shape),
                  concat(shapes, ": the axes are in another order."), std::string(transpose_fix)};
}

Finding shape_mismatch(const View& a, const View& b, std::string_view layout) {
  const Planes first(a, layout);
  const Planes second(b, likely_layout(b.shape));
  const std::string shapes = concat("The shapes differ: A is ", a.shape, " and B is ", b.shape);
  const std::int64_t wider = second.width() - first.width();
  const std::int64_t taller = second.height() - first.height();
  if (wider == 0 && taller == 0) {
    const bool by_channels = first.channels() != second.channels();
    return {Cause::other, shapes + ".",
            by_channels ? "Check whether one side drops alpha or turns grey; see --color." : ""};
  }
  if (first.width() == second.height() && first.height() == second.width()) {
    return {Cause::other, shapes + ", so width and height have changed places.",
            "Pillow and OpenCV take (width, height); PyTorch and TensorFlow take (height, width). "
            "EXIF orientation that only one side applies does the same."};
  }
  const bool off_by_one = std::abs(wider) <= 1 && std::abs(taller) <= 1;
  return {
      Cause::other, shapes + ".",
      off_by_one ? "Frameworks round scaled lengths differently; give both the size itself." : ""};
}

std::optional<Finding> find_rearrangement(const View& a, const View& b, std::string_view layout) {
  constexpr std::int64_t fewest_elements = 16;
  if (element_count(a.shape) < fewest_elements) return {};
  // A candidate must leave only a small part of the disagreement.
  double least = 0.05 * (1 - likeness(a, b));
  std::optional<Finding> found;
  const auto consider = [&](const View& first, const View& second, const Finding& finding) {
    const PairStatistics both = statistics_of(sample(first), sample(second));
    if (1 - both.correlation() < least) {
      least = 0.5 * (1 - both.correlation());
      found = finding;
    }
  };

  const View core_a = squeezed(a);
  const View core_b = squeezed(b);
  for (const Order& order : axis_orders(core_a.rank())) {
    const Finding finding =
        core_a.transposed(order).shape == core_a.shape
            ? Finding{Cause::layout, "B is A with axes of equal length in another order.",
                      "Check whether each side means the same axes: HW or WH, HWC or CHW."}
            : Finding{Cause::layout,
                      "One side holds the other's values in another layout, under the same shape.",
                      "Look for a reshape where a transpose is needed, as from HWC to CHW."};
    consider(core_a.transposed(order), b, finding);
    consider(a, core_b.transposed(order), finding);
  }

  const std::size_t x = layout.find('W');
  const std::size_t y = layout.find('H');
  const auto turned = [&](const View& view, std::string_view how) {
    consider(view, b,
             {Cause::other, concat("B is A ", how, "."),
              "Check EXIF orientation, which only some readers apply, and which way each side "
              "counts its rows and columns."});
  };
  if (x != std::string_view::npos) turned(flipped(a, x), "mirrored left to right");
  if (y == std::string_view::npos) return found;
  turned(flipped(a, y), "flipped top to bottom");
  turned(flipped(flipped(a, x), y), "turned by 180 degrees");
  if (a.shape[x] == a.shape[y]) {
    View swapped = a;
    std::swap(swapped.strides[x], swapped.strides[y]);
    turned(flipped(swapped, x), "turned a quarter clockwise");
    turned(flipped(swapped, y), "turned a quarter anticlockwise");
  }
  return found;
}

}  // namespace halfpixel
