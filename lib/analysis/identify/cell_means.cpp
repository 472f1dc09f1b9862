#include "analysis/identify/cell_means.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/element.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr std::int64_t most_entries = 768;

/// Adds one channel of a row.
void add_row(const View& picture, std::int64_t row, std::int64_t channel, double weight,
             std::span<double> values) {
  const auto* from = static_cast<const std::byte*>(picture.data) + (row * picture.strides[0]) +
                     (channel * picture.strides[2]);
  const std::int64_t stride = picture.strides[1];
  const auto add_as = [&](DType dtype) {
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] += weight * load_element(from + (static_cast<std::int64_t>(k) * stride), dtype, 0);
  };
  if (picture.dtype == DType::uint8) return add_as(DType::uint8);
  add_as(picture.dtype);
}

}  // namespace

void load_brightness(const View& picture, std::int64_t row, bool as_gray,
                     std::span<double> values) {
  const bool has_color = picture.shape[2] >= 3;
  std::ranges::fill(values, 0);
  add_row(picture, row, has_color ? 1 : 0, has_color && as_gray ? 0.587 : 1, values);
  if (has_color && as_gray) {
    add_row(picture, row, 0, 0.299, values);
    add_row(picture, row, 2, 0.114, values);
  }
}

CellMeans::Axis::Axis(std::int64_t pixels)
    : length(static_cast<double>(pixels)),
      stride((pixels + most_entries - 1) / most_entries),
      cells((pixels + stride - 1) / stride) {}

std::pair<std::int64_t, double> CellMeans::Axis::entry_at(double position) const {
  position = std::clamp(position, 0.0, length);
  const std::int64_t entry = std::min(static_cast<std::int64_t>(position) / stride, cells - 1);
  const auto start = static_cast<double>(entry * stride);
  return {entry, (position - start) / std::min(static_cast<double>(stride), length - start)};
}

CellMeans::CellMeans(const View& picture, bool as_gray)
    : x_(picture.shape[1]), y_(picture.shape[0]), sums_((x_.cells + 1) * (y_.cells + 1)) {
  std::vector<double> values(picture.shape[1]);
  std::vector<double> columns(x_.cells);
  std::vector<double> missing(x_.cells);
  // Sums are taken about the first value, so that an offset costs no digits.
  double origin = NAN;
  for (std::int64_t row = 0; row < picture.shape[0]; ++row) {
    load_brightness(picture, row, as_gray, values);
    for (std::int64_t cell = 0, at = 0; cell < x_.cells; ++cell) {
      for (const auto end = std::min(at + x_.stride, picture.shape[1]); at < end; ++at) {
        if (!std::isfinite(values[at])) {
          ++missing[cell];
          gaps_.resize(sums_.size());
          continue;
        }
        if (std::isnan(origin)) origin = values[at];
        columns[cell] += values[at] - origin;
      }
    }
    if ((row + 1) % y_.stride != 0 && row + 1 != picture.shape[0]) continue;
    const std::int64_t line = ((row / y_.stride) + 1) * (x_.cells + 1);
    std::partial_sum(columns.begin(), columns.end(), &sums_[line + 1]);
    if (!gaps_.empty()) std::partial_sum(missing.begin(), missing.end(), &gaps_[line + 1]);
  }
}

std::vector<double> CellMeans::totals(const std::vector<double>& table,
                                      std::span<const double> columns,
                                      std::span<const double> rows) const {
  std::vector<std::pair<std::int64_t, double>> places;
  places.reserve(columns.size());
  for (const double column : columns) places.push_back(x_.entry_at(column));

  std::vector<double> cells;
  cells.reserve(columns.size() * rows.size());
  std::vector<double> above(columns.size());
  std::vector<double> here(columns.size());
  for (std::size_t row = 0; row < rows.size(); ++row, std::swap(above, here)) {
    const auto [entry, share] = y_.entry_at(rows[row]);
    const double* upper = &table[entry * (x_.cells + 1)];
    const double* lower = upper + x_.cells + 1;
    for (std::size_t k = 0; k < places.size(); ++k) {
      const auto [at, part] = places[k];
      const double first = upper[at] + (part * (upper[at + 1] - upper[at]));
      const double second = lower[at] + (part * (lower[at + 1] - lower[at]));
      here[k] = first + (share * (second - first));
    }
    for (std::size_t k = 1; row > 0 && k < places.size(); ++k)
      cells.push_back(here[k] - here[k - 1] - above[k] + above[k - 1]);
  }
  return cells;
}

std::vector<double> CellMeans::between(std::span<const double> columns,
                                       std::span<const double> rows) const {
  const auto reciprocals = [](std::span<const double> edges, double length) {
    std::vector<double> all;
    for (std::size_t k = 1; k < edges.size(); ++k) {
      const double inside = std::min(edges[k], length) - std::max(edges[k - 1], 0.0);
      all.push_back(inside > 0.7 * (edges[k] - edges[k - 1]) && inside > 0 ? 1 / inside : NAN);
    }
    return all;
  };
  const std::vector<double> across = reciprocals(columns, x_.length);
  const std::vector<double> down = reciprocals(rows, y_.length);
  std::vector<double> means = totals(sums_, columns, rows);
  for (std::size_t y = 0, at = 0; y < down.size(); ++y) {
    for (const double reciprocal : across) means[at++] *= reciprocal * down[y];
  }
  if (gaps_.empty()) return means;
  const std::vector<double> gaps = totals(gaps_, columns, rows);
  for (std::size_t at = 0; at < means.size(); ++at) {
    if (gaps[at] > 1e-3) means[at] = NAN;
  }
  return means;
}

}  // namespace halfpixel::diagnosis
