#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>

namespace halfpixel {

/// Replaces `right` by the solution of matrix * x = right. The matrix is symmetric and positive, so
/// its upper triangle is enough, without pivoting. Its rows lie `stride` apart, and are used up.
void solve_symmetric(std::span<double> matrix, std::size_t stride, std::span<double> right);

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
      const double term = terms[i];
      // A picture leaves the terms of a third axis at zero.
      if (term == 0) continue;
#pragma omp simd
      for (std::size_t j = i; j < Terms; ++j) products_[(i * Terms) + j] += term * terms[j];
      with_target_[i] += term * target;
    }
    energy_ += target * target;
  }

  /// Takes in another's samples, each counted `weight` times.
  void add(const LeastSquares& other, double weight) {
    for (std::size_t i = 0; i < Terms; ++i) {
      for (std::size_t j = i; j < Terms; ++j)
        products_[(i * Terms) + j] += weight * other.products_[(i * Terms) + j];
      with_target_[i] += weight * other.with_target_[i];
    }
    energy_ += weight * other.energy_;
  }

  /// Takes a term whose coefficient is known out of the targets. A fit then gives it zero.
  void hold(std::size_t term, double coefficient) {
    energy_ -= coefficient * with_target_[term];
    for (std::size_t i = 0; i < Terms; ++i) {
      double& product = products_[(std::min(i, term) * Terms) + std::max(i, term)];
      with_target_[i] -= coefficient * std::exchange(product, 0);
    }
    energy_ -= coefficient * std::exchange(with_target_[term], 0);
  }

  /// The sum of the squared targets.
  [[nodiscard]] double energy() const { return energy_; }

  /// Uses the first `used` terms. Those that the samples cannot tell apart, or that are tiny beside
  /// the others, get small coefficients.
  [[nodiscard]] Fit solve(std::size_t used = Terms) const {
    auto matrix = products_;
    double trace = 0;
    for (std::size_t i = 0; i < used; ++i) trace += matrix[i * (Terms + 1)];
    Fit fit{{}, energy_};
    if (!(trace > 0)) return fit;
    for (std::size_t i = 0; i < used; ++i) {
      matrix[i * (Terms + 1)] += 1e-5 * trace;
      fit.coefficients[i] = with_target_[i];
    }
    solve_symmetric(matrix, Terms, std::span(fit.coefficients).first(used));
    for (std::size_t i = used; i-- > 0;) fit.residual -= fit.coefficients[i] * with_target_[i];
    return fit;
  }

 private:
  std::array<double, Terms * Terms> products_{};
  Vector with_target_{};
  double energy_ = 0;
};

}  // namespace halfpixel
