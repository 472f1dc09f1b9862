// Tells a mask from a picture by its content. docs/resize.md states the rule.
#include <algorithm>
#include <cstring>
#include <numbers>
#include <numeric>
#include <unordered_set>

#include "core/element.hpp"
#include "core/strided.hpp"
#include "halfpixel/plan.hpp"

namespace halfpixel {
namespace {

/// A smaller array shows too little of what it is.
constexpr std::int64_t least_pixels = 100;
constexpr std::size_t few_labels = 32;
constexpr std::size_t most_labels = 4096;

/// Counts what neighbouring pixels have in common, a row at a time.
class Survey {
 public:
  Survey(DType dtype, std::int64_t width, std::int64_t channels)
      : dtype_(dtype), width_(width), channels_(channels), size_(channels * size_of(dtype)) {}

  /// The first and the last row are their own neighbours.
  void add_row(const std::byte* above, const std::byte* row, const std::byte* below) {
    values_.insert(key(row));
    const auto is_flat = [&](std::int64_t first, std::int64_t count) {
      const std::byte* const start = row + (first * size_);
      const std::int64_t with_next = std::min(count, width_ - first - 1);
      return std::memcmp(start, start + size_, with_next * size_) == 0 &&
             std::memcmp(start, below + (first * size_), count * size_) == 0;
    };
    const std::int64_t chunk = is_flat(0, width_) ? width_ : 32;
    for (std::int64_t first = 0; first < width_ && !is_noisy(); first += chunk) {
      const std::int64_t count = std::min(chunk, width_ - first);
      pixels_ += count;
      if (is_flat(first, count)) continue;
      for (std::int64_t x = first; x < first + count; ++x) {
        const std::byte* const here = row + (x * size_);
        add_column(above + (x * size_), here, below + (x * size_));
        if (x + 1 < width_) add_step(x == 0 ? here : here - size_, here, x);
      }
    }
    run_start_ = 0;
    ++rows_;
  }

  /// A photograph shows itself within a few hundred pixels.
  [[nodiscard]] bool is_noisy() const {
    return (lone_ >= 48 && 2 * lone_ > pixels_) || (lone_ >= 256 && 4 * lone_ > pixels_) ||
           values_.size() > most_labels;
  }

  [[nodiscard]] bool has_seen_enough() const {
    return is_noisy() || (rows_ >= 64 && edges_ >= 4096);
  }

  [[nodiscard]] bool shows_labels() const {
    const double edge_share = static_cast<double>(edges_) / static_cast<double>(2 * pixels_);
    const bool is_flat = edge_share <= (values_.size() <= few_labels ? 0.3 : 0.15);
    // A mask may outline its regions in a label or two that lie between the others.
    const bool is_hard = 10 * slopes_ <= edges_ || slope_values_.size() <= 2;
    return edges_ > 0 && !is_noisy() && is_flat && is_hard && !shows_print();
  }

 private:
  [[nodiscard]] std::uint64_t key(const std::byte* pixel) const {
    std::uint64_t bits = 0;
    for (std::int64_t k = 0; k < size_; ++k)
      bits = (bits << 8U) | static_cast<std::uint8_t>(pixel[k]);
    return bits;
  }

  [[nodiscard]] double level(const std::byte* pixel, std::int64_t channel = 0) const {
    return load_element(pixel, dtype_, channel);
  }

  /// Antialiasing leaves pixels that lie between their two neighbours.
  void add_slope(const std::byte* before, const std::byte* here, const std::byte* after) {
    for (std::int64_t k = 0; k < channels_; ++k) {
      if ((level(here, k) - level(before, k)) * (level(after, k) - level(here, k)) < 0) return;
    }
    ++slopes_;
    if (slope_values_.size() <= 2) slope_values_.insert(key(here));
  }

  void add_column(const std::byte* above, const std::byte* here, const std::byte* below) {
    if (key(here) == key(below)) return;
    ++edges_;
    if (key(here) != key(above)) add_slope(above, here, below);
  }

  void add_step(const std::byte* before, const std::byte* here, std::int64_t x) {
    const std::byte* const next = here + size_;
    if (key(here) == key(next)) return;
    ++edges_;
    if (key(here) == key(before)) {
      values_.insert(key(next));
    } else {
      ++lone_;
      add_slope(before, here, next);
    }
    if (level(next) > level(here)) {
      ++dark_runs_;
      dark_pixels_ += x + 1 - run_start_;
    }
    run_start_ = x + 1;
  }

  /// Text in two levels: many thin dark strokes on a light page. A mask's background is dark.
  [[nodiscard]] bool shows_print() const {
    const std::int64_t widest_stroke = std::max<std::int64_t>(8, width_ / 200);
    return values_.size() == 2 && dark_runs_ >= 200 && 3 * dark_pixels_ < pixels_ &&
           dark_pixels_ < widest_stroke * dark_runs_;
  }

  DType dtype_;
  std::int64_t width_;
  std::int64_t channels_;
  /// Of a pixel, in bytes.
  std::int64_t size_;

  std::int64_t rows_ = 0;
  std::int64_t pixels_ = 0;
  /// Pairs of neighbours that differ, across or down.
  std::int64_t edges_ = 0;
  /// Pixels that differ from those on both sides.
  std::int64_t lone_ = 0;
  std::int64_t slopes_ = 0;
  std::int64_t run_start_ = 0;
  std::int64_t dark_runs_ = 0;
  std::int64_t dark_pixels_ = 0;
  std::unordered_set<std::uint64_t> values_;
  std::unordered_set<std::uint64_t> slope_values_;
};

}  // namespace

bool holds_labels(const View& input) {
  if (is_float(input.dtype) || size_of(input.dtype) > 2 || input.rank() < 2) return false;
  if (input.data == nullptr || input.strides.size() != input.shape.size()) return false;
  // A short last axis holds a pixel's channels. Any other layout is a stack of grey planes.
  const bool has_channels = input.rank() > 2 && input.shape.back() <= 4;
  const std::size_t width_axis = input.rank() - (has_channels ? 2 : 1);
  const Lengths shape = input.shape;
  const Lengths strides = input.strides;
  const std::int64_t width = shape[width_axis];
  const std::int64_t height = shape[width_axis - 1];
  const std::int64_t rows = element_count(shape.first(width_axis));
  if (rows * width < least_pixels || input.shape.back() == 0) return false;

  const Shape row_shape(shape.begin() + static_cast<std::ptrdiff_t>(width_axis), shape.end());
  const bool is_dense = input.is_dense(static_cast<int>(width_axis));
  const std::int64_t row_bytes = element_count(row_shape) * size_of(input.dtype);
  std::vector<std::byte> copies(is_dense ? 0 : 3 * row_bytes);
  const auto row_at = [&](std::int64_t row, int slot) -> const std::byte* {
    const std::byte* const place = static_cast<const std::byte*>(input.data) +
                                   strided_offset(row, shape.first(width_axis), strides);
    if (is_dense) return place;
    copy_strided(place, strides.subspan(width_axis), &copies[slot * row_bytes],
                 dense_strides(row_shape, input.dtype), row_shape, size_of(input.dtype));
    return &copies[slot * row_bytes];
  };

  Survey survey(input.dtype, width, has_channels ? input.shape.back() : 1);
  // Steps of the golden ratio spread the rows seen so far evenly, and in step with no grid.
  auto step = static_cast<std::int64_t>(static_cast<double>(rows) / std::numbers::phi);
  while (std::gcd(step, rows) != 1) ++step;
  for (std::int64_t k = 0, row = rows / 2; k < rows && !survey.has_seen_enough();
       ++k, row = (row + step) % rows) {
    const std::int64_t y = row % height;
    survey.add_row(row_at(y == 0 ? row : row - 1, 0), row_at(row, 1),
                   row_at(y + 1 == height ? row : row + 1, 2));
  }
  return survey.shows_labels();
}

}  // namespace halfpixel
