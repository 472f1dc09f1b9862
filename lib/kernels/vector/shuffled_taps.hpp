// Short horizontal filters with float results, where transposing would cost more than the sums.
// Each window of input holds some or all taps of its outputs, and each tap is shuffled into words.
//
//   loaded:  r0 g0 b0 r1 g1 b1 r2 ...  ->  r0 | g0 | b0 | r1   and   r1 | g1 | b1 | r2
//
// A double and its weight are dealt as two words.
#if defined(HALFPIXEL_SHUFFLED_TAPS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HALFPIXEL_SHUFFLED_TAPS_HPP
#undef HALFPIXEL_SHUFFLED_TAPS_HPP
#else
#define HALFPIXEL_SHUFFLED_TAPS_HPP
#endif

#include "core/strided.hpp"
#include "kernels/vector/float_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {

/// A narrower window holds so few doubles that loading them one by one is cheaper.
inline constexpr bool shuffles_doubles = window_bytes > 16;

struct ShuffledTaps {
  /// One tap of one vector of outputs.
  struct alignas(vector_bytes) Entry {
    std::array<std::int32_t, lanes> shuffle;
    std::array<float, lanes> weights;
  };

  /// So many taps are shuffled out of one load, which is `span` windows wide.
  struct Loading {
    int taps;
    int span;
  };

  /// Nothing for other types and arithmetic, or if the taps are too many or lie too far apart.
  static std::optional<ShuffledTaps> deal(const Filter& filter, const AxisSplit& split,
                                          DType input);

  /// Calls `use(first, sums)` for each vector of outputs, with a sum for each of `lines`.
  /// `load(line, offsets)` gives the windows. `Word` is float or double if they hold those.
  template <class Word, int lines, class Load, class Use>
  HWY_INLINE void sum(Sum known_form, Upcoming upcoming, Load load, Use use) const {
    using Loaded = decltype(load(0, offsets[0]));
    const hn::ScalableTag<std::conditional_t<std::is_integral_v<Word>, float, Word>> d;
    const Entry* entry = entries.data();
    const WindowOffsets* starts = offsets.data();
    const std::int64_t end = samples;
    const int count = taps;
    const int loaded_taps = loading.taps;
    Prefetcher prefetcher(upcoming, end / lanes);
    for (std::int64_t next = 0; next < end; next += lanes, entry += count) {
      prefetcher.step();
      std::array<Loaded, lines> loaded;
      int taps_loaded = 0;
      const auto load_all = [&]() HALFPIXEL_LAMBDA {
        for (int line = 0; line < lines; ++line) loaded[line] = load(line, *starts);
        ++starts;
        taps_loaded += loaded_taps;
      };
      load_all();
      auto sums = sum_each_tap<lines>(known_form, count, [&](int tap) HALFPIXEL_LAMBDA {
        if (tap > 0 && tap == taps_loaded) load_all();
        WindowShuffle<std::tuple_size_v<Loaded>> shuffle(entry[tap].shuffle.data());
        return WeightedSamples{
            in_register(hn::BitCast(d, hn::Load(df32, entry[tap].weights.data()))),
            [&, shuffle](int line) HALFPIXEL_LAMBDA {
              const Words words = shuffle(loaded[line]);
              if constexpr (std::is_integral_v<Word>) return hn::ConvertTo(d, words);
              if constexpr (!std::is_integral_v<Word>) return hn::BitCast(d, words);
            }};
      });
      use(std::min(next, end - lanes), sums);
    }
  }

  /// Calls `use` with the span as a constant. Only floats take three windows.
  template <class Word, class Use>
  auto with_span(Use use) const {
    if constexpr (std::is_floating_point_v<Word>) {
      if (loading.span == 3) return use(std::integral_constant<int, 3>());
    }
    return loading.span == 2 ? use(std::integral_constant<int, 2>())
                             : use(std::integral_constant<int, 1>());
  }

  Sum form;
  int taps;
  /// Of a line of sums, where a double counts twice.
  std::int64_t samples;
  Loading loading{};
  /// By vector and by tap. The last vector overlaps its neighbour.
  std::vector<Entry> entries;
  /// By vector and by load.
  std::vector<WindowOffsets> offsets;
};

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
