#include "profiles/native_taps.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "profiles/native_kernel.hpp"

namespace halfpixel {
namespace {

/// Weights below this share of the peak are a filter's zeros, missed through rounding.
constexpr double negligible = 1e-13;

std::int64_t edge_index(std::int64_t index, std::int64_t length, Edge edge) {
  if (edge != Edge::constant && index >= 0 && index < length) return index;
  switch (edge) {
    case Edge::reflect: return reflect_index(index, length);
    case Edge::mirror: return mirror_index(index, length);
    case Edge::constant: return clamp_index(index + 1, length + 2);
    default: return clamp_index(index, length);
  }
}

}  // namespace

[[gnu::flatten]] Taps native_taps(const step::Native& method, Mode mode, const CallAxis& axis,
                                  const Coordinates& coordinates) {
  const NativeKernel kernel(method, mode, coordinates.spacing);
  if (kernel.radius() > longest_axis) fail("the filter of axis ", axis.axis, " is too wide");
  const Edge edge = method.edge.value_or(Edge::renormalize);
  const auto last_pixel = static_cast<double>(axis.input - 1);
  double span = std::ceil(2 * kernel.radius());
  if (edge == Edge::renormalize) span = std::min(span, last_pixel + 1);
  check_tap_count(span * static_cast<double>(axis.output));

  Taps taps;
  for (std::int64_t output = 0; output < axis.output; ++output) {
    double centre = coordinates.at(output);
    // Far outside, only the filter's zeros and negative lobes would be left to renormalise.
    if (edge == Edge::renormalize) centre = std::clamp(centre, -0.5, last_pixel + 0.5);
    auto first = static_cast<std::int64_t>(std::floor(centre - kernel.radius()));
    auto last = static_cast<std::int64_t>(std::ceil(centre + kernel.radius()));
    if (edge == Edge::renormalize) {
      first = clamp_index(first, axis.input);
      last = clamp_index(last, axis.input);
    }
    for (std::int64_t index = first; index <= last; ++index) {
      const double weight = kernel.weight(static_cast<double>(index) - centre);
      if (std::abs(weight) > negligible) taps.add(edge_index(index, axis.input, edge), weight);
    }
    if (taps.open_output().empty()) taps.add(edge_index(std::llround(centre), axis.input, edge), 1);
    normalize<double>(taps.open_output());
    taps.close_output();
  }
  return merged(std::move(taps));
}

}  // namespace halfpixel
