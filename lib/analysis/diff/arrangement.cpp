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
    "Transpose one side; --out-layout does it for a resize. Reshaping would scramble the picture.";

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

/// Samples of the sum of the channels, each at a mean of 0 and a spread of 1 and without its
/// extremes. Neither a range, an order of channels nor an outlier changes it much.
Samples outline_of(const View& view, std::string_view layout) {
  constexpr std::int64_t most_samples = 512;
  const std::size_t axis = layout.find('C');
  const bool has_colours = axis < layout.size() && view.shape[axis] <= 4;
  Samples sum;
  for (std::int64_t k = 0; k < (has_colours ? view.shape[axis] : 1); ++k) {
    Samples values = sample(has_colours ? sliced(view, axis, k, 1) : view, most_samples);
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, 0);
    Samples sorted = values;
    std::ranges::sort(sorted);
    const std::size_t cut = sorted.size() / 64;
    const auto [lowest, highest] = std::pair(sorted[cut], sorted[sorted.size() - 1 - cut]);
    for (double& value : values)
      value = lowest < highest ? std::clamp(value, lowest, highest) : value;
    const PairStatistics own = statistics_of(values, values);
    sum.resize(values.size());
    for (std::size_t at = 0; own.variance_a > 0 && at < sum.size(); ++at) {
      sum[at] += (values[at] - own.mean_a) / std::sqrt(own.variance_a);
    }
  }
  return sum;
}

/// From -1 to 1.
double likeness(const Samples& a, const Samples& b) {
  const PairStatistics both = statistics_of(a, b);
  return both.squared_error == 0 ? 1 : both.correlation();
}

/// With the axes of length 1 that `shape` has.
View unsqueezed(const View& view, const Shape& shape) {
  Shape strides;
  strides.reserve(shape.size());
  std::size_t next = 0;
  for (const std::int64_t length : shape) strides.push_back(length == 1 ? 0 : view.strides[next++]);
  return {view.data, view.dtype, shape, strides};
}

/// The view's elements in C order. If they do not lie so, `copy` is made to hold them.
View dense(const View& view, std::shared_ptr<const Tensor>& copy) {
  if (view.is_dense()) return view;
  copy = std::make_shared<const Tensor>(view);
  return copy->view();
}

/// What a dense view was before it was transposed by `order` and given its old shape again.
View unscrambled(const View& view, const Order& order) {
  const View core = squeezed(view);
  Order back(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) back[order[k]] = static_cast<int>(k);
  return unsqueezed(View(view.data, view.dtype, core.transposed(order).shape).transposed(back),
                    view.shape);
}

View flipped(View view, std::size_t axis) {
  view.data =
      static_cast<const std::byte*>(view.data) + ((view.shape[axis] - 1) * view.strides[axis]);
  view.strides[axis] = -view.strides[axis];
  return view;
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

  const Samples outline = outline_of(a, layout);
  std::optional<Order> best;
  double best_likeness = 0;
  for (const Order& order : axis_orders(core_b.rank())) {
    const View turned = core_b.transposed(order);
    if (turned.shape != core_a.shape) continue;
    const double alike =
        std::abs(likeness(outline, outline_of(unsqueezed(turned, a.shape), layout)));
    // Chance alone must not make a later order beat a simpler one.
    if (!best || 1 - alike < (0.6 * (1 - best_likeness)) - 0.005) {
      best = order;
      best_likeness = alike;
    }
  }
  if (best && std::ranges::is_sorted(*best)) {
    return Arranged{a,
                    unsqueezed(core_b, a.shape),
                    {Cause::layout, concat(shapes, ": they differ in axes of length 1."),
                     "Add or drop those axes on one side.", 0}};
  }
  if (const double flat = std::abs(likeness(sample(a), sample(b)));
      flat > 0.99 && flat > best_likeness) {
    Arranged result{a,
                    {},
                    {Cause::layout,
                     concat("B holds A's values in the same order under another shape: ", b.shape,
                            " for ", a.shape, "."),
                     "If the axes were meant to change places, transpose rather than reshape."}};
    result.b = {dense(b, result.copy).data, b.dtype, a.shape};
    return result;
  }
  const bool channels_move = layout.ends_with('C') != layout_b.ends_with('C');
  if (!best || (best_likeness < 0.5 && !channels_move)) return {};
  return Arranged{a,
                  unsqueezed(core_b.transposed(*best), a.shape),
                  {Cause::layout, concat(shapes, ": the axes are in another order."),
                   std::string(transpose_fix)}};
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

std::optional<Arranged> find_rearrangement(const View& a, const View& b, std::string_view layout) {
  constexpr std::int64_t fewest_elements = 16;
  if (element_count(a.shape) < fewest_elements) return {};
  const Samples outline_a = outline_of(a, layout);
  const Samples outline_b = outline_of(b, layout);
  const double disagreement = 1 - std::abs(likeness(outline_a, outline_b));
  if (disagreement < 0.005) return {};

  // A candidate must leave only a small part of the disagreement, and chance helps among few.
  double least = (outline_a.size() < 256 ? 0.05 : 0.3) * disagreement;
  std::optional<Arranged> found;
  const auto consider = [&](const Samples& kept, const View& changed, const Arranged& candidate) {
    const double left = 1 - likeness(kept, outline_of(changed, layout));
    if (!(left < least)) return;
    least = 0.5 * left;
    found = candidate;
  };

  const View core_b = squeezed(b);
  for (const Order& order : axis_orders(core_b.rank())) {
    if (std::ranges::is_sorted(order)) continue;
    if (core_b.transposed(order).shape == core_b.shape) {
      const View turned = unsqueezed(core_b.transposed(order), b.shape);
      consider(outline_a, turned,
               {a,
                turned,
                {Cause::layout, "B is A with axes of equal length in another order.",
                 "Check whether each side means the same axes: HW or WH, HWC or CHW."}});
      continue;
    }
    // A reshape leaves its result dense.
    const Finding finding{
        Cause::layout, "One side holds the other's values in another layout, under the same shape.",
        "Look for a reshape where a transpose is needed, as from HWC to CHW."};
    if (b.is_dense())
      consider(outline_a, unscrambled(b, order), {a, unscrambled(b, order), finding});
    if (a.is_dense())
      consider(outline_b, unscrambled(a, order), {unscrambled(a, order), b, finding});
  }

  const std::size_t x = layout.find('W');
  const std::size_t y = layout.find('H');
  const auto turned = [&](const View& back, std::string_view how) {
    consider(outline_a, back,
             {a,
              back,
              {Cause::other, concat("B is A ", how, "."),
               "Check EXIF orientation, which only some readers apply, and which way each side "
               "counts its rows and columns."}});
  };
  if (x != std::string_view::npos) turned(flipped(b, x), "mirrored left to right");
  if (const std::size_t z = layout.find('D'); z != std::string_view::npos) {
    turned(flipped(b, z), "with its slices in reverse order");
  }
  if (y == std::string_view::npos) return found;
  turned(flipped(b, y), "flipped top to bottom");
  turned(flipped(flipped(b, x), y), "turned by 180 degrees");
  if (b.shape[x] == b.shape[y]) {
    View swapped = b;
    std::swap(swapped.strides[x], swapped.strides[y]);
    turned(flipped(swapped, y), "turned a quarter clockwise");
    turned(flipped(swapped, x), "turned a quarter anticlockwise");
  }
  return found;
}

}  // namespace halfpixel
