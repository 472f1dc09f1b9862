#include "analysis/measure/similarity.hpp"

#include <cmath>

namespace halfpixel {
namespace {

inline double window_sum(const double* at) {
  return (at[0] + at[1]) + (at[2] + at[3]) + (at[4] + at[5]) + at[6];
}

}  // namespace

double similarity_sum(const GridPair& pair, double data_range) {
  constexpr double count = ssim_window * ssim_window;
  const double c1 = std::pow(0.01 * data_range, 2) * count * count;
  const double c2 = std::pow(0.03 * data_range, 2) * count * (count - 1);
  const std::int64_t height = pair.a.height;
  const std::int64_t width = pair.a.width;
  if (height < ssim_window || width < ssim_window) return 0;
  const std::int64_t across = width - ssim_window + 1;
  const auto windows = static_cast<double>(across * (height - ssim_window + 1));
  if (pair.a.values == pair.b.values) return windows;

  // Sums over the last seven rows. A row of zeros stands for those above the first.
  std::vector<double> columns(5 * width);
  double* sum_a = columns.data();
  double* sum_b = sum_a + width;
  double* squares = sum_b + width;
  double* products = squares + width;
  const double* zeros = products + width;
  double total = 0;
  for (std::int64_t y = 0; y < height; ++y) {
    const double* a = pair.a.row(y);
    const double* b = pair.b.row(y);
    const double* old_a = y < ssim_window ? zeros : pair.a.row(y - ssim_window);
    const double* old_b = y < ssim_window ? zeros : pair.b.row(y - ssim_window);
#pragma omp simd
    for (std::int64_t x = 0; x < width; ++x) {
      const double in_a = a[x];
      const double in_b = b[x];
      const double out_a = old_a[x];
      const double out_b = old_b[x];
      sum_a[x] += in_a - out_a;
      sum_b[x] += in_b - out_b;
      squares[x] += ((in_a * in_a) + (in_b * in_b)) - ((out_a * out_a) + (out_b * out_b));
      products[x] += (in_a * in_b) - (out_a * out_b);
    }
    if (y < ssim_window - 1) continue;
#pragma omp simd reduction(+ : total)
    for (std::int64_t x = 0; x < across; ++x) {
      const double all_a = window_sum(sum_a + x);
      const double all_b = window_sum(sum_b + x);
      const double cross = all_a * all_b;
      const double own = (all_a * all_a) + (all_b * all_b);
      total += (2 * cross + c1) * (2 * (count * window_sum(products + x) - cross) + c2) /
               ((own + c1) * (count * window_sum(squares + x) - own + c2));
    }
  }
  return total;
}

}  // namespace halfpixel
