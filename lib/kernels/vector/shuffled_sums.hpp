// Short horizontal integer filters, where transposing would cost more than the sums.
// A line is seen as flat samples whose taps lie `channels` apart. Each window of input is shuffled
// into a word of taps for each of its outputs; the next word is the same shuffle further on.
//
//   loaded:  r0 g0 b0 r1 g1 b1 r2 g2 b2 ...  ->  r0 r1 | g0 g1 | b0 b1 | r1 r2   as pairs of int16
//                                            ->  r0 r1 r2 r3 | g0 g1 g2 g3 | ...   as quads
#if defined(HALFPIXEL_SHUFFLED_SUMS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HALFPIXEL_SHUFFLED_SUMS_HPP
#undef HALFPIXEL_SHUFFLED_SUMS_HPP
#else
#define HALFPIXEL_SHUFFLED_SUMS_HPP
#endif

#include "core/strided.hpp"
#include "kernels/vector/fixed_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {

/// What the loop of the sums must know when it is compiled.
struct Shuffling {
  Packing packing;
  int element_bytes;
  /// The windows side by side that one shuffle reads.
  int span;
  /// The vectors of sums in one run.
  int sources;

  bool operator==(const Shuffling&) const = default;
};

class ShuffledSums {
 public:
  /// Lines that share each load of a shuffle and of its weights.
  static constexpr int lines_at_once = 4;
  static constexpr std::int64_t most_words = has_quads ? 4 : 3;

  /// The outputs of a run are dealt to its `sources` vectors a window at a time, which is the order
  /// that packing wants. The last run overlaps its neighbour. `taps` must rise.
  /// Nothing if they are too many, or lie too far apart.
  static std::optional<ShuffledSums> deal(const Taps& taps, PackedWeights weights,
                                          const AxisSplit& split, DType input, int sources);

  [[nodiscard]] Shuffling shuffling() const { return shuffling_; }

  /// Calls `use(first, totals)` for each run. Its totals, by line and by source, start from `bias`.
  template <Shuffling how, bool one_word = false, class Use>
  HWY_INLINE void sum(std::array<const std::byte*, lines_at_once> inputs, Words bias,
                      Upcoming upcoming, Use use) const {
    constexpr std::int64_t run = how.sources * lanes;
    const Entry* entry = entries_.data();
    const WindowOffsets* offsets = offsets_.data();
    const std::int64_t samples = samples_;
    const std::int64_t step = step_;
    const std::int64_t words = one_word ? 1 : words_;
    const int digit_bits = digit_bits_;
    const Words flips = hn::Set(di32, sign_flips_);
    Prefetcher prefetcher(upcoming, samples / run);
    for (std::int64_t next = 0; next < samples; next += run) {
      prefetcher.step();
      std::array<Words, lines_at_once * how.sources> totals;
#pragma GCC unroll 4
      for (int source = 0; source < how.sources; ++source, ++offsets) {
        WindowShuffle<how.span> shuffle(entry++);
        Words start = bias;
        if constexpr (how.element_bytes == 2) {
          static_assert(how.packing.digits == 1);
          for (int word = 0; word < words; ++word)
            start = hn::Sub(start, multiply_pairs(flips, load_words(entry + word)));
        }
        std::int64_t further = 0;
        const auto taps = [&](int line) HALFPIXEL_LAMBDA {
          const Words picked = shuffle(load_span<how.span>(inputs[line] + further, *offsets));
          return how.element_bytes == 2 ? hn::Xor(picked, flips) : picked;
        };
        const auto weight = [&](int) HALFPIXEL_LAMBDA { return in_register(load_words(entry++)); };
        PackedSums<lines_at_once, how.packing> sums(start, weight, taps);
        for (int word = 1; word < words; ++word) {
          further += step;
          sums.add(weight, taps);
        }
        for (int line = 0; line < lines_at_once; ++line)
          totals[(line * how.sources) + source] = sums.total(line, digit_bits);
      }
      use(std::min(next, samples - run), totals);
    }
  }

  [[nodiscard]] bool has_one_word() const { return words_ == 1; }

  /// Stores a run's results, packed from its sources block by block.
  template <int sources>
  HWY_INLINE static void store(Words packed, std::byte* to) {
    if constexpr (sources > 1 && window_bytes > 16) packed = in_source_order<sources>(packed);
    store_words(packed, to);
  }

 private:
  struct alignas(vector_bytes) Entry {
    std::array<std::int32_t, lanes> words;
  };

  Shuffling shuffling_{};
  /// For each vector of outputs: its shuffle, then its weights by word and by digit.
  std::vector<Entry> entries_;
  std::vector<WindowOffsets> offsets_;
  std::int64_t samples_ = 0;
  std::int64_t words_ = 0;
  /// The bytes from one word of taps to the next.
  std::int64_t step_ = 0;
  int digit_bits_ = 0;
  std::int32_t sign_flips_ = 0;
};

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
