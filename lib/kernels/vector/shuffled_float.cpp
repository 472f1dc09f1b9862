// Horizontal passes with short float32 sums, and the tables of their shuffles.
#include <bit>
#include <cmath>

#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/shuffled_float.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/shuffled_taps.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// Unsigned it is the highest source, and signed the lowest.
constexpr std::int32_t absent = -1;

/// Entries whose shuffles hold, for now, the byte of the line at which each lane's sample starts.
template <class Real>
ShuffledTaps list_taps(const FloatTable<Real>& table, int taps, int channels, int element_bytes) {
  const auto word_of = [](Real weight, int lane) {
    return std::bit_cast<std::array<float, parts<Real>>>(weight)[lane % parts<Real>];
  };
  channels *= parts<Real>;
  const int samples = (static_cast<int>(table.starts.size()) - 1) * channels;
  const int vectors = (samples + lanes - 1) / lanes;
  ShuffledTaps tables{table.form, taps, samples};
  // A missing tap reads a zero, and adding 0 * -0 changes no sum, not even in its sign.
  ShuffledTaps::Entry missing;
  missing.shuffle.fill(absent);
  for (int lane = 0; lane < lanes; ++lane) missing.weights[lane] = word_of(-Real{0}, lane);
  tables.entries.resize(vectors * taps, missing);
  for (int vector = 0; vector < vectors; ++vector) {
    const int first = std::min<int>(vector * lanes, samples - lanes);
    int x = first / channels;
    int channel = first % channels;
    for (int lane = 0; lane < lanes; ++lane) {
      ShuffledTaps::Entry* entry = &tables.entries[vector * taps];
      for (int tap = table.starts[x], end = table.starts[x + 1]; tap < end; ++tap, ++entry) {
        entry->shuffle[lane] = ((table.indices[tap] * channels) + channel) * element_bytes;
        entry->weights[lane] = word_of(table.weights[tap], lane);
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
bool place_loads(ShuffledTaps& tables, ShuffledTaps::Loading loading, int element_bytes) {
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
void make_shuffles(ShuffledTaps& tables, int element_bytes, bool is_signed) {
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

/// A signed sample in the high bytes of a word is too large by a power of two, which its weight
/// makes up for. Tells whether that is exact.
bool scale_for_high_bytes(FloatTable<float>& table, DType input) {
  const float factor = input == DType::int8 ? 0x1p24F : 0x1p16F;
  bool is_exact = adds_products(table.form);
  for (float& weight : table.weights) {
    is_exact &= weight == 0 || std::isnormal(weight / factor);
    weight /= factor;
  }
  return is_exact;
}

template <class Word, int span, bool anchored>
class ShuffledFloat final : public LineKernel {
 public:
  ShuffledFloat(ShuffledTaps taps, std::int64_t input_bytes) : taps_(std::move(taps)) {
    traits_ = {"shuffled_float", input_bytes, taps_.samples * 4, lines_at_once};
  }

  void run(const Batch& batch) const noexcept override {
    const auto lines = filled_batch<lines_at_once>(batch);
    const auto inputs = inputs_of(lines);
    const Sum form = anchored ? Sum::anchored : taps_.form;
    if (!anchored && form == Sum::anchored) __builtin_unreachable();
    taps_.sum<Word, lines_at_once>(
        form, batch.upcoming,
        [&](int line, const WindowOffsets& offsets)
            HALFPIXEL_LAMBDA { return load_span<span>(inputs[line], offsets); },
        [&](std::int64_t first, const auto& sums) HALFPIXEL_LAMBDA {
          for (int line = 0; line < lines_at_once; ++line)
            store_words(as_words(sums[line]), lines[line].output + (first * 4));
        });
  }

 private:
  /// Lines that share each load of a shuffle and of its weights: as many as fit the registers.
  static constexpr int lines_at_once = HWY_TARGET == HWY_AVX2 || anchored || span > 2 ? 4 : 8;

  ShuffledTaps taps_;
};

template <class Word, bool anchored>
LineKernelPtr shuffled_float_kernel(ShuffledTaps& taps, std::int64_t input_bytes) {
  return taps.with_span<Word>([&](auto span) HWY_ATTR {
    return LineKernelPtr(
        new ShuffledFloat<Word, decltype(span)::value, anchored>(std::move(taps), input_bytes));
  });
}

}  // namespace

std::optional<ShuffledTaps> ShuffledTaps::deal(const Filter& filter, const AxisSplit& split,
                                               DType input) {
  // Beyond these, transposing is cheaper.
  constexpr int most_taps = window_bytes > 16 ? 12 : 8;
  constexpr int most_taps_from_three = window_bytes > 16 ? 12 : 4;
  const Arithmetic& arithmetic = filter.arithmetic;
  const std::int64_t samples = filter.taps.outputs() * split.inner;
  const bool is_float32 = input == DType::float32;
  const bool is_double = shuffles_doubles && input == DType::float64;
  if ((!is_float32 && !is_double && (!is_small_integer(input) || input == DType::int32)) ||
      arithmetic != Arithmetic{is_double ? Precision::float64 : Precision::float32,
                               arithmetic.sum,
                               {is_double ? input : DType::float32, arithmetic.store.rounding}} ||
      !has_float_kernel(arithmetic) || arithmetic.sum == Sum::fused_remainder ||
      arithmetic.sum == Sum::mirrored_pairs || (arithmetic.sum == Sum::anchored && !is_float32) ||
      filter.taps.most_taps() > most_taps || samples < lanes ||
      std::max(samples, split.length * split.inner) > longest_shuffled_line) {
    return std::nullopt;
  }
  const bool is_signed = input == DType::int8 || input == DType::int16;
  const int bytes = std::min(static_cast<int>(size_of(input)), 4);
  const int taps = static_cast<int>(filter.taps.most_taps());
  const int channels = static_cast<int>(split.inner);
  ShuffledTaps tables{};
  if (is_double) {
    tables = list_taps(FloatTable<double>(filter.taps, arithmetic.sum), taps, channels, bytes);
  } else {
    FloatTable<float> table(filter.taps, arithmetic.sum);
    if (is_signed && !scale_for_high_bytes(table, input)) return std::nullopt;
    tables = list_taps(table, taps, channels, bytes);
  }
  // The fewest loads and shuffles first.
  for (int span = 1; span <= (bytes == 4 && taps <= most_taps_from_three ? 3 : 2); ++span) {
    for (int together = taps; together > 0; together = together == 1 ? 0 : (together + 1) / 2) {
      // Doubles that need several loads are cheaper one by one.
      if (is_double && together < taps) break;
      if (!place_loads(tables, {together, span}, bytes)) continue;
      make_shuffles(tables, bytes, is_signed);
      return tables;
    }
  }
  return std::nullopt;
}

LineKernelPtr make_shuffled_float(const Filter& filter, const AxisSplit& split, DType input) {
  // Four doubles are loaded as cheaply as they are shuffled.
  if (input == DType::float64 && split.inner >= 4) return nullptr;
  auto taps = ShuffledTaps::deal(filter, split, input);
  if (!taps) return nullptr;
  const std::int64_t input_bytes = split.length * split.inner * size_of(input);
  if constexpr (shuffles_doubles) {
    if (input == DType::float64) return shuffled_float_kernel<double, false>(*taps, input_bytes);
  }
  const auto make = input != DType::float32       ? shuffled_float_kernel<std::int32_t, false>
                    : taps->form == Sum::anchored ? shuffled_float_kernel<float, true>
                                                  : shuffled_float_kernel<float, false>;
  return make(*taps, input_bytes);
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
