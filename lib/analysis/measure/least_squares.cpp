#include "analysis/measure/least_squares.hpp"

namespace halfpixel {

void solve_symmetric(std::span<double> matrix, std::size_t stride, std::span<double> right) {
  const std::size_t size = right.size();
  for (std::size_t i = 0; i < size; ++i) {
    const double* pivot = &matrix[i * stride];
    for (std::size_t j = i + 1; j < size; ++j) {
      const double factor = pivot[j] / pivot[i];
      for (std::size_t k = j; k < size; ++k) matrix[(j * stride) + k] -= factor * pivot[k];
      right[j] -= factor * right[i];
    }
  }
  for (std::size_t i = size; i-- > 0;) {
    for (std::size_t j = i + 1; j < size; ++j) right[i] -= matrix[(i * stride) + j] * right[j];
    right[i] /= matrix[(i * stride) + i];
  }
}

}  // namespace halfpixel
