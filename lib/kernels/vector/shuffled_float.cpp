// Short horizontal filters with float32 results, where transposing would cost more than the sums.
// Each window of input holds some or all taps of its outputs, and each tap is shuffled into words.
//
//   loaded:  r0 g0 b0 r1 g1 b1 r2 ...  ->  r0 | g0 | b0 | r1   and   r1 | g1 | b1 | r2
#include <cmath>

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

constexpr int most_taps = 8;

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

struct Tables {
  int taps;
  Loading loading{};
  /// By vector and by tap. The last vector overlaps its neighbour.
  std::vector<Entry> entries;
  /// By vector and by load.
  std::vector<WindowOffsets> offsets;
};

/// Unsigned it is the highest source, and signed the lowest.
constexpr std::int32_t absent = -1;

/// Entries whose shuffles hold, for now, the byte of the line at which each lane's sample starts.
Tables list_taps(const FloatTable<float>& table, int taps, int channels, int element_bytes) {
  const int samples = (static_cast<int>(table.starts.size()) - 1) * channels;
  const int vectors = (samples + lanes - 1) / lanes;
  Tables tables{taps};
  // A missing tap reads a zero, and adding 0 * -0 changes no sum, not even in its sign.
  Entry missing;
  missing.shuffle.fill(absent);
  missing.weights.fill(-0.0F);
  tables.entries.resize(vectors * taps, missing);
  for (int vector = 0; vector < vectors; ++vector) {
    const int first = std::min<int>(vector * lanes, samples - lanes);
    int x = first / channels;
    int channel = first % channels;
    for (int lane = 0; lane < lanes; ++lane) {
      Entry* entry = &tables.entries[vector * taps];
      for (int tap = table.starts[x], end = table.starts[x + 1]; tap < end; ++tap, ++entry) {
        entry->shuffle[lane] = ((table.indices[tap] * channels) + channel) * element_bytes;
        entry->weights[lane] = table.weights[tap];
      }
      if (++channel < channels) continue;
      channel = 0;
      ++x;
    }
  }
  return tables;
}

constexpr hn::CappedTag<std::int32_t, window_lanes> window_tag;

/// Sets the offsets, and tells whether every load reaches all its taps.
bool place_loads(Tables& tables, Loading loading, int element_bytes) {
  const hn::RebindToUnsigned<decltype(window_tag)> du;
  tables.loading = loading;
  tables.offsets.clear();
  for (std::size_t first = 0; first < tables.entries.size(); first += tables.taps) {
    for (int tap = 0; tap < tables.taps; tap += loading.taps) {
      WindowOffsets& offsets = tables.offsets.emplace_back();
      for (int window = 0; window < windows; ++window) {
        auto highest = hn::Set(window_tag, absent);
        auto lowest = hn::BitCast(du, highest);
        for (int k = tap; k < std::min(tap + loading.taps, tables.taps); ++k) {
          const auto sources =
              hn::Load(window_tag, &tables.entries[first + k].shuffle[window * window_lanes]);
          highest = hn::Max(highest, sources);
          lowest = hn::Min(lowest, hn::BitCast(du, sources));
        }
        offsets[window] =
            std::max(static_cast<std::int32_t>(hn::GetLane(hn::MinOfLanes(du, lowest))), 0);
        const int last = offsets[window] + (loading.span * window_bytes) - element_bytes;
        if (!hn::AllFalse(window_tag, hn::Gt(highest, hn::Set(window_tag, last)))) return false;
      }
    }
  }
  return true;
}

/// Turns sources into shuffles, which put each sample in the low bytes of a word, or in the high
/// ones if it is signed.
void make_shuffles(Tables& tables, int element_bytes, bool is_signed) {
  std::uint32_t pattern = 0;
  std::uint32_t ones = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const int part = is_signed ? byte + element_bytes - 4 : byte;
    const bool is_used = part >= 0 && part < element_bytes;
    pattern |= (is_used ? part : 0x80U) << (8 * byte);
    ones |= (is_used ? 1U : 0U) << (8 * byte);
  }
  const auto all = [](std::uint32_t word) HALFPIXEL_LAMBDA {
    return hn::Set(window_tag, static_cast<std::int32_t>(word));
  };
  const int loads = (tables.taps + tables.loading.taps - 1) / tables.loading.taps;
  for (int tap = 0; tap < tables.taps; ++tap) {
    std::size_t load = tap / tables.loading.taps;
    for (std::size_t entry = tap; entry < tables.entries.size();
         entry += tables.taps, load += loads) {
      const WindowOffsets& starts = tables.offsets[load];
      for (int window = 0; window < windows; ++window) {
        std::int32_t* const words = &tables.entries[entry].shuffle[window * window_lanes];
        const auto sources = hn::Load(window_tag, words);
        const auto inside = hn::Sub(sources, all(starts[window]));
        hn::Store(hn::IfThenElse(hn::Eq(sources, all(absent)), all(0x80808080U),
                                 hn::Add(all(pattern), hn::Mul(inside, all(ones)))),
                  window_tag, words);
      }
    }
  }
}

/// Nothing if some window's taps lie too far apart.
std::optional<Tables> deal(const FloatTable<float>& table, int taps, int channels, DType input) {
  const int bytes = static_cast<int>(size_of(input));
  Tables tables = list_taps(table, taps, channels, bytes);
  // The cheapest first.
  for (const Loading loading :
       {Loading{taps, 1}, {4, 1}, {2, 1}, {1, 1}, {taps, 2}, {2, 2}, {1, 2}}) {
    if (!place_loads(tables, loading, bytes)) continue;
    make_shuffles(tables, bytes, input == DType::int8 || input == DType::int16);
    return tables;
  }
  return std::nullopt;
}

/// A signed sample in the high bytes of a word is too large by a power of two, which its weight
/// makes up for. Tells whether that is exact.
bool scale_for_high_bytes(FloatTable<float>& table, DType input) {
  const float factor = input == DType::int8 ? 0x1p24F : 0x1p16F;
  bool is_exact = table.form == Sum::plain || table.form == Sum::fused;
  for (float& weight : table.weights) {
    is_exact &= weight == 0 || std::isnormal(weight / factor);
    weight /= factor;
  }
  return is_exact;
}

template <class Word, int span, bool anchored>
class ShuffledFloat final : public LineKernel {
 public:
  ShuffledFloat(Tables tables, Sum form, std::int64_t input_bytes, std::int64_t samples)
      : tables_(std::move(tables)), form_(form), samples_(samples) {
    traits_ = {"shuffled_float", input_bytes, samples_ * 4, lines_at_once};
  }

  void run(const Batch& batch) const noexcept override {
    const auto lines = filled_batch<lines_at_once>(batch);
    const auto inputs = inputs_of(lines);
    const Entry* entries = tables_.entries.data();
    const WindowOffsets* offsets = tables_.offsets.data();
    const std::int64_t samples = samples_;
    const int taps = tables_.taps;
    const int loaded_taps = tables_.loading.taps;
    const Sum form = anchored ? Sum::anchored : form_;
    if (!anchored && form == Sum::anchored) __builtin_unreachable();
    Prefetcher prefetcher(batch.upcoming, samples / lanes);
    for (std::int64_t next = 0; next < samples; next += lanes, entries += taps) {
      prefetcher.step();
      std::array<std::array<Words, span>, lines_at_once> loaded;
      int taps_loaded = 0;
      const auto load = [&]() HALFPIXEL_LAMBDA {
        for (int line = 0; line < lines_at_once; ++line)
          loaded[line] = load_span<span>(inputs[line], *offsets);
        ++offsets;
        taps_loaded += loaded_taps;
      };
      load();
      auto sums = sum_each_tap<lines_at_once>(form, taps, [&](int tap) HALFPIXEL_LAMBDA {
        if (tap > 0 && tap == taps_loaded) load();
        return WeightedSamples{in_register(hn::Load(df32, entries[tap].weights.data())),
                               [&, shuffle = WindowShuffle<span>(entries[tap].shuffle.data())](
                                   int line) HALFPIXEL_LAMBDA {
                                 const Words words = shuffle(loaded[line]);
                                 return std::is_same_v<Word, float> ? hn::BitCast(df32, words)
                                                                    : hn::ConvertTo(df32, words);
                               }};
      });
      const std::int64_t offset = std::min(next, samples - lanes) * 4;
      for (int line = 0; line < lines_at_once; ++line)
        store_words(as_words(sums[line]), lines[line].output + offset);
    }
  }

 private:
  /// Lines that share each load of a shuffle and of its weights: as many as fit the registers.
  static constexpr int lines_at_once = HWY_TARGET == HWY_AVX2 || anchored ? 4 : 8;

  Tables tables_;
  Sum form_;
  std::int64_t samples_;
};

}  // namespace

LineKernelPtr make_shuffled_float(const Filter& filter, const AxisSplit& split, DType input) {
  const Arithmetic& arithmetic = filter.arithmetic;
  const std::int64_t samples = filter.taps.outputs() * split.inner;
  const std::int64_t input_bytes = split.length * split.inner * size_of(input);
  const bool is_float32 = input == DType::float32;
  if ((!is_float32 && (!is_small_integer(input) || input == DType::int32)) ||
      arithmetic != Arithmetic{Precision::float32,
                               arithmetic.sum,
                               {DType::float32, arithmetic.store.rounding}} ||
      !has_float_kernel(arithmetic) || arithmetic.sum == Sum::fused_remainder ||
      (arithmetic.sum == Sum::anchored && !is_float32) || filter.taps.most_taps() > most_taps ||
      samples < lanes || std::max(samples, split.length * split.inner) > longest_shuffled_line) {
    return nullptr;
  }
  FloatTable<float> table(filter.taps, arithmetic.sum);
  if ((input == DType::int8 || input == DType::int16) && !scale_for_high_bytes(table, input))
    return nullptr;
  auto tables =
      deal(table, static_cast<int>(filter.taps.most_taps()), static_cast<int>(split.inner), input);
  if (!tables) return nullptr;
  const auto make = [&]<class Word, bool anchored>(Word, std::bool_constant<anchored>) HWY_ATTR {
    return tables->loading.span == 1 ? LineKernelPtr(new ShuffledFloat<Word, 1, anchored>(
                                           std::move(*tables), table.form, input_bytes, samples))
                                     : LineKernelPtr(new ShuffledFloat<Word, 2, anchored>(
                                           std::move(*tables), table.form, input_bytes, samples));
  };
  if (!is_float32) return make(std::int32_t{}, std::false_type());
  return table.form == Sum::anchored ? make(float{}, std::true_type())
                                     : make(float{}, std::false_type());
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
