// Vertical passes with 32-bit integer sums.
#include <limits>

#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/vertical_fixed.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/fixed_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

constexpr std::int64_t run_samples = 4 * lanes;

/// Two or four rows are interleaved, so that one instruction multiplies and adds as many taps.
template <class Element, Packing packing>
class VerticalPacked final : public RowCombiner {
 public:
  VerticalPacked(const Taps& taps, PackedWeights weights, const Arithmetic& arithmetic)
      : weights_(std::move(weights)), rounding_(arithmetic) {
    starts_.reserve(taps.outputs() + 1);
    sources_.reserve(taps.all().size() + (packing.taps * taps.outputs()));
    for (std::int64_t y = 0; y < taps.outputs(); ++y) {
      const auto row = taps[y];
      weights_.add_in_order(row);
      for (const Tap& tap : row) sources_.push_back(tap.index);
      while (sources_.size() % packing.taps != 0) sources_.push_back(row.back().index);
      starts_.push_back(static_cast<std::int32_t>(sources_.size() / packing.taps));
    }
  }

  [[nodiscard]] std::string_view name() const override { return "vertical_packed"; }

  void run(const Tile& tile) const noexcept override {
    Shifter shifter(rounding_);
    const DType dtype = rounding_.dtype;
    const int digit_bits = weights_.digit_bits();
    const std::byte* const* const rows = tile.rows;
    for_each_run<run_samples>(tile, size_of(dtype), [&](std::int64_t y) HALFPIXEL_LAMBDA {
      const std::int32_t* const sources = &sources_[starts_[y] * packing.taps];
      const std::int32_t* const weights = &weights_.words()[starts_[y] * packing.digits];
      const int words = starts_[y + 1] - starts_[y];
      std::array<const std::byte*, packing.taps> first_rows;
      for (int tap = 0; tap < packing.taps; ++tap) first_rows[tap] = rows[sources[tap]];
      return [=, &shifter](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
        const std::int64_t offset = first * sizeof(Element);
        int word = 0;
        FourWords values =
            interleave([&](int tap) HALFPIXEL_LAMBDA { return first_rows[tap] + offset; });
        const auto value = [&](int k) HALFPIXEL_LAMBDA { return values[k]; };
        const auto weight = [&](int digit) HALFPIXEL_LAMBDA {
          return hn::Set(di32, weights[(word * packing.digits) + digit]);
        };
        PackedSums<4, packing> sums(shifter.bias(), weight, value);
        while (++word < words) {
          values = interleave([&](int tap) HALFPIXEL_LAMBDA {
            return rows[sources[(word * packing.taps) + tap]] + offset;
          });
          sums.add(weight, value);
        }
        FourWords totals;
        for (int k = 0; k < 4; ++k) totals[k] = sums.total(k, digit_bits);
        shifter.apply(totals);
        with_integer_type(
            dtype, [&]<class Result>(Result) HALFPIXEL_LAMBDA { store<Result>(totals, to); });
      };
    });
  }

 private:
  /// Bytes, in each block:  a0 b0 a1 b1 ... a7 b7  and  a8 b8 ... a15 b15, then widened, or for
  /// quads merged with c and d. Packing the four sums block by block puts them back in order.
  /// With int16, the same holds for each of two vectors. `row(tap)` gives an address.
  template <class Row>
  HWY_INLINE static FourWords interleave(Row row) {
    const std::byte* const a = row(0);
    const std::byte* const b = row(1);
    if constexpr (sizeof(Element) == 1) {
      const auto x = hn::BitCast(du8, load_words(a));
      const auto y = hn::BitCast(du8, load_words(b));
      const auto low = hn::InterleaveLower(du8, x, y);
      const auto high = hn::InterleaveUpper(du8, x, y);
      if constexpr (packing.taps == 4) {
        const auto c = hn::BitCast(du8, load_words(row(2)));
        const auto d = hn::BitCast(du8, load_words(row(3)));
        const auto low_cd = hn::BitCast(di16, hn::InterleaveLower(du8, c, d));
        const auto high_cd = hn::BitCast(di16, hn::InterleaveUpper(du8, c, d));
        return {as_words(hn::InterleaveLower(di16, hn::BitCast(di16, low), low_cd)),
                as_words(hn::InterleaveUpper(di16, hn::BitCast(di16, low), low_cd)),
                as_words(hn::InterleaveLower(di16, hn::BitCast(di16, high), high_cd)),
                as_words(hn::InterleaveUpper(di16, hn::BitCast(di16, high), high_cd))};
      }
      const auto extension = [](auto bytes) HALFPIXEL_LAMBDA {
        const hn::ScalableTag<std::int8_t> di8;
        if constexpr (std::is_unsigned_v<Element>) return hn::Zero(du8);
        return hn::BitCast(du8, hn::BroadcastSignBit(hn::BitCast(di8, bytes)));
      };
      return {as_words(hn::InterleaveLower(du8, low, extension(low))),
              as_words(hn::InterleaveUpper(du8, low, extension(low))),
              as_words(hn::InterleaveLower(du8, high, extension(high))),
              as_words(hn::InterleaveUpper(du8, high, extension(high)))};
    } else {
      FourWords pairs;
      for (int half = 0; half < 2; ++half) {
        const auto x = hn::BitCast(di16, load_words(a + (half * vector_bytes)));
        const auto y = hn::BitCast(di16, load_words(b + (half * vector_bytes)));
        pairs[2 * half] = as_words(hn::InterleaveLower(di16, x, y));
        pairs[(2 * half) + 1] = as_words(hn::InterleaveUpper(di16, x, y));
      }
      return pairs;
    }
  }

  /// The inverse of `interleave`, for results of any width.
  template <class Result>
  HWY_INLINE static void store(const FourWords& sums, std::byte* to) {
    if constexpr (sizeof(Result) == 1) {
      const Words packed = pack_all<Result>(sums.data());
      store_words(sizeof(Element) == 1 ? packed : in_source_order<2>(packed), to);
    } else {
      constexpr int sources = 4 / sizeof(Result);
      // The sums of one input vector, whose blocks alternate in the result.
      constexpr int siblings = 4 / sizeof(Element);
      for (int k = 0; k < 4; k += sources) {
        const Words packed = pack_all<Result>(&sums[k]);
        std::byte* const first =
            to + (((k / siblings * siblings * lanes) + (k % siblings * 4)) * sizeof(Result));
        if constexpr (siblings == sources) {
          store_words(packed, first);
        } else {
          store_blocks(packed, [&](int b) HALFPIXEL_LAMBDA {
            return first + (b * siblings * 4 * sizeof(Result));
          });
        }
      }
    }
  }

  /// Counted in words of taps.
  std::vector<std::int32_t> starts_{0};
  std::vector<std::int32_t> sources_;
  PackedWeights weights_;
  FixedRounding rounding_;
};

/// Samples that do not fit int16 take one full multiplication each.
template <class Element>
class VerticalWide final : public RowCombiner {
 public:
  VerticalWide(Taps taps, const Arithmetic& arithmetic)
      : taps_(std::move(taps)), rounding_(arithmetic) {}

  [[nodiscard]] std::string_view name() const override { return "vertical_wide"; }

  void run(const Tile& tile) const noexcept override {
    Shifter shifter(rounding_);
    const DType dtype = rounding_.dtype;
    const std::byte* const* const rows = tile.rows;
    for_each_run<run_samples>(tile, size_of(dtype), [&](std::int64_t y) HALFPIXEL_LAMBDA {
      return [&, taps = taps_[y]](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
        FourWords sums{shifter.bias(), shifter.bias(), shifter.bias(), shifter.bias()};
        for (const Tap& tap : taps) {
          const Words weight = hn::Set(di32, static_cast<std::int32_t>(tap.weight));
          const auto* const row = reinterpret_cast<const Element*>(rows[tap.index]) + first;
          for (int k = 0; k < 4; ++k)
            sums[k] = hn::Add(sums[k], hn::Mul(load(row + (k * lanes)), weight));
        }
        shifter.apply(sums);
        with_integer_type(
            dtype, [&]<class Result>(Result) HALFPIXEL_LAMBDA { store_four<Result>(sums, to); });
      };
    });
  }

 private:
  HWY_INLINE static Words load(const Element* from) {
    if constexpr (sizeof(Element) == 4) {
      return load_words(from);
    } else {
      return hn::PromoteTo(di32, hn::LoadU(hn::Rebind<Element, decltype(di32)>(), from));
    }
  }

  Taps taps_;
  FixedRounding rounding_;
};

/// Two int16 rows to bytes, keeping the high half of each product. It all fits 16-bit lanes.
class VerticalHighHalves final : public RowCombiner {
 public:
  VerticalHighHalves(Taps taps, const Arithmetic& arithmetic)
      : taps_(std::move(taps)), rounding_(arithmetic) {}

  [[nodiscard]] std::string_view name() const override { return "vertical_high_halves"; }

  void run(const Tile& tile) const noexcept override {
    const auto bias = hn::Set(di16, static_cast<std::int16_t>(rounding_.bias));
    const int shift = rounding_.shift;
    for_each_run<run_samples>(tile, 1, [&](std::int64_t y) HALFPIXEL_LAMBDA {
      const auto taps = taps_[y];
      const auto* const a = reinterpret_cast<const std::int16_t*>(tile.rows[taps[0].index]);
      const auto* const b = reinterpret_cast<const std::int16_t*>(tile.rows[taps[1].index]);
      const auto weight_a = static_cast<std::int16_t>(taps[0].weight);
      const auto weight_b = static_cast<std::int16_t>(taps[1].weight);
      return [=, &bias](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
        const auto sum = [&](std::int64_t at) HALFPIXEL_LAMBDA {
          const auto both = hn::Add(hn::MulHigh(hn::LoadU(di16, a + at), hn::Set(di16, weight_a)),
                                    hn::MulHigh(hn::LoadU(di16, b + at), hn::Set(di16, weight_b)));
          return as_words(hn::ShiftRightSame(hn::Add(both, bias), shift));
        };
        store_words(in_source_order<2>(pack<std::uint8_t>(sum(first), sum(first + (2 * lanes)))),
                    to);
      };
    });
  }

 private:
  Taps taps_;
  FixedRounding rounding_;
};

}  // namespace

RowCombinerPtr make_fixed_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input) {
  if (arithmetic.precision != Precision::int32 || !is_small_integer(input) ||
      !is_small_integer(arithmetic.store.dtype)) {
    return nullptr;
  }
  if (arithmetic.sum == Sum::high_halves && high_halves_fit_16_bits(taps, arithmetic, input)) {
    return RowCombinerPtr(new VerticalHighHalves(taps, arithmetic));
  }
  auto weights = plan_weights(taps, arithmetic, prefers_quads(taps, input));
  if (!weights) return nullptr;
  return with_integer_type(input, [&]<class Element>(Element) HWY_ATTR -> RowCombinerPtr {
    if constexpr (std::numeric_limits<Element>::max() > 32767) {
      return RowCombinerPtr(new VerticalWide<Element>(taps, arithmetic));
    } else {
      return with_packing(weights->packing(), [&]<Packing packing>() HWY_ATTR -> RowCombinerPtr {
        if constexpr (packing.taps == 2 || std::is_same_v<Element, std::uint8_t>) {
          return RowCombinerPtr(
              new VerticalPacked<Element, packing>(taps, std::move(*weights), arithmetic));
        }
        return nullptr;
      });
    }
  });
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
RowCombinerPtr make_fixed_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input) {
  return HALFPIXEL_DISPATCH(make_fixed_combiner, taps, arithmetic, input);
}
}  // namespace halfpixel
#endif
