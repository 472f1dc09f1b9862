// Short horizontal filters on bytes, where transposing would cost more than the sums.
// A line is seen as flat samples whose taps lie `channels` apart. Each window of input is shuffled
// into a word of taps for each of its outputs; the next word is the same shuffle further on.
//
//   loaded:  r0 g0 b0 r1 g1 b1 r2 g2 b2 ...  ->  r0 r1 | g0 g1 | b0 b1 | r1 r2   as pairs of int16
//                                            ->  r0 r1 r2 r3 | g0 g1 g2 g3 | ...   as quads
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/shuffled_fixed.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/fixed_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

constexpr std::int64_t most_words = has_quads ? 4 : 3;
/// Lines that share each load of a shuffle and of its weights.
constexpr int lines_at_once = 4;

struct alignas(vector_bytes) Entry {
  std::array<std::uint32_t, lanes> words;
};

struct Tables {
  /// For each vector of outputs: its shuffle, then its weights by word and by digit.
  std::vector<Entry> entries;
  /// Where each window loads from.
  std::vector<std::array<std::int32_t, windows>> offsets;
  std::int64_t words = 1;
};

/// The outputs of one vector of results are dealt to `sources` vectors of sums, a window at a
/// time, which is the order that packing wants. The last such run overlaps its neighbour.
/// Nothing if the taps are too many, or lie too far apart.
std::optional<Tables> deal(const Taps& taps, PackedWeights weights, std::int32_t channels,
                           std::int64_t sources) {
  const auto [word_taps, digits] = weights.packing();
  Tables tables;
  for (std::int64_t x = 0; x < taps.outputs(); ++x) {
    const std::int64_t reach = taps[x].back().index - taps[x].front().index;
    tables.words = std::max(tables.words, (reach / word_taps) + 1);
  }
  if (tables.words > most_words) return std::nullopt;
  struct Sample {
    std::int32_t first_weight;
    std::int32_t source;
  };
  std::vector<Sample> samples;
  samples.reserve(taps.outputs() * channels);
  for (std::int64_t x = 0; x < taps.outputs(); ++x) {
    const std::int32_t first = taps[x][0].index;
    for (std::int32_t channel = 0; channel < channels; ++channel)
      samples.push_back(
          {static_cast<std::int32_t>(weights.words().size()), (first * channels) + channel});
    weights.add_footprint(taps[x], first, tables.words);
  }

  const std::uint32_t pixel = channels;
  const std::uint32_t shuffle = word_taps == 4 ? pixel * 0x03020100U : (pixel << 16U) | 0x80008000U;
  const std::uint32_t each_tap = word_taps == 4 ? 0x01010101U : 0x00010001U;
  const std::int64_t run = sources * lanes;
  const std::int64_t vectors = (std::ssize(samples) + run - 1) / run * sources;
  const std::int64_t weight_entries = tables.words * digits;
  tables.entries.resize(vectors * (1 + weight_entries));
  tables.offsets.resize(vectors);
  for (std::int64_t vector = 0; vector < vectors; ++vector) {
    const std::int64_t first = std::min(vector / sources * run, std::ssize(samples) - run);
    Entry* const entries = &tables.entries[vector * (1 + weight_entries)];
    for (int window = 0; window < windows; ++window) {
      const auto dealt = std::span(samples).subspan(
          first + (((window * sources) + (vector % sources)) * window_lanes), window_lanes);
      const std::int32_t offset = std::ranges::min(dealt, {}, &Sample::source).source;
      tables.offsets[vector][window] = offset;
      std::int64_t lane = window * window_lanes;
      for (const auto [first_weight, source] : dealt) {
        if (source - offset + ((word_taps - 1) * channels) >= window_bytes) return std::nullopt;
        entries[0].words[lane] = shuffle + (each_tap * (source - offset));
        for (std::int64_t k = 0; k < weight_entries; ++k)
          entries[1 + k].words[lane] = weights.words()[first_weight + k];
        ++lane;
      }
    }
  }
  return tables;
}

class ShuffledFixed final : public LineKernel {
 public:
  ShuffledFixed(Tables tables, const PackedWeights& weights, const Filter& filter,
                const AxisSplit& axis)
      : tables_(std::move(tables)),
        rounding_(filter.arithmetic),
        samples_(filter.taps.outputs() * axis.inner),
        channels_(axis.inner),
        digit_bits_(weights.digit_bits()),
        sum_(sum_for(weights.packing())) {
    traits_ = {"shuffled_fixed", axis.length * axis.inner, samples_ * size_of(rounding_.dtype),
               lines_at_once};
  }

  void run(const Batch& batch) const noexcept override {
    (this->*sum_)(filled_batch<lines_at_once>(batch), batch.upcoming);
  }

 private:
  static constexpr int any_count = 0;
  using Lines = std::array<Line, lines_at_once>;
  using Summer = void (ShuffledFixed::*)(const Lines&, Upcoming) const;

  [[nodiscard]] Summer sum_for(Packing given) const {
    return with_packing(given, [&]<Packing packing>() -> Summer {
      const auto by_words = [&]<class Result>(Result) -> Summer {
        if (tables_.words == 1) return &ShuffledFixed::sum<Result, packing, 1>;
        if (tables_.words == 2) return &ShuffledFixed::sum<Result, packing, 2>;
        return &ShuffledFixed::sum<Result, packing, any_count>;
      };
      if (rounding_.dtype == DType::uint8) return by_words(std::uint8_t{});
      if (rounding_.dtype == DType::int16) return by_words(std::int16_t{});
      return &ShuffledFixed::sum<std::int32_t, packing, any_count>;
    });
  }

  template <class Result, Packing packing, int words>
  void sum(const Lines& lines, Upcoming upcoming) const {
    constexpr int sources = 4 / sizeof(Result);
    constexpr std::int64_t run = sources * lanes;
    Shifter shifter(rounding_);
    const Entry* entry = tables_.entries.data();
    WindowShuffle pattern(entry);
    const auto* offsets = tables_.offsets.data();
    const std::int64_t samples = samples_;
    const std::int64_t step = packing.taps * channels_;
    const std::int64_t count = words == any_count ? tables_.words : words;
    const int digit_bits = digit_bits_;
    auto inputs = inputs_of(lines);
    Prefetcher prefetcher(upcoming, samples / run);
    for (std::int64_t next = 0; next < samples; next += run) {
      prefetcher.step();
      std::array<Words, lines_at_once * sources> totals;
#pragma GCC unroll 4
      for (int source = 0; source < sources; ++source, ++offsets) {
        WindowShuffle shuffle(entry++, pattern);
        std::int64_t further = 0;
        const auto taps = [&](int line) HALFPIXEL_LAMBDA {
          return shuffle(load_windows([&](int window) HALFPIXEL_LAMBDA {
            return inputs[line] + (further + (*offsets)[window]);
          }));
        };
        const auto weight = [&](int) HALFPIXEL_LAMBDA { return in_register(load_words(entry++)); };
        PackedSums<lines_at_once, packing> sums(shifter.bias(), weight, taps);
        for (int word = 1; word < count; ++word) {
          further += step;
          sums.add(weight, taps);
        }
        for (int line = 0; line < lines_at_once; ++line)
          totals[(line * sources) + source] = sums.total(line, digit_bits);
      }
      shifter.apply(totals);
      const std::int64_t offset = std::min(next, samples - run) * sizeof(Result);
      for (int line = 0; line < lines_at_once; ++line) {
        const Words packed = pack_all<Result>(&totals[line * sources]);
        constexpr bool in_order = sources == 1 || window_bytes == 16;
        store_words(in_order ? packed : in_source_order<sources>(packed),
                    lines[line].output + offset);
      }
    }
  }

  Tables tables_;
  FixedRounding rounding_;
  std::int64_t samples_;
  std::int64_t channels_;
  int digit_bits_;
  Summer sum_;
};

}  // namespace

LineKernelPtr make_shuffled_fixed(const Filter& filter, const AxisSplit& split, DType input) {
  const DType result = filter.arithmetic.store.dtype;
  const std::int64_t samples = filter.taps.outputs() * split.inner;
  if (input != DType::uint8 || filter.arithmetic.precision != Precision::int32 ||
      (result != DType::uint8 && result != DType::int16 && result != DType::int32) ||
      filter.taps.most_taps() > 4 * most_words || samples * size_of(result) < vector_bytes ||
      std::max(samples, split.length * split.inner) > longest_shuffled_line) {
    return nullptr;
  }
  Taps spare;
  const Taps& taps = in_rising_order(filter.taps, spare);
  // Pairs reach less far, so they may fit a window where quads do not.
  for (const bool quads : {true, false}) {
    if (quads && !prefers_quads(taps, input)) continue;
    const auto weights = plan_weights(taps, filter.arithmetic, quads);
    if (!weights) return nullptr;
    if (auto tables =
            deal(taps, *weights, static_cast<std::int32_t>(split.inner), 4 / size_of(result)))
      return LineKernelPtr(new ShuffledFixed(std::move(*tables), *weights, filter, split));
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
