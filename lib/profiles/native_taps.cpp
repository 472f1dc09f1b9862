#include "profiles/native_taps.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "recipe/filters.hpp"

namespace halfpixel {
namespace {

/// Weights below this share of the peak are a filter's zeros, missed through rounding.
constexpr double negligible = 1e-13;

class NativeKernel {
 public:
  NativeKernel(const step::Native& method, Mode mode, double spacing)
      : mode_(mode),
        cubic_a_(method.cubic_a.value_or(-0.5)),
        width_(method.antialias.value_or(true) ? std::max(spacing, 1.0) : 1.0) {
    // Area is the overlap with the output's own cell, which an enlargement makes narrow.
    if (mode == Mode::area && spacing < 1) width_ = std::max(spacing, 0x1p-20);
    radius_ = radius_of_mode();
  }

  [[nodiscard]] double radius() const { return radius_; }

  /// For a sample that lies `distance` pixels after the output's position.
  [[nodiscard]] double weight(double distance) const {
    // The box and the Gaussian end abruptly, so rounding must not decide a sample on their edge.
    const double inside = radius() - std::abs(distance);
    const bool on_edge = std::abs(inside) < 1e-9;
    if (mode_ == Mode::box && on_edge) return distance > 0 ? 1 : 0;
    if (inside < 0 || on_edge) return 0;

    const double x = distance / width_;
    switch (mode_) {
      case Mode::area: return std::min({inside, width_, 1.0}) / std::min(width_, 1.0);
      case Mode::box: return 1;
      case Mode::linear: return triangle(x);
      case Mode::hamming: return sinc(x) * (0.54 + 0.46 * std::cos(x * std::numbers::pi));
      case Mode::mitchell: return mitchell(x);
      case Mode::gaussian: return std::exp(-2 * x * x);
      case Mode::lanczos3: return sinc(x) * sinc(x / 3);
      case Mode::lanczos5: return sinc(x) * sinc(x / 5);
      default: return keys_cubic(x, cubic_a_);
    }
  }

 private:
  [[nodiscard]] double radius_of_mode() const {
    switch (mode_) {
      case Mode::area: return (width_ + 1) / 2;
      case Mode::box: return width_ / 2;
      case Mode::linear:
      case Mode::hamming: return width_;
      case Mode::gaussian: return 1.5 * width_;
      case Mode::lanczos3: return 3 * width_;
      case Mode::lanczos5: return 5 * width_;
      default: return 2 * width_;
    }
  }

  Mode mode_;
  double cubic_a_;
  double width_;
  double radius_;
};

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
