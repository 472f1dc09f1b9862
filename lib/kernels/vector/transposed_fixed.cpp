// Horizontal passes with 32-bit integer sums, on transposed lines. Each word holds one channel
// of two or four neighbouring pixels, so one instruction multiplies and adds as many taps.
#include <bit>
#include <limits>

#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/transposed_fixed.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/fixed_sums.hpp"
#include "kernels/vector/transpose.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// How 16 bytes of a line become words of `taps` samples.
struct Grouping {
  Grouping(std::int64_t channels, std::int64_t element_bytes, std::int64_t taps)
      : words(16 / taps / element_bytes / channels * channels),
        bytes(words * taps * element_bytes) {
    from.fill(0x80);
    for (std::int64_t word = 0; word < words; ++word) {
      // Quads:  r0 g0 b0 r1 g1 b1 r2 g2 b2 r3 g3 b3  ->  r0 r1 r2 r3 | g0 g1 g2 g3 | b0 b1 b2 b3
      // Two pairs of bytes share a word, so that a mask and a shift widen them:
      //                                              ->  r0 g0 r1 g1 | b0 r2 b1 r3 | g2 b2 g3 b3
      const std::int64_t to = taps * element_bytes == 4 ? word * 4 : (word / 2 * 4) + (word % 2);
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        const std::int64_t sample =
            (((word / channels * taps) + tap) * channels) + (word % channels);
        for (std::int64_t byte = 0; byte < element_bytes; ++byte)
          from[to + (tap * 4 / taps) + byte] = (sample * element_bytes) + byte;
      }
    }
  }

  std::int64_t words;
  std::int64_t bytes;
  std::array<std::uint8_t, 16> from{};
};

/// Fills one vector for each word in `bytes` of the lines, and up to eight more.
/// `Widened` is the type of samples that become int16, or void.
template <class Widened, int words>
HWY_NOINLINE void transpose_in(const LaneLines& lines, Span bytes, const Grouping& grouping,
                               std::byte* to) {
  const auto inputs = lines.inputs;
  const Words from = every_block(grouping.from);
  const std::int64_t read = grouping.bytes;
  const std::int64_t written = grouping.words * vector_bytes;
  for (std::int64_t offset = bytes.begin; offset < bytes.end; offset += read, to += written) {
    FourWords grouped = load_transposed(
        inputs, offset, [&](Words line) HALFPIXEL_LAMBDA { return shuffle_bytes(line, from); });
    for (int k = 0; k < words; ++k) {
      if constexpr (std::is_void_v<Widened>) {
        store_words(grouped[k], to + (k * vector_bytes));
      } else if constexpr (sizeof(Widened) == 2) {
        const Words flips = hn::Set(di32, sign_flips(DType::uint16));
        store_words(hn::Xor(grouped[k], flips), to + (k * vector_bytes));
      } else {
        const hn::ScalableTag<
            std::conditional_t<std::is_signed_v<Widened>, std::int16_t, std::uint16_t>>
            d;
        const auto both = hn::BitCast(d, grouped[k]);
        const auto first = std::is_signed_v<Widened> ? hn::ShiftRight<8>(hn::ShiftLeft<8>(both))
                                                     : hn::And(both, hn::Set(d, 0xff));
        store_words(as_words(first), to + (2 * k * vector_bytes));
        store_words(as_words(hn::ShiftRight<8>(both)), to + (((2 * k) + 1) * vector_bytes));
      }
    }
  }
}

template <class Element>
HWY_NOINLINE void transpose_out(const std::byte* sums, Span samples, const FixedRounding& rounding,
                                const LaneLines& lines) {
  Shifter shifter(rounding);
  store_transposed<Element>(lines.outputs, samples, [&](std::int64_t first) HALFPIXEL_LAMBDA {
    FourWords words;
    for (int k = 0; k < 4; ++k) words[k] = load_words(sums + ((first + k) * vector_bytes));
    shifter.apply(words);
    return words;
  });
}

class TransposedFixed final : public LineKernel {
 public:
  TransposedFixed(const Taps& taps, PackedWeights weights, const Arithmetic& arithmetic,
                  const AxisSplit& split, DType input)
      : weights_(std::move(weights)),
        word_taps_(weights_.packing().taps),
        rounding_(arithmetic),
        grouping_(split.inner, size_of(input), word_taps_),
        // Sources take less room than sums, but the budget counts them alike.
        strips_(cut_into_strips(taps, word_taps_ * strip_bytes / vector_bytes / split.inner)),
        channels_(split.inner),
        pixel_bytes_(split.inner * size_of(input)),
        flips_signs_(sign_flips(input) != 0),
        transpose_in_(reader_of(input)) {
    std::int64_t most_outputs = 0;
    std::int32_t most_words = 0;
    for (std::int64_t x = 0; x < taps.outputs(); ++x)
      most_words = std::max(most_words, words_of(taps[x]));
    for (auto& [outputs, sources] : strips_) {
      sources.begin -= sources.begin % word_taps_;
      const std::int64_t words = (sources.size() + word_taps_ - 1) / word_taps_ * channels_;
      sums_offset_ = std::max(sums_offset_, (words + 16) * vector_bytes);
      most_outputs = std::max(most_outputs, outputs.size());
      for (std::int64_t x = outputs.begin; x < outputs.end; ++x)
        add_footprint(taps[x], sources.begin, most_words);
    }
    traits_ = {"transposed_fixed", split.length * pixel_bytes_,
               taps.outputs() * channels_ * size_of(rounding_.dtype), lanes,
               sums_offset_ + (((most_outputs * channels_) + 16) * vector_bytes)};
    if (weights_.packing() == Packing{2, 2} && input == DType::uint8 && taps.most_taps() >= 12)
      try_high_first(taps);
  }

  void run(const Batch& batch) const noexcept override {
    const LaneLines lines(batch.lines);
    std::byte* const sums = batch.scratch + sums_offset_;
    Prefetcher prefetcher(batch.upcoming, std::ssize(footprints_));
    for (const Strip& strip : strips_) {
      transpose_in_(lines, strip.sources.times(pixel_bytes_), grouping_, batch.scratch);
      for_channel_groups(channels_, [&](std::int64_t first, auto count) HALFPIXEL_LAMBDA {
        constexpr int channels = decltype(count)::value;
        const Work work{std::span(footprints_).subspan(strip.outputs.begin, strip.outputs.size()),
                        batch.scratch + (first * vector_bytes), sums + (first * vector_bytes)};
        if (tests_.empty()) {
          with_packing(weights_.packing(), [&]<Packing packing>() HALFPIXEL_LAMBDA {
            sum<channels, packing, packing.digits>(work, prefetcher);
          });
        } else {
          sum<channels, one_digit, 2>(work, prefetcher);
          add_low_parts<channels>(work, &tests_[strip.outputs.begin]);
        }
      });
      with_integer_type(rounding_.dtype, [&]<class Result>(Result) HALFPIXEL_LAMBDA {
        transpose_out<Result>(sums, strip.outputs.times(channels_), rounding_, lines);
      });
    }
  }

 private:
  using Reader = void (*)(const LaneLines&, Span, const Grouping&, std::byte*);
  static constexpr Packing one_digit{2, 1};

  /// The words of pixels that one output reads.
  struct Footprint {
    std::int32_t offset;  ///< In bytes, among its strip's transposed samples.
    std::int32_t words;
    std::int32_t first_weight;
    /// Makes up for `sign_flips`.
    std::int32_t start;
  };

  /// A sum of high digits h decides its result if ((h + offset) & fraction bits) <= last_safe.
  struct Test {
    std::int32_t offset;
    std::int32_t last_safe;
  };

  /// One strip, from one of its channels on.
  struct Work {
    std::span<const Footprint> footprints;
    const std::byte* samples;
    std::byte* sums;
  };

  [[nodiscard]] Reader reader_of(DType dtype) const {
    const bool three = grouping_.bytes <= 12;
    if (dtype == DType::int16 || word_taps_ == 4)
      return three ? transpose_in<void, 3> : transpose_in<void, 4>;
    if (dtype == DType::uint16) return transpose_in<std::uint16_t, 4>;
    if (dtype == DType::int8) return transpose_in<std::int8_t, 4>;
    return three ? transpose_in<std::uint8_t, 3> : transpose_in<std::uint8_t, 4>;
  }

  [[nodiscard]] std::int32_t words_of(std::span<const Tap> taps) const {
    return (taps.back().index / word_taps_) - (taps.front().index / word_taps_) + 1;
  }

  /// Integers have no NaN to spread, so the gaps between taps get zero weights.
  void add_footprint(std::span<const Tap> taps, std::int64_t strip_begin, std::int32_t most_words) {
    const std::int64_t first = taps.front().index / word_taps_;
    std::int32_t words = words_of(taps);
    // Loops of one length are predicted better, which is worth a word of zeros.
    if (words > 4 && words + 1 == most_words) ++words;
    const std::int64_t offset = (first - (strip_begin / word_taps_)) * channels_ * vector_bytes;
    std::uint32_t start = 0;
    for (const Tap& tap : flips_signs_ ? taps : taps.first(0))
      start += 0x8000U * static_cast<std::int32_t>(tap.weight);
    footprints_.push_back({static_cast<std::int32_t>(offset), words,
                           static_cast<std::int32_t>(weights_.words().size()),
                           static_cast<std::int32_t>(start)});
    weights_.add_footprint(taps, first * word_taps_, words);
  }

  /// The low digits of the weights can change a result only if the sum of the high digits lies
  /// close to a rounding boundary. Adding them just there is exact, for little over half the work.
  void try_high_first(const Taps& taps) {
    const int bits = weights_.digit_bits();
    if (rounding_.to_even || rounding_.negative_correction != 0 || rounding_.shift <= bits) return;
    std::vector<Test> tests;
    for (std::int64_t x = 0; x < taps.outputs(); ++x) {
      std::int64_t least = 0;
      std::int64_t most = 0;
      double largest_sum = rounding_.bias;
      for (const Tap& tap : taps[x]) {
        largest_sum += 255 * std::abs(tap.weight);
        const std::int32_t low = 255 * weights_.lowest_digit(static_cast<std::int32_t>(tap.weight));
        (low < 0 ? least : most) += low;
      }
      const bool often_doubts = (most - least) * lanes >= (std::int64_t{1} << rounding_.shift) / 3;
      // A sum of high digits would not wrap around where the whole one does.
      if (often_doubts || largest_sum >= 0x1p31) return;
      const auto spread = static_cast<std::int32_t>((most >> bits) - (least >> bits));
      tests.push_back(
          {static_cast<std::int32_t>(least >> bits), (1 << (rounding_.shift - bits)) - 1 - spread});
    }
    // From here on, sums are counted in units of the high digits.
    rounding_.shift -= bits;
    rounding_.bias >>= bits;
    tests_ = std::move(tests);
    traits_.name = "transposed_high_first";
  }

  /// Sums a footprint, whose words of weights lie `stride` apart.
  template <int channels, Packing packing, int stride>
  HWY_INLINE static auto sum_footprint(Words start, const std::byte* samples, std::int64_t step,
                                       const std::int32_t* weights, std::int64_t words) {
    const auto sample = [&](int k)
                            HALFPIXEL_LAMBDA { return load_words(samples + (k * vector_bytes)); };
    const auto weight = [&](int digit) HALFPIXEL_LAMBDA { return hn::Set(di32, weights[digit]); };
    const std::int32_t* const last = weights + ((words - 1) * stride);
    PackedSums<channels, packing> sums(start, weight, sample);
    while (weights != last) {
      weights += stride;
      samples += step;
      sums.add(weight, sample);
    }
    return sums;
  }

  template <int channels, Packing packing, int stride>
  HWY_NOINLINE void sum(Work work, Prefetcher& shared) const {
    const std::int32_t* const weights = weights_.words().data();
    const std::int64_t step = channels_ * vector_bytes;
    const int digit_bits = weights_.digit_bits();
    const Words bias = hn::Set(di32, rounding_.bias);
    Prefetcher prefetcher = shared;
    for (const Footprint& footprint : work.footprints) {
      prefetcher.step();
      auto sums = sum_footprint<channels, packing, stride>(
          hn::Add(bias, hn::Set(di32, footprint.start)), work.samples + footprint.offset, step,
          weights + footprint.first_weight, footprint.words);
      for (int k = 0; k < channels; ++k)
        store_words(sums.total(k, digit_bits), work.sums + (k * vector_bytes));
      work.sums += step;
    }
    shared = prefetcher;
  }

  template <int channels>
  HWY_NOINLINE void add_low_parts(Work work, const Test* tests) const {
    const std::int64_t step = channels_ * vector_bytes;
    const Words fraction_bits = hn::Set(di32, (1 << rounding_.shift) - 1);
    const Words low_bits = hn::Set(di32, weights_.digit_bits());
    const std::int32_t* const lows = weights_.words().data() + 1;
    for (std::int64_t first = 0; first < std::ssize(work.footprints); first += 16) {
      // Four bits for each of 16 footprints. A branch for each sum would be mispredicted too often.
      std::uint64_t doubts = 0;
      for (std::int64_t x = std::min(first + 16, std::ssize(work.footprints)) - 1; x >= first;
           --x) {
        const Words offset = hn::Set(di32, tests[x].offset);
        const Words last_safe = hn::Set(di32, tests[x].last_safe);
        doubts <<= 4 - channels;
        for (int k = channels - 1; k >= 0; --k) {
          const Words high = load_words(work.sums + (x * step) + (k * vector_bytes));
          const auto unsure = hn::Gt(hn::And(hn::Add(high, offset), fraction_bits), last_safe);
          doubts = (2 * doubts) + (hn::AllFalse(di32, unsure) ? 0 : 1);
        }
      }
      for (; doubts != 0; doubts &= doubts - 1) {
        const int bit = std::countr_zero(doubts);
        const std::int64_t x = first + (bit / 4);
        const Footprint& footprint = work.footprints[x];
        const std::int64_t channel = bit % 4 * vector_bytes;
        auto low = sum_footprint<1, one_digit, 2>(hn::Zero(di32),
                                                  work.samples + footprint.offset + channel, step,
                                                  lows + footprint.first_weight, footprint.words);
        std::byte* const total = work.sums + (x * step) + channel;
        store_words(hn::Add(load_words(total), shift_right(low.total(0, 0), low_bits)), total);
      }
    }
  }

  PackedWeights weights_;
  int word_taps_;
  FixedRounding rounding_;
  Grouping grouping_;
  std::vector<Strip> strips_;
  std::vector<Footprint> footprints_;
  /// Empty unless the high digits go first.
  std::vector<Test> tests_;
  std::int64_t channels_;
  std::int64_t pixel_bytes_;
  /// The scratch memory holds a strip's samples, then its sums.
  std::int64_t sums_offset_ = 0;
  bool flips_signs_;
  Reader transpose_in_;
};

}  // namespace

LineKernelPtr make_transposed_fixed(const Filter& filter, const AxisSplit& split, DType input) {
  if (!is_small_integer(input) || input == DType::int32 || split.inner * size_of(input) > 8 ||
      filter.arithmetic.precision != Precision::int32 ||
      !is_small_integer(filter.arithmetic.store.dtype) ||
      split.length * split.inner * vector_bytes > std::numeric_limits<std::int32_t>::max()) {
    return nullptr;
  }
  Taps spare;
  const Taps& taps = in_rising_order(filter.taps, spare);
  auto weights =
      plan_weights(taps, filter.arithmetic, prefers_quads(taps, input) && split.inner <= 4);
  if (!weights) return nullptr;
  return LineKernelPtr(
      new TransposedFixed(taps, std::move(*weights), filter.arithmetic, split, input));
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_transposed_fixed(const Filter& filter, const AxisSplit& split, DType input) {
  return HALFPIXEL_DISPATCH(make_transposed_fixed, filter, split, input);
}
}  // namespace halfpixel
#endif
