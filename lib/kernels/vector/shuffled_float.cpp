// Short horizontal filters with float32 results, where transposing would cost more than the sums.
// Each window of input holds two taps of its outputs, and each tap is shuffled into words.
//
//   loaded:  r0 g0 b0 r1 g1 b1 r2 ...  ->  r0 | g0 | b0 | r1   and   r1 | g1 | b1 | r2
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/shuffled_float.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/float_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

constexpr int most_taps = 6;
/// Lines that share each load of a shuffle and of its weights.
constexpr int lines_at_once = 4;

/// Two taps of one vector of outputs.
struct alignas(vector_bytes) TapPair {
  std::array<std::array<std::uint32_t, lanes>, 2> shuffles;
  std::array<std::array<float, lanes>, 2> weights;
};

struct Tables {
  std::vector<TapPair> pairs;
  /// Where each window of a pair loads from.
  std::vector<std::array<std::int32_t, windows>> offsets;
};

/// Nothing if some window's taps lie too far apart. The last vector overlaps its neighbour.
std::optional<Tables> deal(const FloatTable<float>& table, int channels, int element_bytes,
                           int pairs) {
  constexpr std::int32_t absent = std::numeric_limits<std::int32_t>::max();
  const std::uint32_t ones = element_bytes == 4 ? 0x01010101U : (element_bytes == 2 ? 0x0101U : 1);
  const std::uint32_t first_bytes =
      element_bytes == 4 ? 0x03020100U : (element_bytes == 2 ? 0x80800100U : 0x80808000U);
  const int samples = (static_cast<int>(table.starts.size()) - 1) * channels;
  const int vectors = (samples + lanes - 1) / lanes;
  Tables tables{std::vector<TapPair>(vectors * pairs),
                std::vector<std::array<std::int32_t, windows>>(vectors * pairs)};
  for (int entry = 0; entry < vectors * pairs; ++entry) {
    const int first = std::min<int>(entry / pairs * lanes, samples - lanes);
    for (int window = 0; window < windows; ++window) {
      std::array<std::int32_t, 2 * window_lanes> sources{};
      for (int k = 0; k < 2 * window_lanes; ++k) {
        const int sample = first + (window_lanes * window) + (k / 2);
        const int tap = table.starts[sample / channels] + (2 * (entry % pairs)) + (k % 2);
        const bool exists = tap < table.starts[(sample / channels) + 1];
        sources[k] = exists
                         ? ((table.indices[tap] * channels) + (sample % channels)) * element_bytes
                         : absent;
        // A missing tap reads a zero, and adding 0 * -0 changes no sum, not even in its sign.
        tables.pairs[entry].weights[k % 2][(window_lanes * window) + (k / 2)] =
            exists ? table.weights[tap] : -0.0F;
      }
      const std::int32_t offset = *std::min_element(sources.begin(), sources.end());
      tables.offsets[entry][window] = offset == absent ? 0 : offset;
      for (int k = 0; k < 2 * window_lanes; ++k) {
        if (sources[k] != absent && sources[k] - offset + element_bytes > window_bytes)
          return std::nullopt;
        tables.pairs[entry].shuffles[k % 2][(window_lanes * window) + (k / 2)] =
            sources[k] == absent ? 0x80808080U : first_bytes + (ones * (sources[k] - offset));
      }
    }
  }
  return tables;
}

class ShuffledFloat final : public LineKernel {
 public:
  ShuffledFloat(Tables tables, Sum form, const Filter& filter, const AxisSplit& split, DType input)
      : tables_(std::move(tables)), form_(form), samples_(filter.taps.outputs() * split.inner) {
    traits_ = {"shuffled_float", split.length * split.inner * size_of(input), samples_ * 4,
               lines_at_once};
    sum_ = input == DType::float32 ? sum_for<float>(filter.taps.most_taps())
                                   : sum_for<std::uint32_t>(filter.taps.most_taps());
  }

  void run(const Batch& batch) const noexcept override {
    (this->*sum_)(filled_batch<lines_at_once>(batch), batch.upcoming);
  }

 private:
  using Lines = std::array<Line, lines_at_once>;
  using Summer = void (ShuffledFloat::*)(const Lines&, Upcoming) const;

  template <class Word>
  [[nodiscard]] Summer sum_for(std::int64_t taps) const {
    if (form_ == Sum::lerp) return &ShuffledFloat::sum<Word, Sum::lerp, 2>;
    if (form_ == Sum::fused_lerp) return &ShuffledFloat::sum<Word, Sum::fused_lerp, 2>;
    const auto by_taps = [&]<Sum form>() -> Summer {
      if (taps <= 2) return &ShuffledFloat::sum<Word, form, 2>;
      return taps <= 4 ? &ShuffledFloat::sum<Word, form, 4>
                       : &ShuffledFloat::sum<Word, form, most_taps>;
    };
    if constexpr (std::is_same_v<Word, float>) {
      if (form_ == Sum::anchored) return by_taps.template operator()<Sum::anchored>();
    }
    return form_ == Sum::plain ? by_taps.template operator()<Sum::plain>()
                               : by_taps.template operator()<Sum::fused>();
  }

  template <class Word, Sum form, int taps>
  void sum(const Lines& lines, Upcoming upcoming) const {
    const TapPair* pairs = tables_.pairs.data();
    const auto* offsets = tables_.offsets.data();
    const std::int64_t samples = samples_;
    auto inputs = inputs_of(lines);
    // No first tap is missing. For a later one, any integer times -0 does as well as a zero.
    WindowShuffle pattern(pairs->shuffles.data());
    Prefetcher prefetcher(upcoming, samples / lanes);
    for (std::int64_t next = 0; next < samples;
         next += lanes, pairs += taps / 2, offsets += taps / 2) {
      prefetcher.step();
      auto sums = sum_taps<lines_at_once>(
          form, taps,
          [&](int tap) HALFPIXEL_LAMBDA {
            return in_register(hn::Load(df32, pairs[tap / 2].weights[tap % 2].data()));
          },
          [&](int tap, int line) HALFPIXEL_LAMBDA {
            const Words loaded = load_windows([&](int window) HALFPIXEL_LAMBDA {
              return inputs[line] + offsets[tap / 2][window];
            });
            const auto* const from = &pairs[tap / 2].shuffles[tap % 2];
            return std::is_same_v<Word, float>
                       ? hn::BitCast(df32, WindowShuffle(from)(loaded))
                       : hn::ConvertTo(df32, WindowShuffle(from, pattern)(loaded));
          });
      const std::int64_t offset = std::min(next, samples - lanes) * 4;
      for (int line = 0; line < lines_at_once; ++line)
        store_words(as_words(sums[line]), lines[line].output + offset);
    }
  }

  Tables tables_;
  Sum form_;
  std::int64_t samples_;
  Summer sum_;
};

}  // namespace

LineKernelPtr make_shuffled_float(const Filter& filter, const AxisSplit& split, DType input) {
  const Arithmetic& arithmetic = filter.arithmetic;
  const std::int64_t samples = filter.taps.outputs() * split.inner;
  if ((input != DType::uint8 && input != DType::uint16 && input != DType::float32) ||
      arithmetic != Arithmetic{Precision::float32,
                               arithmetic.sum,
                               {DType::float32, arithmetic.store.rounding}} ||
      !has_float_kernel(arithmetic) || arithmetic.sum == Sum::fused_remainder ||
      (arithmetic.sum == Sum::anchored && input != DType::float32) ||
      filter.taps.most_taps() > most_taps || samples < lanes ||
      std::max(samples, split.length * split.inner) > longest_shuffled_line) {
    return nullptr;
  }
  const FloatTable<float> table(filter.taps, arithmetic.sum);
  auto tables = deal(table, static_cast<int>(split.inner), static_cast<int>(size_of(input)),
                     static_cast<int>(filter.taps.most_taps() + 1) / 2);
  if (!tables) return nullptr;
  return LineKernelPtr(new ShuffledFloat(std::move(*tables), table.form, filter, split, input));
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_shuffled_float(const Filter& filter, const AxisSplit& split, DType input) {
  return HALFPIXEL_DISPATCH(make_shuffled_float, filter, split, input);
}
}  // namespace halfpixel
#endif
