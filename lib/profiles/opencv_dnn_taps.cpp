#include "profiles/opencv_dnn_taps.hpp"

#include <algorithm>
#include <cmath>

#include "profiles/onnx_taps.hpp"
#include "profiles/opencv_taps.hpp"

namespace halfpixel::opencv_dnn {
namespace {

float coordinate_at(const OnnxAxis& axis, Coord coord, float step, std::int64_t output) {
  const auto x = static_cast<float>(output);
  const auto length = static_cast<float>(axis.output);
  switch (coord) {
    case Coord::asymmetric:
    case Coord::align_corners: return x * step;
    case Coord::tf_half_pixel_for_nn: return (x + 0.5F) * step;
    case Coord::tf_crop_and_resize: return onnx_coordinate(coord, axis, output, length);
    case Coord::half_pixel_symmetric:
      return static_cast<float>(axis.input) * 0.5F - length * step * 0.5F + (x + 0.5F) * step -
             0.5F;
    default:
      return coord == Coord::pytorch_half_pixel && length == 1 ? 0 : (x + 0.5F) * step - 0.5F;
  }
}

}  // namespace

std::vector<double> coordinates_of(const OnnxAxis& axis, Coord coord, float step) {
  std::vector<double> coordinates(axis.output);
  for (std::int64_t i = 0; i < axis.output; ++i) {
    coordinates[i] = coordinate_at(axis, coord, step, i);
  }
  return coordinates;
}

Taps linear_taps(std::span<const double> coordinates, std::int64_t length) {
  const double last = std::max(static_cast<float>(length - 1) - 1e-6F, 0.0F);
  Taps taps;
  for (const double coordinate : coordinates) {
    const double x = std::clamp(coordinate, 0.0, last);
    const auto below = static_cast<std::int64_t>(x);
    const double t = x - std::floor(x);
    taps.add(below, 1 - t);
    taps.add(clamp_index(below + 1, length), t);
    taps.close_output();
  }
  return taps;
}

Taps cubic_taps(std::span<const double> coordinates, std::int64_t length, float a,
                bool exclude_outside) {
  Taps taps;
  for (const double coordinate : coordinates) {
    const float x = within_reach(coordinate, length);
    auto index = static_cast<std::int64_t>(std::floor(x)) - 1;
    for (const float weight : opencv::cubic_weights(x - std::floor(x), a)) {
      const std::int64_t inside = clamp_index(index, length);
      if (inside == index++ || !exclude_outside) taps.add(inside, weight);
    }
    normalize<float>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

Taps antialiased_taps(std::span<const double> coordinates, std::int64_t length, float step,
                      const Profile& profile) {
  const bool cubic = profile.mode() == "cubic";
  const auto a = static_cast<float>(profile.number("cubic_coeff_a"));
  const float stretch = std::max(step, 1.0F);
  const float support = cubic ? 2 * stretch : stretch;
  Taps taps;
  for (const double coordinate : coordinates) {
    const auto centre = static_cast<float>(coordinate);
    const auto first = static_cast<std::int64_t>(std::floor(centre - support + 0.5F));
    const auto last = static_cast<std::int64_t>(std::floor(centre + support + 0.5F));
    float total = 0;
    for (std::int64_t index = first; index <= last; ++index) {
      const float distance = (static_cast<float>(index) - centre) * (1 / stretch);
      const float weight = cubic ? windowed_cubic(distance, a) : triangle(distance);
      total += weight;
      if (index == first || (index > 0 && index < length)) {
        taps.add(clamp_index(index, length), weight);
      } else {
        double& edge = taps.open_output().back().weight;
        edge = static_cast<float>(edge) + weight;
      }
    }
    for (Tap& tap : taps.open_output()) {
      tap.weight = total == 0 ? 0 : static_cast<float>(tap.weight) / total;
    }
    taps.close_output();
  }
  return taps;
}

}  // namespace halfpixel::opencv_dnn
