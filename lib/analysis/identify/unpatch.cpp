#include "analysis/identify/unpatch.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "analysis/measure/weights.hpp"
#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr std::int64_t rgb_channels = 3;

/// How a list holds its patches; see `PatchRule`.
struct PatchOrder {
  std::int64_t side = 0;
  std::int64_t frames = 1;
  std::string_view letters;
  std::int64_t merge = 1;
  /// Of the patches' own axis.
  int axis = 0;

  [[nodiscard]] std::int64_t elements() const { return rgb_channels * frames * side * side; }

  /// Where the list has a picture's sample, for a grid of so many `columns`.
  [[nodiscard]] std::int64_t index_of(std::int64_t columns, Corner pixel,
                                      std::int64_t channel) const {
    const Corner patch{pixel.x / side, pixel.y / side};
    const std::int64_t block = (patch.y / merge * (columns / merge)) + (patch.x / merge);
    const std::int64_t place = (((block * merge) + (patch.y % merge)) * merge) + (patch.x % merge);
    const std::int64_t inside = (pixel.y % side * side) + (pixel.x % side);
    return (place * elements()) + (letters == "HWC" ? (inside * rgb_channels) + channel
                                                    : (channel * frames * side * side) + inside);
  }
};

std::vector<PatchOrder> orders_of(const Shape& shape) {
  std::vector<PatchOrder> orders;
  const int axis = shape.size() % 2 == 1 && shape[0] == 1 ? 1 : 0;
  const Shape inner(shape.begin() + std::min<std::int64_t>(axis + 1, std::ssize(shape)),
                    shape.end());
  for (std::int64_t side = 4; side <= 64; ++side) {
    for (const std::int64_t merge : {1, 2}) {
      const std::int64_t flat = rgb_channels * side * side;
      if (inner == Shape{flat}) orders.push_back({side, 1, "HWC", merge, axis});
      if (inner == Shape{flat}) orders.push_back({side, 1, "CTHW", merge, axis});
      if (inner == Shape{2 * flat}) orders.push_back({side, 2, "CTHW", merge, axis});
    }
  }
  for (const std::int64_t merge : {1, 2}) {
    if (inner.size() == 3 && inner[1] >= 4 && inner == Shape{rgb_channels, inner[1], inner[1]})
      orders.push_back({inner[1], 1, "C.H.W", merge, axis});
  }
  return orders;
}

/// Those of zeros at the end only fill the list up.
std::int64_t patches_in_use(const Dense& list, const PatchOrder& order) {
  std::int64_t end = list.size();
  while (end > 0 && list.at(end - 1) == 0) --end;
  return (end + order.elements() - 1) / order.elements();
}

struct PatchGrid {
  Size size;
  /// The mean step between neighbours in different patches.
  double seams = HUGE_VAL;
};

double seams_of(const Dense& list, const PatchOrder& order, Size grid) {
  const auto step = [&](Corner from, Corner to) {
    return std::abs(list.at(order.index_of(grid.width, from, 1)) -
                    list.at(order.index_of(grid.width, to, 1)));
  };
  double total = 0;
  double count = 0;
  for (const std::int64_t y : spread_indices(1, grid.height - 1, 24)) {
    for (const std::int64_t x : spread_indices(1, grid.width - 1, 24)) {
      const Corner first{x * order.side, y * order.side};
      for (const std::int64_t k : spread_indices(0, order.side, 4)) {
        total += step({first.x - 1, first.y + k}, {first.x, first.y + k}) +
                 step({first.x + k, first.y - 1}, {first.x + k, first.y});
        ++count;
      }
    }
  }
  return total / count;
}

PatchGrid best_grid(const Example& example, const PatchOrder& order) {
  const std::int64_t count = patches_in_use(example.output, order);
  const Shape& input = example.input.shape;
  const double aspect = static_cast<double>(input[1]) / static_cast<double>(input[0]);
  PatchGrid best;
  for (std::int64_t columns = 2; columns <= count / 2; ++columns) {
    const Size grid{columns, count / columns};
    if (count % columns != 0 || columns % order.merge != 0 || grid.height % order.merge != 0)
      continue;
    // Noise has no seams, so the picture's own shape and a square are favoured.
    const double ratio = static_cast<double>(grid.width) / static_cast<double>(grid.height);
    const double skew = std::min(std::abs(std::log(ratio)), std::abs(std::log(ratio / aspect)));
    const double seams = seams_of(example.output, order, grid) * (1 + (0.3 * skew));
    if (seams < best.seams) best = {grid, seams};
  }
  return best;
}

Tensor put_together(const Dense& list, const PatchOrder& order, Size grid) {
  Tensor picture(list.dtype, {grid.height * order.side, grid.width * order.side, rgb_channels});
  const std::int64_t size = size_of(list.dtype);
  const std::int64_t across = order.index_of(grid.width, {1, 0}, 0);
  const std::int64_t deep = order.index_of(grid.width, {}, 1);
  std::byte* to = picture.data();
  for (std::int64_t y = 0; y < picture.shape()[0]; ++y) {
    for (std::int64_t left = 0; left < picture.shape()[1]; left += order.side) {
      const auto* from = static_cast<const std::byte*>(list.data) +
                         (size * order.index_of(grid.width, {left, y}, 0));
      for (std::int64_t x = 0; x < order.side; ++x) {
        for (std::int64_t channel = 0; channel < rgb_channels; ++channel, to += size)
          std::memcpy(to, from + (size * ((x * across) + (channel * deep))), size);
      }
    }
  }
  return picture;
}

}  // namespace

std::optional<Reading> unpatched(const Reading& reading) {
  const Shape& shape = reading.lead().output.shape;
  std::vector<PatchOrder> orders = orders_of(shape);
  const auto suits = [&](const Example& example) {
    return example.input.rank() == 3 && example.input.shape[2] <= 4 &&
           example.output.rank() == std::ssize(shape) &&
           example.output.shape.back() == shape.back();
  };
  if (orders.empty() || !std::ranges::all_of(reading.examples, suits)) return std::nullopt;
  const Example& smoothest = *std::ranges::min_element(reading.examples, {}, roughness);
  const PatchOrder order = std::ranges::min(
      orders, {}, [&](const PatchOrder& one) { return best_grid(smoothest, one).seams; });

  Reading pictures = reading;
  bool is_filled_up = false;
  for (Example& example : pictures.examples) {
    const auto [grid, seams] = best_grid(example, order);
    if (seams == HUGE_VAL || example.output.size() % order.elements() != 0) return std::nullopt;
    is_filled_up = is_filled_up || grid.width * grid.height < example.output.shape[order.axis];
    example.output = Dense(put_together(example.output, order, grid));
  }
  pictures.patches =
      concat(order.side, ",merge=", order.merge, ",frames=", order.frames, ",order=", order.letters,
             ",batch=", order.axis, ",count=", is_filled_up ? shape[order.axis] : 0);
  return pictures;
}

}  // namespace halfpixel::diagnosis
