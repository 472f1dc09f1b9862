#include "kernels/tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/strided.hpp"

namespace halfpixel {

std::optional<PackedWeights> PackedWeights::plan(const Taps& taps, const Arithmetic& arithmetic,
                                                 int taps_per_word) {
  if (arithmetic.precision != Precision::int32 || arithmetic.sum != Sum::plain) return std::nullopt;
  double largest = 0;
  for (const Tap& tap : taps.all()) largest = std::max(largest, std::abs(tap.weight));
  PackedWeights weights;
  if (taps_per_word == 4) {
    if (largest > 0x7f7f7f) return std::nullopt;
    weights.digit_bits_ = 8;
    weights.packing_ = {4, largest > 0x7f7f ? 3 : 2};
  } else {
    while (std::ldexp(largest, -weights.digit_bits_) > 0x7fff) ++weights.digit_bits_;
    if (weights.digit_bits_ > 15) return std::nullopt;
    weights.packing_ = {2, weights.digit_bits_ > 0 ? 2 : 1};
  }
  weights.words_.reserve(taps.all().size() + (4 * taps.outputs()));
  return weights;
}

template <class PlaceOf>
void PackedWeights::add(std::span<const Tap> taps, std::int64_t words, PlaceOf place_of) {
  const std::size_t start = words_.size();
  words_.resize(start + (words * packing_.digits));
  auto* const bytes = reinterpret_cast<std::byte*>(words_.data() + start);
  const auto write = [&]<class Part, int digits>(int bits) {
    constexpr std::size_t parts = 4 / sizeof(Part);
    for (const Tap& tap : taps) {
      const std::size_t place = place_of(tap);
      std::byte* const first =
          bytes + (place / parts * 4 * digits) + (place % parts * sizeof(Part));
      auto rest = static_cast<std::int32_t>(tap.weight);
#pragma GCC unroll 3
      for (int digit = digits - 1; digit >= 0; --digit) {
        const std::int32_t higher = digit == 0 ? 0 : (rest + (1 << (bits - 1))) >> bits;
        const auto part = static_cast<Part>(rest - (higher << bits));
        std::memcpy(first + (4 * digit), &part, sizeof(part));
        rest = higher;
      }
    }
  };
  if (packing_ == Packing{4, 3}) return write.template operator()<std::int8_t, 3>(8);
  if (packing_ == Packing{4, 2}) return write.template operator()<std::int8_t, 2>(8);
  if (packing_ == Packing{2, 2}) return write.template operator()<std::int16_t, 2>(digit_bits_);
  write.template operator()<std::int16_t, 1>(0);
}

void PackedWeights::add_footprint(std::span<const Tap> taps, std::int64_t first,
                                  std::int64_t words) {
  add(taps, words, [first](const Tap& tap) { return tap.index - first; });
}

void PackedWeights::add_in_order(std::span<const Tap> taps) {
  const std::int64_t count = std::ssize(taps);
  add(taps, packing_.taps == 4 ? (count + 3) / 4 : (count + 1) / 2,
      [first = taps.data()](const Tap& tap) { return &tap - first; });
}

const Taps& in_rising_order(const Taps& taps, Taps& spare) {
  if (indices_rise(taps)) return taps;
  const Taps distinct = merged(taps);
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    for (const Tap& tap : distinct[output]) spare.add(tap.index, tap.weight);
    if (distinct[output].empty()) spare.add(taps[output][0].index, 0);
    spare.close_output();
  }
  return spare;
}

std::vector<std::byte> fill_row(const Gather& gather, const Rows& output) {
  const DType dtype = output.type.dtype;
  const std::int64_t samples = output.samples();
  const std::int64_t channel_stride =
      gather.fill.size() == 1 ? samples : split_at(output.type.shape, gather.channel_axis).inner;
  std::vector<std::byte> row((samples * size_of(dtype)) + read_slack);
  for (std::int64_t at = 0; at < samples; ++at) {
    store_element(row.data(), {dtype}, at, gather.fill[at / channel_stride % gather.fill.size()]);
  }
  return row;
}

FixedRounding::FixedRounding(const Arithmetic& arithmetic)
    : dtype(arithmetic.store.dtype), shift(arithmetic.shift) {
  if (shift == 0) return;
  const std::int32_t half = 1 << (shift - 1);
  switch (arithmetic.store.rounding) {
    case Rounding::half_even:
      bias = half - 1;
      to_even = true;
      break;
    case Rounding::half_away:
      bias = half;
      negative_correction = -1;
      break;
    case Rounding::half_up: bias = half; break;
    case Rounding::toward_zero: negative_correction = (2 * half) - 1; break;
    case Rounding::floor: break;
  }
  // An unsigned result saturates to zero either way.
  if (range_of(dtype).lowest == 0) negative_correction = 0;
}

template <class Real>
FloatTable<Real>::FloatTable(const Taps& taps, Sum sum)
    : form(sum == Sum::fused_from_second ? Sum::fused : sum) {
  const std::span<const Tap> all = taps.all();
  starts.resize(taps.outputs() + 1);
  indices.resize(all.size());
  weights.resize(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    indices[k] = all[k].index;
    weights[k] = static_cast<Real>(all[k].weight);
  }
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    const std::int32_t first = starts[output];
    if (sum == Sum::fused_from_second && taps[output].size() > 1) {
      std::swap(indices[first], indices[first + 1]);
      std::swap(weights[first], weights[first + 1]);
    }
    starts[output + 1] = first + static_cast<std::int32_t>(taps[output].size());
  }
}

template struct FloatTable<float>;
template struct FloatTable<double>;

bool has_float_kernel(const Arithmetic& arithmetic) {
  constexpr std::array forms{Sum::plain,           Sum::fused, Sum::fused_from_second,
                             Sum::fused_remainder, Sum::lerp,  Sum::fused_lerp,
                             Sum::anchored,        Sum::pairs, Sum::fused_pairs};
  const bool has_form = arithmetic.sum == Sum::mirrored_pairs
                            ? arithmetic.precision == Precision::float64
                            : std::ranges::count(forms, arithmetic.sum) > 0;
  if (!is_float(arithmetic.precision) || !has_form) return false;
  const DType dtype = arithmetic.store.dtype;
  // By way of float32, a float64 sum would be rounded twice.
  if (dtype == DType::float16) return arithmetic.precision == Precision::float32;
  if (dtype == DType::float64) return arithmetic.precision == Precision::float64;
  return dtype == DType::float32 || (size_of(dtype) <= 2 && dtype != DType::boolean);
}

std::vector<Strip> cut_into_strips(const Taps& taps, std::int64_t budget) {
  constexpr std::int64_t step = 16;
  std::vector<Strip> strips;
  for (std::int64_t first = 0; first < taps.outputs(); first += step) {
    Strip piece{{first, std::min(first + step, taps.outputs())},
                {std::numeric_limits<std::int64_t>::max(), 0}};
    for (std::int64_t output = first; output < piece.outputs.end; ++output) {
      for (const Tap& tap : taps[output]) {
        piece.sources = {std::min<std::int64_t>(piece.sources.begin, tap.index),
                         std::max<std::int64_t>(piece.sources.end, tap.index + 1)};
      }
    }
    if (!strips.empty()) {
      const Strip& last = strips.back();
      const Strip joined{{last.outputs.begin, piece.outputs.end},
                         {std::min(last.sources.begin, piece.sources.begin),
                          std::max(last.sources.end, piece.sources.end)}};
      if (joined.outputs.size() + joined.sources.size() <= budget) {
        strips.back() = joined;
        continue;
      }
    }
    strips.push_back(piece);
  }
  return strips;
}

}  // namespace halfpixel
