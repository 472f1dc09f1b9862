// Horizontal passes with short 32-bit integer sums, and the tables of their shuffles.
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/shuffled_fixed.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/shuffled_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

using ShuffledLoop = void (*)(const ShuffledSums&, const FixedRounding&, const Batch&);

template <class Result, Shuffling how>
void sum_lines(const ShuffledSums& sums, const FixedRounding& rounding, const Batch& batch) {
  const auto lines = filled_batch<ShuffledSums::lines_at_once>(batch);
  Shifter shifter(rounding);
  sums.sum<how>(inputs_of(lines), shifter.bias(), batch.upcoming,
                [&](std::int64_t first, auto& totals) HALFPIXEL_LAMBDA {
                  shifter.apply(totals);
                  for (int line = 0; line < ShuffledSums::lines_at_once; ++line) {
                    ShuffledSums::store<how.sources>(pack_all<Result>(&totals[line * how.sources]),
                                                     lines[line].output + (first * sizeof(Result)));
                  }
                });
}

/// Null for the rarer cases, which are left to transposing.
template <class Result>
ShuffledLoop loop_for(Shuffling given) {
  constexpr int sources = 4 / sizeof(Result);
  constexpr Packing pairs{2, 1};
  if (given.element_bytes == 1 && given.span == 1) {
    return with_packing(given.packing, []<Packing packing>() -> ShuffledLoop {
      return sum_lines<Result, Shuffling{packing, 1, 1, sources}>;
    });
  }
  if (given.packing != pairs) return nullptr;
  if (given.element_bytes == 1) return sum_lines<Result, Shuffling{pairs, 1, 2, sources}>;
  if constexpr (sources == 1) {
    if (given.span == 1) return sum_lines<Result, Shuffling{pairs, 2, 1, sources}>;
    return sum_lines<Result, Shuffling{pairs, 2, 2, sources}>;
  }
  return nullptr;
}

class ShuffledFixed final : public LineKernel {
 public:
  ShuffledFixed(ShuffledSums sums, ShuffledLoop loop, const Filter& filter, const AxisSplit& split)
      : sums_(std::move(sums)), loop_(loop), rounding_(filter.arithmetic) {
    traits_ = {"shuffled_fixed", split.length * split.inner * sums_.shuffling().element_bytes,
               filter.taps.outputs() * split.inner * size_of(rounding_.dtype),
               ShuffledSums::lines_at_once};
  }

  void run(const Batch& batch) const noexcept override { loop_(sums_, rounding_, batch); }

 private:
  ShuffledSums sums_;
  ShuffledLoop loop_;
  FixedRounding rounding_;
};

}  // namespace

std::optional<ShuffledSums> ShuffledSums::deal(const Taps& taps, PackedWeights weights,
                                               const AxisSplit& split, DType input, int sources) {
  ShuffledSums sums;
  const auto [word_taps, digits] = weights.packing();
  const auto bytes = static_cast<std::int32_t>(size_of(input));
  const auto channels = static_cast<std::int32_t>(split.inner);
  const std::int32_t pixel = channels * bytes;
  const std::int64_t samples = taps.outputs() * channels;
  const std::int64_t run = sources * lanes;
  std::int64_t reach = 0;
  for (std::int64_t x = 0; x < taps.outputs(); ++x)
    reach = std::max<std::int64_t>(reach, taps[x].back().index - taps[x].front().index);
  const std::int64_t words = (reach / word_taps) + 1;
  if (words > most_words || samples < run ||
      std::max(samples, split.length * channels) > longest_shuffled_line) {
    return std::nullopt;
  }

  // For each sample: its first byte in the line, then its weights by word and by digit.
  const std::int64_t fields = 1 + (words * digits);
  std::vector<std::int32_t> columns(fields * samples);
  for (std::int64_t x = 0; x < taps.outputs(); ++x) {
    const std::int32_t first = taps[x][0].index;
    weights.add_footprint(taps[x], first, words);
    const std::int32_t* const packed = &weights.words()[x * (fields - 1)];
    for (std::int32_t channel = 0; channel < channels; ++channel) {
      std::int32_t* const column = &columns[(x * channels) + channel];
      column[0] = (first * pixel) + (channel * bytes);
      for (std::int64_t field = 1; field < fields; ++field)
        column[field * samples] = packed[field - 1];
    }
  }

  const hn::CappedTag<std::int32_t, window_lanes> d;
  const std::uint32_t pattern = word_taps == 4 ? pixel * 0x03020100U
                                : bytes == 2   ? (pixel * 0x01010000U) + 0x01000100U
                                               : (pixel * 0x00010000U) + 0x80008000U;
  const std::int32_t ones = word_taps * bytes == 4 ? 0x01010101 : 0x00010001;
  const std::int64_t vectors = (samples + run - 1) / run * sources;
  auto furthest = hn::Zero(d);
  sums.entries_.resize(vectors * fields);
  sums.offsets_.resize(vectors);
  for (std::int64_t vector = 0; vector < vectors; ++vector) {
    const std::int64_t first = std::min(vector / sources * run, samples - run);
    for (int window = 0; window < windows; ++window) {
      const std::int32_t* const column =
          &columns[first + (((window * sources) + (vector % sources)) * window_lanes)];
      const auto place = [&](std::int64_t field) {
        return &sums.entries_[(vector * fields) + field].words[window * window_lanes];
      };
      const auto offset = hn::MinOfLanes(d, hn::LoadU(d, column));
      const auto inside = hn::Sub(hn::LoadU(d, column), offset);
      sums.offsets_[vector][window] = hn::GetLane(offset);
      furthest = hn::Max(furthest, inside);
      hn::Store(hn::Add(hn::Set(d, static_cast<std::int32_t>(pattern)),
                        hn::Mul(inside, hn::Set(d, ones))),
                d, place(0));
      for (std::int64_t field = 1; field < fields; ++field)
        hn::Store(hn::LoadU(d, column + (field * samples)), d, place(field));
    }
  }
  const std::int64_t read =
      hn::GetLane(hn::MaxOfLanes(d, furthest)) + ((word_taps - 1) * pixel) + bytes;
  if (read > 2 * window_bytes) return std::nullopt;
  sums.shuffling_ = {weights.packing(), bytes, read > window_bytes ? 2 : 1, sources};
  sums.samples_ = samples;
  sums.words_ = words;
  sums.step_ = word_taps * pixel;
  sums.digit_bits_ = weights.digit_bits();
  sums.sign_flips_ = sign_flips(input);
  return sums;
}

LineKernelPtr make_shuffled_fixed(const Filter& filter, const AxisSplit& split, DType input) {
  using enum DType;
  const DType result = filter.arithmetic.store.dtype;
  const bool takes_types = input == uint8 ? result == uint8 || result == int16 || result == int32
                                          : (input == uint16 || input == int16) && result == int32;
  if (!takes_types || filter.arithmetic.precision != Precision::int32 ||
      filter.taps.most_taps() > 4 * ShuffledSums::most_words) {
    return nullptr;
  }
  Taps spare;
  const Taps& taps = in_rising_order(filter.taps, spare);
  // Pairs reach less far, so they may fit a window where quads do not.
  for (const bool quads : {true, false}) {
    if (quads && !prefers_quads(taps, input)) continue;
    auto weights = plan_weights(taps, filter.arithmetic, quads);
    if (!weights) return nullptr;
    auto sums = ShuffledSums::deal(taps, std::move(*weights), split, input, 4 / size_of(result));
    if (!sums) continue;
    const auto find = result == uint8   ? loop_for<std::uint8_t>
                      : result == int16 ? loop_for<std::int16_t>
                                        : loop_for<std::int32_t>;
    if (const ShuffledLoop loop = find(sums->shuffling()))
      return LineKernelPtr(new ShuffledFixed(std::move(*sums), loop, filter, split));
  }
  return nullptr;
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_shuffled_fixed(const Filter& filter, const AxisSplit& split, DType input) {
  return HALFPIXEL_DISPATCH(make_shuffled_fixed, filter, split, input);
}
}  // namespace halfpixel
#endif
