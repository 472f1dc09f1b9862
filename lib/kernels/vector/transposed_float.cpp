// Horizontal passes with floating-point sums, on transposed lines.
#include <limits>

#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/transposed_float.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/float_sums.hpp"
#include "kernels/vector/transpose.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// Transposed samples: `lanes` of Real for each, `stride` Reals apart.
template <class Real>
struct Columns {
  Real* first;
  std::int64_t stride;
};

/// The float in element k of each word.
template <class Element>
HWY_INLINE Floats element_of(Words words, int k) {
  constexpr int bits = 8 * sizeof(Element);
  if constexpr (std::is_same_v<Element, float>) {
    return hn::BitCast(df32, words);
  } else if constexpr (std::is_same_v<Element, hwy::float16_t>) {
    const auto halves = hn::BitCast(du32, hn::ShiftRightSame(words, k * bits));
    const hn::Rebind<hwy::float16_t, decltype(df32)> d16;
    return hn::PromoteTo(
        df32, hn::BitCast(d16, hn::TruncateTo(hn::RebindToUnsigned<decltype(d16)>(), halves)));
  } else if constexpr (std::is_signed_v<Element>) {
    return hn::ConvertTo(
        df32, hn::ShiftRight<32 - bits>(hn::ShiftLeftSame(words, 32 - ((k + 1) * bits))));
  } else {
    const Words lowest = as_words(hn::ShiftRightSame(hn::BitCast(du32, words), k * bits));
    const bool is_alone = (k + 1) * bits == 32;
    return hn::ConvertTo(df32, is_alone ? lowest : hn::And(lowest, hn::Set(di32, (1 << bits) - 1)));
  }
}

/// Fills a column for each of `samples`, and up to 15 more.
template <class Element, class Real>
HWY_NOINLINE void transpose_in(const LaneLines& lines, Span samples, Columns<Real> columns) {
  const auto inputs = lines.inputs;
  Real* to = columns.first;
  if constexpr (std::is_same_v<Element, double>) {
    for (std::int64_t first = samples.begin; first < samples.end;
         first += 2, to += 2 * columns.stride) {
      for (const std::int64_t part : {std::int64_t{0}, lanes / 2}) {
        auto pair = load_double_pairs(
            [&](int lane) HALFPIXEL_LAMBDA { return inputs[part + lane] + (first * 8); });
        hn::Store(pair[0], df64, to + part);
        hn::Store(pair[1], df64, to + columns.stride + part);
      }
    }
  } else {
    constexpr int per_word = 4 / sizeof(Element);
    for (std::int64_t first = samples.begin; first < samples.end; first += 4 * per_word) {
      FourWords words = load_transposed(inputs, first * sizeof(Element),
                                        [](Words bytes) HALFPIXEL_LAMBDA { return bytes; });
      for (const Words word : words) {
        for (int k = 0; k < per_word; ++k, to += columns.stride) {
          const Floats values = element_of<Element>(word, k);
          if constexpr (std::is_same_v<Real, float>) {
            hn::Store(values, df32, to);
          } else {
            const hn::Half<decltype(df32)> half;
            hn::Store(hn::PromoteTo(df64, hn::LowerHalf(half, values)), df64, to);
            hn::Store(hn::PromoteTo(df64, hn::UpperHalf(half, values)), df64, to + (lanes / 2));
          }
        }
      }
    }
  }
}

template <class Element, class Real>
HWY_NOINLINE void transpose_out(Columns<Real> columns, Span samples, const LaneLines& lines) {
  if constexpr (std::is_same_v<Element, double>) {
    const auto outputs = lines.outputs;
    const Real* from = columns.first;
    std::int64_t first = samples.begin;
    for (; first + 1 < samples.end; first += 2, from += 2 * columns.stride) {
      for (const std::int64_t part : {std::int64_t{0}, lanes / 2}) {
        const auto one = hn::Load(df64, from + part);
        const auto two = hn::Load(df64, from + columns.stride + part);
        store_blocks(as_words(hn::InterleaveLower(df64, one, two)),
                     [&](int b) HALFPIXEL_LAMBDA { return outputs[part + (2 * b)] + (first * 8); });
        store_blocks(as_words(hn::InterleaveUpper(df64, one, two)), [&](int b) HALFPIXEL_LAMBDA {
          return outputs[part + (2 * b) + 1] + (first * 8);
        });
      }
    }
    for (int lane = 0; first < samples.end && lane < lanes; ++lane)
      std::memcpy(outputs[lane] + (first * 8), from + lane, 8);
  } else {
    constexpr bool is_half = std::is_same_v<Element, hwy::float16_t>;
    using Packed = std::conditional_t<is_half, std::uint16_t, Element>;
    store_transposed<Packed>(lines.outputs, samples, [&](std::int64_t first) HALFPIXEL_LAMBDA {
      FourWords words;
      for (int k = 0; k < 4; ++k) {
        std::array<Reals<Real>, parts<Real>> column;
        for (int part = 0; part < parts<Real>; ++part) {
          column[part] =
              load_reals<Real>(columns.first + ((first + k) * columns.stride) + (part * lanes / 2));
        }
        const Floats values = to_floats(column)[0];
        if constexpr (is_half) {
          const hn::Rebind<hwy::float16_t, decltype(df32)> d16;
          words[k] = hn::PromoteTo(
              di32, hn::BitCast(hn::RebindToUnsigned<decltype(d16)>(), hn::DemoteTo(d16, values)));
        } else {
          words[k] = to_words<Element>(values);
        }
      }
      return words;
    });
  }
}

template <class Real>
class TransposedFloat final : public LineKernel {
 public:
  TransposedFloat(const Filter& filter, const AxisSplit& split, DType input)
      : table_(filter.taps, filter.arithmetic.sum),
        finisher_(filter.arithmetic, std::nullopt),
        channels_(split.inner),
        groups_(channels_ * parts<Real> == 1 ? 2 : 1),
        pixel_(channels_ * groups_ * lanes),
        strips_(cut_into_strips(filter.taps, strip_bytes / pixel_ / std::int64_t{sizeof(Real)})),
        transpose_in_(with_element(
            input, []<class Element>(Element) -> Reader { return transpose_in<Element, Real>; })),
        transpose_out_(with_element(
            filter.arithmetic.store.dtype,
            []<class Element>(Element) -> Writer { return transpose_out<Element, Real>; })) {
    const std::int64_t spill = 16 * groups_ * lanes;
    std::int64_t most_outputs = 0;
    for (const auto& [outputs, sources] : strips_) {
      sums_offset_ = std::max(sums_offset_, (sources.size() * pixel_) + spill);
      most_outputs = std::max(most_outputs, outputs.size());
      // From here on, an index is the place of a pixel among its strip's transposed samples.
      for (auto tap = table_.starts[outputs.begin]; tap < table_.starts[outputs.end]; ++tap) {
        table_.indices[tap] =
            static_cast<std::int32_t>((table_.indices[tap] - sources.begin) * pixel_);
      }
    }
    traits_ = {"transposed_float", split.length * channels_ * size_of(input),
               filter.taps.outputs() * channels_ * size_of(filter.arithmetic.store.dtype),
               groups_ * lanes,
               (sums_offset_ + (most_outputs * pixel_) + spill) * std::int64_t{sizeof(Real)}};
  }

  void run(const Batch& batch) const noexcept override {
    const std::int64_t groups = std::ssize(batch.lines) > lanes ? 2 : 1;
    const std::array<LaneLines, 2> lines{LaneLines(batch.lines),
                                         LaneLines(batch.lines.subspan((groups - 1) * lanes))};
    auto* const samples = reinterpret_cast<Real*>(batch.scratch);
    Real* const sums = samples + sums_offset_;
    const std::int64_t outputs = std::ssize(table_.starts) - 1;
    const std::int64_t output_pixel_bytes = traits_.output_bytes / outputs;
    Prefetcher prefetcher(batch.upcoming, outputs);
    for (const Strip& strip : strips_) {
      for (std::int64_t group = 0; group < groups; ++group) {
        lines[group].prefetch_outputs(strip.outputs.times(output_pixel_bytes));
        transpose_in_(lines[group], strip.sources.times(channels_),
                      {samples + (group * lanes), groups_ * lanes});
      }
      for_channel_groups(channels_ * groups, [&](std::int64_t first, auto count) HALFPIXEL_LAMBDA {
        sum<decltype(count)::value>(strip.outputs, samples + (first * lanes),
                                    sums + (first * lanes), prefetcher);
      });
      if (finisher_.has_work()) finish(sums, strip.outputs.size() * pixel_);
      for (std::int64_t group = 0; group < groups; ++group) {
        transpose_out_({sums + (group * lanes), groups_ * lanes}, strip.outputs.times(channels_),
                       lines[group]);
      }
    }
  }

 private:
  using Reader = void (*)(const LaneLines&, Span, Columns<Real>);
  using Writer = void (*)(Columns<Real>, Span, const LaneLines&);

  template <class Use>
  static auto with_element(DType dtype, Use use) {
    if constexpr (std::is_same_v<Real, double>) {
      if (dtype == DType::float64) return use(double{});
    }
    if (dtype == DType::float16) return use(hwy::float16_t{});
    return with_integer_type(dtype, [&]<class Element>(Element) {
      return use(std::conditional_t<sizeof(Element) == 4, float, Element>{});
    });
  }

  template <int channels>
  HWY_NOINLINE void sum(Span outputs, const Real* samples, Real* sums, Prefetcher& shared) const {
    const hn::ScalableTag<Real> d;
    const std::int32_t* const starts = table_.starts.data();
    const std::int64_t step = pixel_;
    Prefetcher prefetcher = shared;
    const auto each_output = [&](Sum form) HALFPIXEL_LAMBDA {
      const std::int32_t* places = &table_.indices[starts[outputs.begin]];
      const Real* weights = &table_.weights[starts[outputs.begin]];
      for (std::int64_t x = outputs.begin; x < outputs.end; ++x, sums += step) {
        prefetcher.step();
        const int taps = starts[x + 1] - starts[x];
        auto values = sum_taps<channels * parts<Real>>(
            form, taps, [&](int tap) HALFPIXEL_LAMBDA { return hn::Set(d, weights[tap]); },
            [&](int tap, int k) HALFPIXEL_LAMBDA {
              return hn::Load(d, samples + places[tap] + (k * lanes / parts<Real>));
            });
        for (int k = 0; k < channels * parts<Real>; ++k)
          hn::Store(values[k], d, sums + (k * lanes / parts<Real>));
        places += taps;
        weights += taps;
      }
    };
    if (std::is_same_v<Real, float> && table_.form == Sum::fused) {
      each_output(Sum::fused);
    } else {
      each_output(table_.form);
    }
    shared = prefetcher;
  }

  /// Goes up to three vectors past `count`.
  HWY_NOINLINE void finish(Real* sums, std::int64_t count) const {
    const hn::ScalableTag<Real> d;
    constexpr std::int64_t step = lanes / parts<Real>;
    for (const Real* const end = sums + count; sums < end; sums += 4 * step) {
      std::array<Reals<Real>, 4> values;
      for (int k = 0; k < 4; ++k) values[k] = hn::Load(d, sums + (k * step));
      values = finisher_.apply(values);
      for (int k = 0; k < 4; ++k) hn::Store(values[k], d, sums + (k * step));
    }
  }

  FloatTable<Real> table_;
  Finisher<Real> finisher_;
  std::int64_t channels_;
  /// One sum at a time would wait on itself, so one channel takes two sets of lines side by side.
  std::int64_t groups_;
  /// This and the next are counted in Reals.
  std::int64_t pixel_;
  std::int64_t sums_offset_ = 0;
  std::vector<Strip> strips_;
  Reader transpose_in_;
  Writer transpose_out_;
};

}  // namespace

LineKernelPtr make_transposed_float(const Filter& filter, const AxisSplit& split, DType input) {
  const bool is_double = filter.arithmetic.precision == Precision::float64;
  const bool readable = input == DType::float32 || (input == DType::float64 && is_double) ||
                        (size_of(input) <= 2 && input != DType::boolean);
  if (!has_float_kernel(filter.arithmetic) || !readable ||
      2 * split.length * split.inner * lanes > std::numeric_limits<std::int32_t>::max()) {
    return nullptr;
  }
  if (is_double) return LineKernelPtr(new TransposedFloat<double>(filter, split, input));
  return LineKernelPtr(new TransposedFloat<float>(filter, split, input));
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_transposed_float(const Filter& filter, const AxisSplit& split, DType input) {
  return HALFPIXEL_DISPATCH(make_transposed_float, filter, split, input);
}
}  // namespace halfpixel
#endif
