#include "analysis/measure/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/text.hpp"
#include "halfpixel/diff.hpp"
#include "plan/layout.hpp"

namespace halfpixel {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::int64_t ssim_window = 7;

/// scikit-image's choice where it makes one; otherwise the span of the values.
double data_range_of(const Planes& planes) {
  if (!is_float(planes.dtype()) && size_of(planes.dtype()) <= 2) {
    const auto [lowest, highest] = range_of(planes.dtype());
    return highest - lowest;
  }
  const auto [lowest, highest] = finite_range(planes);
  if (lowest >= -1 && highest <= 1) return lowest < 0 ? 2 : 1;
  return highest > lowest ? highest - lowest : std::abs(highest);
}

struct Moments {
  double a = 0;
  double b = 0;
  double squares = 0;
  double product = 0;

  void add(const Moments& other, double sign) {
    a += sign * other.a;
    b += sign * other.b;
    squares += sign * other.squares;
    product += sign * other.product;
  }
};

/// The mean over every window that lies inside, with uniform weights and sample covariances.
double structural_similarity(const GridPair& pair, double data_range) {
  constexpr double count = ssim_window * ssim_window;
  const double c1 = std::pow(0.01 * data_range, 2) * count * count;
  const double c2 = std::pow(0.03 * data_range, 2) * count * (count - 1);
  const auto [height, width] = std::pair(pair.a.height, pair.a.width);

  std::vector<Moments> columns(width);
  const auto add_row = [&](std::int64_t y, double sign) {
    const double* a = pair.a.row(y);
    const double* b = pair.b.row(y);
    for (std::int64_t x = 0; x < width; ++x) {
      columns[x].add({a[x], b[x], (a[x] * a[x]) + (b[x] * b[x]), a[x] * b[x]}, sign);
    }
  };
  double total = 0;
  for (std::int64_t y = 0; y < height; ++y) {
    add_row(y, 1);
    if (y < ssim_window - 1) continue;
    Moments sum;
    for (std::int64_t x = 0; x < width; ++x) {
      sum.add(columns[x], 1);
      if (x < ssim_window - 1) continue;
      const double cross = sum.a * sum.b;
      const double own = (sum.a * sum.a) + (sum.b * sum.b);
      total += (2 * cross + c1) * (2 * (count * sum.product - cross) + c2) /
               ((own + c1) * (count * sum.squares - own + c2));
      sum.add(columns[x - ssim_window + 1], -1);
    }
    add_row(y - ssim_window + 1, -1);
  }
  return total / static_cast<double>((height - ssim_window + 1) * (width - ssim_window + 1));
}

/// Long doubles hold every int64, where doubles would round large neighbours together.
long double exact_element(const Tensor& tensor, std::int64_t at) {
  if (tensor.dtype() == DType::int64) return tensor.data<std::int64_t>()[at];
  return tensor.at(at);
}

void divide_sums(Errors& errors, std::int64_t count) {
  errors.mean_abs /= static_cast<double>(std::max<std::int64_t>(count, 1));
  errors.bias /= static_cast<double>(std::max<std::int64_t>(count, 1));
}

}  // namespace

Grid distances(const Planes& a, const Planes& b, std::int64_t plane, const GridPair& pair) {
  Grid result = pair.b;
  for (std::size_t k = 0; k < result.values.size(); ++k) {
    const double x = pair.a.values[k];
    const double y = pair.b.values[k];
    double distance = std::abs(y - x);
    if (std::isnan(distance)) distance = x == y || (std::isnan(x) && std::isnan(y)) ? 0 : infinity;
    result.values[k] = distance;
  }
  if (a.dtype() == DType::int64 || b.dtype() == DType::int64) {
    const Tensor first(a.plane(plane));
    const Tensor second(b.plane(plane));
    for (std::int64_t k = 0; k < first.size(); ++k) {
      if (!std::isfinite(result.values[k])) continue;
      result.values[k] =
          static_cast<double>(std::abs(exact_element(second, k) - exact_element(first, k)));
    }
  }
  return result;
}

ValueRange finite_range(const Planes& planes, ValueRange within) {
  ValueRange range{infinity, -infinity};
  for (std::int64_t plane = 0; plane < planes.count(); ++plane) {
    for (const double value : planes.grid(plane).values) {
      if (value >= within.lowest && value <= within.highest && std::isfinite(value)) {
        range = {std::min(range.lowest, value), std::max(range.highest, value)};
      }
    }
  }
  return range.lowest <= range.highest ? range : ValueRange{0, 0};
}

Grid largest_distances(const Planes& a, const Planes& b) {
  Grid largest{a.height(), a.width(), std::vector<double>(a.height() * a.width())};
  for (std::int64_t plane = 0; plane < a.count(); ++plane) {
    const Grid apart = distances(a, b, plane, {a.grid(plane), b.grid(plane)});
    std::ranges::transform(largest.values, apart.values, largest.values.begin(),
                           [](double x, double y) { return std::max(x, y); });
  }
  return largest;
}

Metrics measure(const View& a, const View& b, const DiffOptions& options) {
  if (a.shape != b.shape) fail("cannot measure ", a.shape, " against ", b.shape);
  const std::string layout = likely_layout(a.shape, options.layout);
  const Planes first(a, layout);
  const Planes second(b, layout);
  const bool has_ssim = std::min(first.height(), first.width()) >= ssim_window;

  Metrics metrics;
  metrics.elements = element_count(a.shape);
  metrics.data_range = data_range_of(first);
  metrics.channels.resize(std::min(first.channels(), first.count()));
  std::vector<std::int64_t> finite(metrics.channels.size());
  double squares = 0;
  double similarity = 0;
  double worst = -1;
  for (std::int64_t plane = 0; plane < first.count(); ++plane) {
    GridPair pair{first.grid(plane), second.grid(plane)};
    const std::vector<double> apart = distances(first, second, plane, pair).values;
    Errors channel = metrics.channels[plane % first.channels()];
    std::int64_t counted = 0;
    for (std::size_t k = 0; k < apart.size(); ++k) {
      const double signed_error = pair.b.values[k] - pair.a.values[k];
      if (!std::isfinite(signed_error)) {
        channel.mismatched += apart[k] > 0 ? 1 : 0;
        metrics.not_finite += apart[k] > 0 ? 1 : 0;
        continue;
      }
      ++counted;
      channel.max_abs = std::max(channel.max_abs, apart[k]);
      channel.mean_abs += apart[k];
      channel.bias += signed_error;
      channel.mismatched +=
          apart[k] > options.atol + (options.rtol * std::abs(pair.a.values[k])) ? 1 : 0;
      squares += apart[k] * apart[k];
    }
    metrics.channels[plane % first.channels()] = channel;
    finite[plane % first.channels()] += counted;

    if (const auto k = std::ranges::max_element(apart) - apart.begin(); apart[k] > worst) {
      worst = apart[k];
      metrics.worst = first.index_of(plane, k);
      metrics.worst_a = pair.a.values[k];
      metrics.worst_b = pair.b.values[k];
    }
    if (has_ssim) {
      clear_not_finite(pair);
      similarity += channel.max_abs == 0 ? 1 : structural_similarity(pair, metrics.data_range);
    }
  }

  std::int64_t all_finite = 0;
  for (std::size_t k = 0; k < finite.size(); ++k) {
    Errors& channel = metrics.channels[k];
    metrics.max_abs = std::max(metrics.max_abs, channel.max_abs);
    metrics.mean_abs += channel.mean_abs;
    metrics.bias += channel.bias;
    metrics.mismatched += channel.mismatched;
    all_finite += finite[k];
    divide_sums(channel, finite[k]);
  }
  divide_sums(metrics, all_finite);
  const double peak = metrics.data_range * metrics.data_range * static_cast<double>(all_finite);
  metrics.psnr = squares == 0 ? infinity : 10 * std::log10(peak / squares);
  if (has_ssim && first.count() > 0) metrics.ssim = similarity / static_cast<double>(first.count());
  return metrics;
}

}  // namespace halfpixel
