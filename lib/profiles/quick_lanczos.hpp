#pragma once

#include <cmath>
#include <complex>
#include <numbers>

namespace halfpixel {

/// Lanczos-3 at evenly spaced distances, for one sine a run instead of two a tap: each angle is
/// the last one turned further, and sin 3a follows from sin a.
class QuickLanczos {
 public:
  /// Of a weight, against sinc(x) * sinc(x / 3).
  static constexpr double largest_error = 1e-13;

  explicit QuickLanczos(double spacing) : spacing_(spacing), turn_(at_distance(spacing)) {}

  double operator()(double x) {
    if (std::abs(x - expected_) > largest_drift || ++turns_ == most_turns) {
      phase_ = at_distance(x);
      expected_ = x;
      turns_ = 0;
    }
    const double sine = phase_.imag();
    const double cosine = phase_.real();
    phase_ = {(cosine * turn_.real()) - (sine * turn_.imag()),
              (sine * turn_.real()) + (cosine * turn_.imag())};
    expected_ += spacing_;
    if (x < -3 || x >= 3) return 0;
    const double angle = x * std::numbers::pi;
    // Near zero, the division would magnify what the turns have lost.
    if (std::abs(x) < 0.125) return series(angle * angle) * series(angle * angle / 9);
    return 3 * sine * sine * (3 - (4 * sine * sine)) / (angle * angle);
  }

 private:
  static constexpr double largest_drift = 2e-15;
  static constexpr int most_turns = 32;

  static std::complex<double> at_distance(double x) {
    return std::polar(1.0, x * std::numbers::pi / 3);
  }

  /// sin(a) / a, from the square of a small a.
  static double series(double square) {
    double sum = 1;
    for (const double factor : {1 / 156., 1 / 110., 1 / 72., 1 / 42., 1 / 20., 1 / 6.})
      sum = 1 - (square * factor * sum);
    return sum;
  }

  double spacing_;
  std::complex<double> turn_;
  std::complex<double> phase_;
  double expected_ = HUGE_VAL;
  int turns_ = 0;
};

}  // namespace halfpixel
