#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pipeline/steps.hpp"
#include "recipe/filters.hpp"

namespace halfpixel {

/// A native mode's filter, for outputs that lie `spacing` pixels apart.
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

}  // namespace halfpixel
