#include "analysis/measure/samples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/element.hpp"
#include "core/strided.hpp"

namespace halfpixel {

Samples sample(const View& view, std::int64_t most_samples) {
  const std::int64_t count = element_count(view.shape);
  // A step near the golden ratio, with no common factor, falls in line with no row or channel.
  auto step = static_cast<std::int64_t>(0.618034 * static_cast<double>(count));
  while (count > 0 && std::gcd(step, count) != 1) ++step;

  Samples samples(std::min(count, most_samples));
  std::int64_t index = 0;
  for (double& value : samples) {
    const std::int64_t offset = strided_offset(index, view.shape, view.strides);
    value = load_element(static_cast<const std::byte*>(view.data) + offset, view.dtype, 0);
    index = (index + step) % count;
  }
  return samples;
}

double PairStatistics::correlation() const {
  return variance_a > 0 && variance_b > 0 ? covariance / std::sqrt(variance_a * variance_b) : 0;
}

PairStatistics statistics_of(std::span<const double> a, std::span<const double> b) {
  // Welford's updates leave the variance of a flat side at exactly zero.
  PairStatistics result;
  double count = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (!std::isfinite(b[k] - a[k])) continue;
    const double share = 1 / ++count;
    const double from_a = a[k] - result.mean_a;
    const double from_b = b[k] - result.mean_b;
    result.mean_a += from_a * share;
    result.mean_b += from_b * share;
    result.variance_a += from_a * (a[k] - result.mean_a);
    result.variance_b += from_b * (b[k] - result.mean_b);
    result.covariance += from_a * (b[k] - result.mean_b);
    result.squared_error += (b[k] - a[k]) * (b[k] - a[k]);
  }
  for (double* sum :
       {&result.variance_a, &result.variance_b, &result.covariance, &result.squared_error}) {
    *sum /= std::max(count, 1.0);
  }
  return result;
}

}  // namespace halfpixel
