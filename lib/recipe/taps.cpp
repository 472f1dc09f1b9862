#include "recipe/taps.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/limits.hpp"

namespace halfpixel {

void Taps::grow() {
  // In a data set every picture needs new tables, so the usual ones take one or two steps.
  constexpr std::size_t first_room = 1024;
  check_tap_count(static_cast<double>(taps_.size() + 1));
  taps_.reserve(std::max(first_room, taps_.size() * 2));
  starts_.reserve(first_room / 2);
}

void Taps::keep_outputs(std::int64_t first, std::int64_t count) {
  const std::int32_t dropped = starts_[first];
  taps_.resize(starts_[first + count]);
  taps_.erase(taps_.begin(), taps_.begin() + dropped);
  most_taps_ = 0;
  for (std::int64_t output = 0; output <= count; ++output) {
    starts_[output] = starts_[first + output] - dropped;
    if (output > 0) most_taps_ = std::max(most_taps_, std::ssize((*this)[output - 1]));
  }
  starts_.resize(count + 1);
}

void Taps::drop_zeros() {
  const auto is_zero = [](const Tap& tap) { return tap.weight == 0; };
  if (std::ranges::none_of(taps_, is_zero)) return;
  Tap* const first = taps_.data();
  Tap* kept = first;
  const Tap* next = first;
  most_taps_ = 0;
  for (std::int32_t& end : std::span(starts_).subspan(1)) {
    const Tap* const start = kept;
    for (const Tap* const last = first + end; next != last; ++next) {
      if (!is_zero(*next)) *kept++ = *next;
    }
    most_taps_ = std::max<std::int64_t>(most_taps_, kept - start);
    end = static_cast<std::int32_t>(kept - first);
  }
  taps_.resize(kept - first);
}

Taps quantized(Taps taps, int bits, Rounding rounding) {
  const double one = std::ldexp(1.0, bits);
  const auto round_each = [&](auto round) {
    for (Tap& tap : taps.all()) tap.weight = round(tap.weight * one);
  };
  switch (rounding) {
    case Rounding::half_even: round_each([](double value) { return std::rint(value); }); break;
    case Rounding::half_away: round_each([](double value) { return std::round(value); }); break;
    default: round_each([&](double value) { return round_to_integer(value, rounding); });
  }
  return taps;
}

Taps reversed(Taps taps) {
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    std::ranges::reverse(taps[output]);
  }
  return taps;
}

Taps reordered(const Taps& taps, std::span<const int> order) {
  Taps result;
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    for (const int k : order) result.add(taps[output][k].index, taps[output][k].weight);
    result.close_output();
  }
  return result;
}

bool indices_rise(const Taps& taps) {
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    if (std::ranges::adjacent_find(taps[output], std::greater_equal(), &Tap::index) !=
        taps[output].end()) {
      return false;
    }
  }
  return true;
}

Taps merged(Taps taps) {
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    const std::span<Tap> row = taps[output];
    if (std::ranges::adjacent_find(row, std::greater_equal(), &Tap::index) == row.end()) continue;
    if (!std::ranges::is_sorted(row, {}, &Tap::index))
      std::ranges::stable_sort(row, {}, &Tap::index);
    for (std::size_t k = 1; k < row.size(); ++k) {
      if (row[k].index == row[k - 1].index) row[k].weight += std::exchange(row[k - 1].weight, 0);
    }
  }
  taps.drop_zeros();
  return taps;
}

}  // namespace halfpixel
