#pragma once

#include <array>
#include <cstddef>

namespace halfpixel {

/// Fits target = sum of coefficient * term, one sample at a time.
template <std::size_t Terms>
class LeastSquares {
 public:
  using Vector = std::array<double, Terms>;

  struct Fit {
    Vector coefficients{};
    /// The sum of the squared errors that remain.
    double residual = 0;
  };

  void add(const Vector& terms, double target) {
    for (std::size_t i = 0; i < Terms; ++i) {
      for (std::size_t j = i; j < Terms; ++j) products_[i][j] += terms[i] * terms[j];
      with_target_[i] += terms[i] * target;
    }
    energy_ += target * target;
  }

  /// Takes in another's samples, each counted `weight` times.
  void add(const LeastSquares& other, double weight) {
    for (std::size_t i = 0; i < Terms; ++i) {
      for (std::size_t j = i; j < Terms; ++j) products_[i][j] += weight * other.products_[i][j];
      with_target_[i] += weight * other.with_target_[i];
    }
    energy_ += weight * other.energy_;
  }

  /// For each term, the sum of its products with the targets.
  [[nodiscard]] const Vector& with_target() const { return with_target_; }

  /// The sum of the squared targets.
  [[nodiscard]] double energy() const { return energy_; }

  /// Uses the first `used` terms. Those that the samples cannot tell apart, or that are tiny beside
  /// the others, get small coefficients.
  [[nodiscard]] Fit solve(std::size_t used = Terms) const {
    auto matrix = products_;
    Vector right = with_target_;
    double trace = 0;
    for (std::size_t i = 0; i < used; ++i) trace += matrix[i][i];
    if (!(trace > 0)) return {{}, energy_};
    for (std::size_t i = 0; i < used; ++i) matrix[i][i] += 1e-5 * trace;

    // The matrix is symmetric and positive, so its upper triangle is enough, without pivoting.
    for (std::size_t i = 0; i < used; ++i) {
      for (std::size_t j = i + 1; j < used; ++j) {
        const double factor = matrix[i][j] / matrix[i][i];
        for (std::size_t k = j; k < used; ++k) matrix[j][k] -= factor * matrix[i][k];
        right[j] -= factor * right[i];
      }
    }
    Fit fit{{}, energy_};
    for (std::size_t i = used; i-- > 0;) {
      for (std::size_t j = i + 1; j < used; ++j) right[i] -= matrix[i][j] * fit.coefficients[j];
      fit.coefficients[i] = right[i] / matrix[i][i];
      fit.residual -= fit.coefficients[i] * with_target_[i];
    }
    return fit;
  }

 private:
  std::array<Vector, Terms> products_{};
  Vector with_target_{};
  double energy_ = 0;
};

}  // namespace halfpixel
