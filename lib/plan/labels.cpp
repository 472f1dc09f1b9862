// Tells a mask from a picture by its content. docs/resize.md states the rule.
#include "plan/labels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <unordered_map>

#include "core/element.hpp"
#include "core/strided.hpp"
#include "halfpixel/plan.hpp"

namespace halfpixel {
namespace {

/// A smaller array shows too little of what it is.
constexpr std::int64_t least_pixels = 100;
constexpr std::int64_t few_labels = 32;
constexpr std::int64_t many_labels = 256;
constexpr std::int64_t most_labels = 4096;

/// Counts what neighbouring pixels have in common, a row at a time.
class Survey {
 public:
  Survey(DType dtype, std::int64_t width, std::int64_t channels)
      : dtype_(dtype), width_(width), channels_(channels), size_(channels * size_of(dtype)) {}

  /// The first and the last row are their own neighbours.
  void add_row(const std::byte* above, const std::byte* row, const std::byte* below) {
    const auto is_flat = [&](std::int64_t first, std::int64_t count) {
      const std::byte* const start = row + (first * size_);
      const std::int64_t with_next = std::min(count, width_ - first - 1);
      return std::memcmp(start, start + size_, with_next * size_) == 0 &&
             std::memcmp(start, below + (first * size_), count * size_) == 0;
    };
    const std::int64_t chunk = is_flat(0, width_) ? width_ : 32;
    const std::int64_t strokes = strokes_;
    run_start_ = 0;
    for (std::int64_t first = 0; first < width_ && !is_noisy(); first += chunk) {
      const std::int64_t count = std::min(chunk, width_ - first);
      pixels_ += count;
      if (is_flat(first, count)) {
        uses_of(row + (first * size_)).solid += count;
        continue;
      }
      for (std::int64_t x = first; x < first + count; ++x)
        add_pixel(x, above + (x * size_), row + (x * size_), below + (x * size_));
    }
    ++rows_;
    if (strokes_ > strokes) ++inked_rows_;
  }

  [[nodiscard]] bool has_seen_enough() const {
    return is_noisy() || (rows_ >= SurveyOrder::enough_rows && edges_ >= SurveyOrder::enough_edges);
  }

  [[nodiscard]] bool shows_labels() const {
    return edges_ > 0 && !is_noisy() && has_flat_regions() && has_hard_edges() && !shows_print();
  }

 private:
  /// How many pixels of one value lie in a patch of it, and how many between two other values.
  struct Uses {
    std::int64_t solid = 0;
    std::int64_t between = 0;
  };

  [[nodiscard]] std::int64_t values() const { return std::ssize(uses_); }

  [[nodiscard]] std::uint64_t key(const std::byte* pixel) const {
    std::uint64_t bits = 0;
    for (std::int64_t k = 0; k < size_; ++k)
      bits = (bits << 8U) | static_cast<std::uint8_t>(pixel[k]);
    return bits;
  }

  Uses& uses_of(const std::byte* pixel) {
    if (last_ == nullptr || last_->first != key(pixel))
      last_ = &*uses_.try_emplace(key(pixel)).first;
    return last_->second;
  }

  [[nodiscard]] double rise(const std::byte* from, const std::byte* to,
                            std::int64_t channel) const {
    return load_element(to, dtype_, channel) - load_element(from, dtype_, channel);
  }

  [[nodiscard]] bool is_between(const std::byte* before, const std::byte* here,
                                const std::byte* after) const {
    if (key(here) == key(before) || key(here) == key(after)) return false;
    for (std::int64_t k = 0; k < channels_; ++k) {
      if (rise(before, here, k) * rise(here, after, k) < 0) return false;
    }
    return true;
  }

  /// Returns whether the two differ.
  bool add_pair(const std::byte* first, const std::byte* second) {
    if (key(first) == key(second)) return false;
    ++edges_;
    for (std::int64_t k = 0; k < channels_; ++k) contrast_ += std::abs(rise(first, second, k));
    return true;
  }

  void add_pixel(std::int64_t x, const std::byte* above, const std::byte* here,
                 const std::byte* below) {
    const std::byte* const left = x == 0 ? here : here - size_;
    const std::byte* const right = x + 1 == width_ ? here : here + size_;
    const bool ends_column = add_pair(here, below);
    const bool ends_run = add_pair(here, right);
    const bool is_lone = ends_run && key(here) != key(left);
    if (is_lone) ++lone_;
    // A photograph is known by its lone pixels, before a table of its colours is worth keeping.
    if (pixels_ <= 64 && is_lone && lone_ > 4) return;

    Uses& uses = uses_of(here);
    if (!is_lone && (!ends_column || key(here) == key(above))) ++uses.solid;
    if (is_between(left, here, right) || is_between(above, here, below)) ++uses.between;
    if (!ends_run) return;
    if (rise(here, right, 0) == range_of(dtype_).highest) {
      ++strokes_;
      ink_ += x + 1 - run_start_;
    }
    run_start_ = x + 1;
  }

  [[nodiscard]] bool is_noisy() const {
    return (lone_ >= 48 && 2 * lone_ > pixels_) || (lone_ >= 256 && 4 * lone_ > pixels_) ||
           values() > most_labels;
  }

  /// The more values there are, the larger their regions have to be.
  [[nodiscard]] bool has_flat_regions() const {
    const double edge_share = static_cast<double>(edges_) / static_cast<double>(2 * pixels_);
    const double most = values() <= few_labels ? 0.52 : (values() <= many_labels ? 0.35 : 0.15);
    return edge_share <= most && 8 * lone_ <= pixels_;
  }

  [[nodiscard]] bool has_hard_edges() const {
    // Steps of a level or two are a gradient's or noise, unless they part a few clean layers.
    const bool is_gentle = contrast_ < 2.5 * static_cast<double>(edges_ * channels_);
    if (is_gentle && values() > 4 && (values() > few_labels || 50 * lone_ > pixels_)) return false;
    // Antialiasing leaves values that mostly lie between others. So do a few thin labels.
    const std::int64_t blends = std::ranges::count_if(
        uses_, [](const auto& entry) { return entry.second.between > entry.second.solid; });
    return blends <= std::max(std::clamp<std::int64_t>(values() / 2, 2, 5), values() / 10);
  }

  /// Lines of text: black on white, with many thin strokes in each row. A mask's ground is black.
  [[nodiscard]] bool shows_print() const {
    const std::int64_t widest_stroke = std::max<std::int64_t>(8, width_ / 200);
    return values() == 2 && strokes_ >= 200 && strokes_ >= 14 * inked_rows_ && 3 * ink_ < pixels_ &&
           ink_ < widest_stroke * strokes_;
  }

  DType dtype_;
  std::int64_t width_;
  std::int64_t channels_;
  /// Of a pixel, in bytes.
  std::int64_t size_;

  std::int64_t rows_ = 0;
  std::int64_t pixels_ = 0;
  /// Pairs of neighbours that differ, across or down, and the sum of their differences.
  std::int64_t edges_ = 0;
  double contrast_ = 0;
  /// Pixels that differ from those to the left and to the right.
  std::int64_t lone_ = 0;
  /// Runs of black that end in white, their pixels, and the rows that have any.
  std::int64_t strokes_ = 0;
  std::int64_t ink_ = 0;
  std::int64_t inked_rows_ = 0;
  std::int64_t run_start_ = 0;
  std::unordered_map<std::uint64_t, Uses> uses_;
  std::pair<const std::uint64_t, Uses>* last_ = nullptr;
};

/// The same for a volume, where only what is not background tells labels from intensities.
class VolumeSurvey {
 public:
  VolumeSurvey(DType dtype, std::int64_t width) : dtype_(dtype), width_(width) {}

  void add_row(const std::byte* above, const std::byte* row, const std::byte* below) {
    const std::int64_t size = size_of(dtype_);
    const bool is_flat = std::memcmp(row, row + size, (width_ - 1) * size) == 0;
    if (!is_flat) ++rows_;
    for (std::int64_t x = 0; x < (is_flat ? 1 : width_) && may_be_labels_; ++x) {
      const auto at = [&](const std::byte* line, std::int64_t column) {
        return load_element(line, dtype_, std::clamp<std::int64_t>(column, 0, width_ - 1));
      };
      const double value = at(row, x);
      // A slope and an intercept leave labels a little off whole numbers.
      may_be_labels_ = value >= -1 && std::abs(value - std::rint(value)) < 0.05;
      if (!may_be_labels_) return;
      const bool is_solid = (value == at(row, x - 1) || value == at(row, x + 1)) &&
                            (value == at(above, x) || value == at(below, x));
      if (last_ == nullptr || last_->first != value) last_ = &*solidity_.try_emplace(value).first;
      last_->second += is_solid ? 1 : -1;
      add_pair(value, at(row, x + 1));
      add_pair(value, at(below, x));
    }
  }

  [[nodiscard]] bool has_seen_enough() const {
    return !may_be_labels_ ||
           (rows_ >= SurveyOrder::enough_rows && edges_ >= SurveyOrder::enough_edges);
  }

  [[nodiscard]] bool shows_labels() const {
    const std::int64_t values = std::ssize(solidity_);
    if (!may_be_labels_ || values <= 16) return may_be_labels_ && values > 1;
    const std::int64_t frail =
        std::ranges::count_if(solidity_, [](const auto& entry) { return entry.second < 0; });
    const bool is_gradient = values > few_labels && 10 * unit_steps_ > 9 * inner_edges_;
    return 2 * frail <= values && 20 * inner_edges_ <= 7 * inner_pairs_ && !is_gradient;
  }

 private:
  void add_pair(double first, double second) {
    if (first != second) ++edges_;
    if (first == 0 || second == 0) return;
    ++inner_pairs_;
    if (first != second) ++inner_edges_;
    if (std::abs(first - second) == 1) ++unit_steps_;
  }

  DType dtype_;
  std::int64_t width_;
  bool may_be_labels_ = true;
  /// Those that are not flat.
  std::int64_t rows_ = 0;
  std::int64_t edges_ = 0;
  /// Pairs of neighbours of which neither is zero; those that differ; and those that differ by one.
  std::int64_t inner_pairs_ = 0;
  std::int64_t inner_edges_ = 0;
  std::int64_t unit_steps_ = 0;
  /// For each value, its voxels that lie in a patch of it, less those that do not.
  std::unordered_map<double, std::int64_t> solidity_;
  std::pair<const double, std::int64_t>* last_ = nullptr;
};

/// Nothing if it needs a row that is not at hand.
std::optional<bool> run_survey(auto survey, Lengths shape, std::size_t width_axis,
                               const SurveyedRow& row_at) {
  const std::int64_t height = shape[width_axis - 1];
  const std::int64_t rows = element_count(shape.first(width_axis));
  const SurveyOrder order(rows);
  for (std::int64_t k = 0, row = order.first(); k < rows && !survey.has_seen_enough();
       ++k, row = order.after(row)) {
    const std::int64_t y = row % height;
    const std::array around{row_at(y == 0 ? row : row - 1, 0), row_at(row, 1),
                            row_at(y + 1 == height ? row : row + 1, 2)};
    if (std::ranges::count(around, nullptr) != 0) return std::nullopt;
    survey.add_row(around[0], around[1], around[2]);
  }
  return survey.shows_labels();
}

SurveyedRow surveyed_rows_of(const View& input, std::size_t width_axis) {
  const Shape row_shape(input.shape.begin() + static_cast<std::ptrdiff_t>(width_axis),
                        input.shape.end());
  const bool is_dense = input.is_dense(static_cast<int>(width_axis));
  const std::int64_t row_bytes = element_count(row_shape) * size_of(input.dtype);
  return [=, &input, copies = std::vector<std::byte>(is_dense ? 0 : 3 * row_bytes)](
             std::int64_t row, int slot) mutable -> const std::byte* {
    const Lengths strides = input.strides;
    const std::byte* const place =
        static_cast<const std::byte*>(input.data) +
        strided_offset(row, Lengths(input.shape).first(width_axis), strides);
    if (is_dense) return place;
    copy_strided(place, strides.subspan(width_axis), &copies[slot * row_bytes],
                 dense_strides(row_shape, input.dtype), row_shape, size_of(input.dtype));
    return &copies[slot * row_bytes];
  };
}

/// A short last axis holds a pixel's channels. Any other layout is a stack of grey planes.
std::size_t width_axis_of(const Shape& shape) {
  return shape.size() - (shape.size() > 2 && shape.back() <= 4 ? 2 : 1);
}

}  // namespace

/// Steps of the golden ratio spread the rows seen so far evenly, and in step with no grid.
SurveyOrder::SurveyOrder(std::int64_t rows)
    : rows_(rows), step_(static_cast<std::int64_t>(static_cast<double>(rows) / std::numbers::phi)) {
  while (std::gcd(step_, rows) != 1) ++step_;
}

bool may_hold_labels(const TensorType& type) {
  const Shape& shape = type.shape;
  return !is_float(type.dtype) && size_of(type.dtype) <= 2 && shape.size() >= 2 &&
         shape.back() != 0 &&
         element_count(std::span(shape).first(width_axis_of(shape) + 1)) >= least_pixels;
}

std::optional<bool> holds_labels(const TensorType& type, const SurveyedRow& row_at) {
  const Lengths shape = type.shape;
  const std::size_t width_axis = width_axis_of(type.shape);
  return run_survey(
      Survey(type.dtype, shape[width_axis], element_count(shape.subspan(width_axis + 1))), shape,
      width_axis, row_at);
}

bool holds_labels(const View& input, std::string_view layout, bool scan) {
  const TensorType type{input.dtype, input.shape};
  if (input.data == nullptr || input.strides.size() != input.shape.size()) return false;
  const bool is_volume = layout.ends_with(scan ? "HW" : "DHW");
  if (scan && is_volume ? element_count(input.shape) < least_pixels : !may_hold_labels(type))
    return false;
  if (!is_volume)
    return holds_labels(type, surveyed_rows_of(input, width_axis_of(input.shape))) == true;
  const std::size_t last = input.shape.size() - 1;
  return run_survey(VolumeSurvey(input.dtype, input.shape[last]), input.shape, last,
                    surveyed_rows_of(input, last)) == true;
}

bool holds_labels(const View& input) { return holds_labels(input, ""); }

}  // namespace halfpixel
