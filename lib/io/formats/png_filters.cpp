#include "io/formats/png_filters.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace halfpixel::io {
namespace {

/// `Number` is short for loops that are vectorised, and int for those that cannot be.
template <PngFilter filter, class Number>
Number predicted(Number left, Number above, Number corner) {
  if constexpr (filter == PngFilter::sub) return left;
  if constexpr (filter == PngFilter::up) return above;
  if constexpr (filter == PngFilter::average) return static_cast<Number>((left + above) >> 1);
  // Paeth's neighbour nearest to left + above - corner. Branches here would be mispredicted, and
  // compilers make them of conditions, so masks choose.
  const auto unless_negative = [](Number test, Number value, Number other) {
    return static_cast<Number>(value ^ ((value ^ other) & (test >> 15)));
  };
  const Number low = std::min(left, above);
  const auto high = static_cast<Number>(left + above - low);
  const auto pivot = static_cast<Number>((3 * corner) - above - left);
  return unless_negative(low - pivot, high, unless_negative(pivot - high, low, corner));
}

template <PngFilter filter>
void subtract_predicted(const PngRow& row, std::uint8_t* __restrict to) {
  const std::uint8_t* const bytes = row.bytes.data();
  const std::uint8_t* const above = row.above;
  const std::int64_t step = row.pixel_bytes;
  const std::int64_t size = std::ssize(row.bytes);
  for (std::int64_t k = 0; k < step; ++k) to[k] = bytes[k] - predicted<filter, int>(0, above[k], 0);
  for (std::int64_t k = step; k < size; ++k)
    to[k] = bytes[k] - predicted<filter, std::int16_t>(bytes[k - step], above[k], above[k - step]);
}

/// Each pixel waits for the one before it, which is therefore kept in registers.
template <PngFilter filter, int step>
void add_predicted(const PngRow& row, std::uint8_t* to) {
  const std::uint8_t* const bytes = row.bytes.data();
  const std::uint8_t* const above = row.above;
  const std::int64_t size = std::ssize(row.bytes);
  std::array<int, step> left{};
  std::array<int, step> corner{};
  for (std::int64_t first = 0; first < size; first += step) {
    for (int k = 0; k < step; ++k) {
      const int up = above[first + k];
      left[k] = (bytes[first + k] + predicted<filter>(left[k], up, corner[k])) & 0xff;
      corner[k] = up;
      to[first + k] = left[k];
    }
  }
}

template <PngFilter filter>
void add_predicted(const PngRow& row, std::uint8_t* to) {
  switch (row.pixel_bytes) {
    case 1: return add_predicted<filter, 1>(row, to);
    case 2: return add_predicted<filter, 2>(row, to);
    case 3: return add_predicted<filter, 3>(row, to);
    case 4: return add_predicted<filter, 4>(row, to);
    case 6: return add_predicted<filter, 6>(row, to);
    default: return add_predicted<filter, 8>(row, to);
  }
}

}  // namespace

void apply_filter(PngFilter filter, const PngRow& row, std::uint8_t* to) {
  using enum PngFilter;
  switch (filter) {
    case none: std::memcpy(to, row.bytes.data(), row.bytes.size()); return;
    case sub: return subtract_predicted<sub>(row, to);
    case up: return subtract_predicted<up>(row, to);
    case average: return subtract_predicted<average>(row, to);
    case paeth: return subtract_predicted<paeth>(row, to);
  }
}

void undo_filter(PngFilter filter, const PngRow& row, std::uint8_t* to) {
  using enum PngFilter;
  switch (filter) {
    case none: std::memmove(to, row.bytes.data(), row.bytes.size()); return;
    case sub: return add_predicted<sub>(row, to);
    case up: return add_predicted<up, 1>(row, to);
    case average: return add_predicted<average>(row, to);
    case paeth: return add_predicted<paeth>(row, to);
  }
}

PngFilter best_filter(const PngRow& row, std::uint8_t* scratch) {
  using enum PngFilter;
  const auto cost = [&](PngFilter filter) {
    apply_filter(filter, row, scratch);
    std::int64_t sum = 0;
    for (const std::uint8_t byte : std::span(scratch, row.bytes.size()))
      sum += std::min<std::uint8_t>(byte, -byte);
    return sum;
  };
  // Paeth wins a tie, since it also suits the rows that follow a flat one.
  constexpr std::array filters{paeth, sub, up, average};
  std::array<std::int64_t, filters.size()> costs{};
  std::ranges::transform(filters, costs.begin(), cost);
  return filters[std::ranges::min_element(costs) - costs.begin()];
}

}  // namespace halfpixel::io
