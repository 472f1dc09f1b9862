#include "analysis/measure/ordinary.hpp"

#include <cmath>

#include "analysis/measure/metrics.hpp"
#include "plan/layout.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel {
namespace {

double quantile(Samples values, double share) {
  const auto place = static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, values.begin() + place);
  return values[place];
}

Samples distances_from(double centre, Samples values) {
  for (double& value : values) value = std::abs(value - centre);
  return values;
}

}  // namespace

ValueRange fences_of(Samples values) {
  std::erase_if(values, [](double value) { return value == 0 || !std::isfinite(value); });
  if (values.empty()) return {0, 0};
  // Resizing leaves a flat region uneven in its last digits.
  const auto alike = [](double a, double b) { return std::abs(b - a) <= 1e-5 * std::abs(a); };
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values, alike).begin(), values.end());

  // A filter can spread one spike over most of a small result, so the small values decide.
  const double ceiling = 128 * quantile(distances_from(0, values), 0.1);
  std::erase_if(values, [&](double value) { return std::abs(value) > ceiling; });
  const double median = quantile(values, 0.5);
  const double reach =
      std::max(8 * quantile(distances_from(median, values), 0.5), std::abs(median) / 2);
  return {median - reach, median + reach};
}

ValueRange ordinary_range(const Planes& planes, Samples samples) {
  return finite_range(planes, fences_of(std::move(samples)));
}

ValueRange ordinary_range(const View& view) {
  return ordinary_range({view, likely_layout(view.shape)}, sample(view));
}

bool needs_float64(const Samples& samples) {
  return std::ranges::any_of(samples, [](double value) {
    return std::isfinite(value) && static_cast<float>(value) != value;
  });
}

double float_share(ValueRange ordinary, bool in_float64) {
  if (ordinary.lowest == ordinary.highest) return float_bound;
  const double detail = (ordinary.highest - ordinary.lowest) / magnitude_of(ordinary);
  return std::min(float_bound, (in_float64 ? 1e-13 : 1e-6) + (1e-3 * detail));
}

}  // namespace halfpixel
