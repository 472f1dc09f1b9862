#include "analysis/measure/metrics.hpp"

#include <algorithm>
#include <cfloat>

#include "analysis/measure/similarity.hpp"
#include "core/text.hpp"
#include "plan/layout.hpp"

namespace halfpixel {
namespace {

/// Long doubles hold every int64, where doubles would round large neighbours together.
long double exact_element(const Planes& planes, std::int64_t plane, std::int64_t y,
                          std::int64_t x) {
  const std::byte* element = planes.at(plane, y, x);
  if (planes.dtype() == DType::int64) return load_as<std::int64_t>(element, 0);
  return load_element(element, planes.dtype(), 0);
}

/// Until the end, `mean_abs` and `bias` hold sums.
struct ErrorSums : Errors {
  double squares = 0;
  std::int64_t finite = 0;

  void add(const ErrorSums& other) {
    max_abs = std::max(max_abs, other.max_abs);
    mean_abs += other.mean_abs;
    bias += other.bias;
    mismatched += other.mismatched;
    squares += other.squares;
    finite += other.finite;
  }

  [[nodiscard]] Errors means() const {
    const auto count = static_cast<double>(std::max<std::int64_t>(finite, 1));
    return {max_abs, mean_abs / count, bias / count, mismatched};
  }
};

/// `error(k)` is b - a.
template <class Error>
ErrorSums sums_of(const double* a, std::int64_t count, const DiffOptions& options,
                  const Error& error) {
  const double atol = options.atol;
  const double rtol = options.rtol;
  double largest = 0;
  double sizes = 0;
  double bias = 0;
  double squares = 0;
  double mismatched = 0;
#pragma omp simd reduction(max : largest) reduction(+ : sizes, bias, squares, mismatched)
  for (std::int64_t k = 0; k < count; ++k) {
    const double apart = error(k);
    const double size = std::abs(apart);
    largest = size > largest ? size : largest;
    sizes += size;
    bias += apart;
    squares += apart * apart;
    mismatched += size > atol + (rtol * std::abs(a[k])) ? 1.0 : 0.0;
  }
  return {{largest, sizes, bias, static_cast<std::int64_t>(mismatched)}, squares, count};
}

class Measurement {
 public:
  Measurement(const Planes& a, const Planes& b, const DiffOptions& options, double data_range)
      : a_(a),
        b_(b),
        options_(options),
        is_wide_(a.dtype() == DType::int64 || b.dtype() == DType::int64),
        has_ssim_(std::min(a.height(), a.width()) >= ssim_window),
        channels_(std::min(a.channels(), a.count())) {
    metrics_.elements = a.count() * a.height() * a.width();
    metrics_.data_range = data_range;
  }

  void add(std::int64_t plane, const Rect& rect) {
    // SSIM's windows start in the piece, and reach beyond it.
    const std::int64_t reach = has_ssim_ ? ssim_window - 1 : 0;
    const Rect wider{rect.top, rect.left, std::min(rect.height + reach, a_.height() - rect.top),
                     std::min(rect.width + reach, a_.width() - rect.left)};
    a_.read(plane, wider, pair_.a);
    b_.read(plane, wider, pair_.b);
    ErrorSums sums = quick_sums(rect);
    const bool is_plain = std::isfinite(sums.squares) && !(is_wide_ && has_huge_values());
    if (!is_plain) sums = careful_sums(plane, rect);
    if (is_plain && beats_worst(sums.max_abs, plane)) find_worst(plane, rect, sums.max_abs);
    channels_[plane % a_.channels()].add(sums);
    if (!has_ssim_) return;

    double similarity = similarity_sum(pair_, metrics_.data_range);
    if (!std::isfinite(similarity)) {
      clear_not_finite();
      similarity = similarity_sum(pair_, metrics_.data_range);
    }
    similarity_ += similarity;
  }

  Metrics result() && {
    ErrorSums all;
    for (const ErrorSums& channel : channels_) {
      all.add(channel);
      metrics_.channels.push_back(channel.means());
    }
    static_cast<Errors&>(metrics_) = all.means();
    const double peak = std::pow(metrics_.data_range, 2) * static_cast<double>(all.finite);
    metrics_.psnr = all.squares == 0 ? HUGE_VAL : 10 * std::log10(peak / all.squares);
    if (has_ssim_ && a_.count() > 0) {
      metrics_.ssim =
          similarity_ / static_cast<double>(a_.count() * (a_.height() - ssim_window + 1) *
                                            (a_.width() - ssim_window + 1));
    }
    return std::move(metrics_);
  }

 private:
  [[nodiscard]] ErrorSums quick_sums(const Rect& rect) const {
    const bool is_one_run = rect.width == pair_.a.width;
    ErrorSums sums;
    for (std::int64_t y = 0; y < (is_one_run ? 1 : rect.height); ++y) {
      const double* a = pair_.a.row(y);
      const double* b = pair_.b.row(y);
      sums.add(sums_of(a, rect.width * (is_one_run ? rect.height : 1), options_,
                       [a, b](std::int64_t k) { return b[k] - a[k]; }));
    }
    return sums;
  }

  [[nodiscard]] bool has_huge_values() const {
    const auto is_huge = [](double value) { return std::abs(value) >= 0x1p53; };
    return std::ranges::any_of(pair_.a.values, is_huge) ||
           std::ranges::any_of(pair_.b.values, is_huge);
  }

  /// For a piece with NaN, infinity, or integers that no double holds.
  ErrorSums careful_sums(std::int64_t plane, const Rect& rect) {
    ErrorSums sums;
    std::vector<double> errors(rect.width);
    for (std::int64_t y = 0; y < rect.height; ++y) {
      const double* a = pair_.a.row(y);
      const double* b = pair_.b.row(y);
      for (std::int64_t x = 0; x < rect.width; ++x) {
        double distance = distance_between(a[x], b[x]);
        errors[x] = b[x] - a[x];
        if (!std::isfinite(errors[x])) {
          errors[x] = 0;
          --sums.finite;
          sums.mismatched += distance > 0 ? 1 : 0;
          metrics_.not_finite += distance > 0 ? 1 : 0;
        } else if (is_wide_) {
          errors[x] = static_cast<double>(exact_element(b_, plane, rect.top + y, rect.left + x) -
                                          exact_element(a_, plane, rect.top + y, rect.left + x));
          distance = std::abs(errors[x]);
        }
        if (beats_worst(distance, plane)) set_worst(distance, plane, rect, y, x);
      }
      sums.add(sums_of(a, rect.width, options_, [&](std::int64_t k) { return errors[k]; }));
    }
    return sums;
  }

  [[nodiscard]] bool beats_worst(double distance, std::int64_t plane) const {
    return distance > worst_ || (distance == worst_ && plane < worst_plane_);
  }

  void set_worst(double distance, std::int64_t plane, const Rect& rect, std::int64_t y,
                 std::int64_t x) {
    worst_ = distance;
    worst_plane_ = plane;
    metrics_.worst = a_.index_of(plane, ((rect.top + y) * a_.width()) + rect.left + x);
    metrics_.worst_a = pair_.a.row(y)[x];
    metrics_.worst_b = pair_.b.row(y)[x];
  }

  void find_worst(std::int64_t plane, const Rect& rect, double distance) {
    for (std::int64_t y = 0; y < rect.height; ++y) {
      for (std::int64_t x = 0; x < rect.width; ++x) {
        if (std::abs(pair_.b.row(y)[x] - pair_.a.row(y)[x]) != distance) continue;
        set_worst(distance, plane, rect, y, x);
        return;
      }
    }
  }

  void clear_not_finite() {
    for (std::size_t k = 0; k < pair_.a.values.size(); ++k) {
      if (!std::isfinite(pair_.b.values[k] - pair_.a.values[k])) {
        pair_.a.values[k] = pair_.b.values[k] = 0;
      }
    }
  }

  const Planes& a_;
  const Planes& b_;
  const DiffOptions& options_;
  bool is_wide_;
  bool has_ssim_;
  std::vector<ErrorSums> channels_;
  GridPair pair_;
  Metrics metrics_;
  double similarity_ = 0;
  double worst_ = -1;
  std::int64_t worst_plane_ = 0;
};

}  // namespace

ValueRange finite_range(const Planes& planes, ValueRange within) {
  const double floor = std::max(within.lowest, -DBL_MAX);
  const double ceiling = std::min(within.highest, DBL_MAX);
  ValueRange range{HUGE_VAL, -HUGE_VAL};
  Grid grid;
  for_each_piece(planes, [&](std::int64_t plane, const Rect& rect) {
    planes.read(plane, rect, grid);
    // The range soon stops growing, so nearly every value takes the first branch.
    auto [lowest, highest] = range;
    for (const double value : grid.values) {
      if (value >= lowest && value <= highest) continue;
      if (value >= floor && value <= ceiling) {
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
      }
    }
    range = {lowest, highest};
  });
  return range.lowest <= range.highest ? range : ValueRange{0, 0};
}

double data_range_of(const Planes& planes) {
  if (!is_float(planes.dtype()) && size_of(planes.dtype()) <= 2) {
    const auto [lowest, highest] = range_of(planes.dtype());
    return highest - lowest;
  }
  const auto [lowest, highest] = finite_range(planes);
  if (lowest >= -1 && highest <= 1) return lowest < 0 ? 2 : 1;
  return highest > lowest ? highest - lowest : std::abs(highest);
}

Metrics measure(const Planes& a, const Planes& b, const DiffOptions& options, double data_range) {
  Measurement measurement(a, b, options, data_range);
  for_each_piece(a, [&](std::int64_t plane, const Rect& rect) { measurement.add(plane, rect); });
  return std::move(measurement).result();
}

Metrics measure(const View& a, const View& b, const DiffOptions& options) {
  if (a.shape != b.shape) fail("cannot measure ", a.shape, " against ", b.shape);
  const std::string layout = likely_layout(a.shape, options.layout);
  const Planes first(a, layout);
  return measure(first, Planes(b, layout), options, data_range_of(first));
}

}  // namespace halfpixel
