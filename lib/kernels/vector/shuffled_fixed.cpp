// Horizontal passes with short 32-bit integer sums.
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

template <class Result, Shuffling how>
class ShuffledFixed final : public LineKernel {
 public:
  ShuffledFixed(ShuffledSums sums, const Filter& filter, const AxisSplit& split)
      : sums_(std::move(sums)), rounding_(filter.arithmetic) {
    traits_ = {"shuffled_fixed", split.length * split.inner * how.element_bytes,
               filter.taps.outputs() * split.inner * size_of(rounding_.dtype), lines_at_once};
  }

  void run(const Batch& batch) const noexcept override {
    const auto lines = filled_batch<lines_at_once>(batch);
    Shifter shifter(rounding_);
    Prefetcher prefetcher(batch.upcoming, sums_.runs());
    sums_.sum<how>(inputs_of(lines), shifter.bias(), prefetcher,
                   [&](std::int64_t first, auto& totals) HALFPIXEL_LAMBDA {
                     shifter.apply(totals);
                     for (int line = 0; line < lines_at_once; ++line) {
                       ShuffledSums::store<how.sources>(
                           pack_all<Result>(&totals[line * how.sources]),
                           lines[line].output + (first * sizeof(Result)));
                     }
                   });
  }

 private:
  static constexpr int lines_at_once = ShuffledSums::lines_at_once;

  ShuffledSums sums_;
  FixedRounding rounding_;
};

/// Null for the rarer cases, which are left to transposing.
template <class Result>
LineKernelPtr kernel_for(ShuffledSums& sums, const Filter& filter, const AxisSplit& split) {
  constexpr int sources = 4 / sizeof(Result);
  constexpr Packing pairs{2, 1};
  const Shuffling given = sums.shuffling();
  LineKernelPtr kernel;
  const auto offer = [&]<Shuffling how>() HWY_ATTR {
    if (given == how) kernel.reset(new ShuffledFixed<Result, how>(std::move(sums), filter, split));
  };
  with_packing(given.packing, [&]<Packing packing>() HWY_ATTR {
    offer.template operator()<Shuffling{packing, 1, 1, sources}>();
  });
  offer.template operator()<Shuffling{pairs, 1, 2, sources}>();
  if constexpr (sources == 1) {
    offer.template operator()<Shuffling{pairs, 2, 1, sources}>();
    offer.template operator()<Shuffling{pairs, 2, 2, sources}>();
  }
  return kernel;
}

}  // namespace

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
    const auto make = result == uint8   ? kernel_for<std::uint8_t>
                      : result == int16 ? kernel_for<std::int16_t>
                                        : kernel_for<std::int32_t>;
    if (auto kernel = make(*sums, filter, split)) return kernel;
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
