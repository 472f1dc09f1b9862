#include "analysis/identify/unflatten.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/weights.hpp"
#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

struct Flattening {
  Size size;
  std::int64_t channels = 1;
  bool has_planes = false;

  /// In elements, along the height, the width and the channels.
  [[nodiscard]] Shape strides() const {
    return has_planes ? Shape{size.width, 1, size.width * size.height}
                      : Shape{size.width * channels, channels, 1};
  }
};

std::vector<Flattening> flattenings_of(std::int64_t elements, std::int64_t channels) {
  constexpr std::int64_t shortest = 4;
  constexpr std::int64_t most_oblong = 8;
  std::vector<Flattening> all;
  const std::int64_t pixels = elements % channels == 0 ? elements / channels : 0;
  for (std::int64_t side = shortest; side * side <= pixels; ++side) {
    if (pixels % side != 0 || pixels / side > most_oblong * side) continue;
    for (const Size size : {Size{side, pixels / side}, Size{pixels / side, side}}) {
      all.push_back({size, channels});
      if (channels > 1) all.push_back({size, channels, true});
    }
  }
  return all;
}

/// The mean step between neighbours, and more for an oblong picture.
double unevenness_of(const Reading& reading, const Flattening& flattening) {
  const auto [width, height] = flattening.size;
  const Shape strides = flattening.strides();
  double total = 0;
  double count = 0;
  for (const Example& example : reading.examples) {
    for (const std::int64_t y : spread_indices(1, height - 1, 24)) {
      for (const std::int64_t x : spread_indices(1, width - 1, 24)) {
        for (std::int64_t channel = 0; channel < flattening.channels; ++channel, ++count) {
          const std::int64_t at = (y * strides[0]) + (x * strides[1]) + (channel * strides[2]);
          for (const std::int64_t stride : {strides[0], strides[1]})
            total += std::abs(example.output.at(at) - example.output.at(at - stride));
        }
      }
    }
  }
  const double skew = std::abs(std::log(static_cast<double>(width) / static_cast<double>(height)));
  return total / count * (1 + (0.1 * skew));
}

}  // namespace

std::optional<Reading> unflattened(const Reading& reading, std::int64_t channels) {
  const Shape& shape = reading.lead().output.shape;
  const auto is_flat_picture = [&](const Example& example) {
    const Shape& input = example.input.shape;
    // A short signal is no picture.
    const bool is_picture = input.size() == 3 ? input[2] <= 4 : input.size() == 2;
    return is_picture && std::min(input[0], input[1]) >= 16 && example.output.shape == shape;
  };
  if (shape.size() < 2 || shape.size() > 4 || element_count(shape) != shape.back() ||
      !std::ranges::all_of(reading.examples, is_flat_picture))
    return std::nullopt;
  const std::vector<Flattening> all = flattenings_of(shape.back(), channels);
  if (all.empty()) return std::nullopt;
  const Flattening best =
      std::ranges::min(all, {}, [&](const Flattening& one) { return unevenness_of(reading, one); });

  Reading pictures = reading;
  for (Example& example : pictures.examples) {
    const DType dtype = example.output.dtype;
    Shape lengths{best.size.height, best.size.width, best.channels};
    Shape strides = best.strides();
    for (std::int64_t& stride : strides) stride *= size_of(dtype);
    for (Shape* list : {&lengths, &strides}) list->resize(best.channels == 1 ? 2 : 3);
    example.output = Dense(Tensor(View(example.output.data, dtype, lengths, strides)));
  }
  pictures.patches =
      concat(best.size.width, "x", best.size.height, ",order=", best.has_planes ? "CTHW" : "HWC",
             ",batch=", shape.size() - 2);
  return pictures;
}

}  // namespace halfpixel::diagnosis
