// 32-bit integer sums, shared by the horizontal and vertical kernels.
#if defined(HALFPIXEL_FIXED_SUMS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HALFPIXEL_FIXED_SUMS_HPP
#undef HALFPIXEL_FIXED_SUMS_HPP
#else
#define HALFPIXEL_FIXED_SUMS_HPP
#endif

#include "kernels/tables.hpp"
#include "kernels/vector/lanes.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {

/// Quads of bytes take fewer instructions than pairs, unless half of them would be padding.
inline bool prefers_quads(const Taps& taps, DType input) {
  return has_quads && input == DType::uint8 && taps.most_taps() > 2;
}

/// Quads if they are wanted and can hold the weights, or else pairs.
inline std::optional<PackedWeights> plan_weights(const Taps& taps, const Arithmetic& arithmetic,
                                                 bool quads) {
  auto weights = quads ? PackedWeights::plan(taps, arithmetic, 4) : std::nullopt;
  return weights ? weights : PackedWeights::plan(taps, arithmetic, 2);
}

/// Pairs are signed, so uint16 has its top bits flipped, which takes 32768 from each sample.
/// Its sums start higher by that much times the weights.
constexpr std::int32_t sign_flips(DType input) {
  return input == DType::uint16 ? static_cast<std::int32_t>(0x80008000U) : 0;
}

/// Whether a sum of high halves, from two int16 to a byte, can stay in 16-bit lanes.
inline bool high_halves_fit_16_bits(const Taps& taps, const Arithmetic& arithmetic, DType input) {
  const auto is_small = [](const Tap& tap) { return std::abs(tap.weight) <= 1 << 14; };
  return input == DType::int16 && arithmetic.store == Store{DType::uint8, Rounding::half_up} &&
         arithmetic.shift < 14 && taps.most_taps() == 2 &&
         std::ssize(taps.all()) == 2 * taps.outputs() && std::ranges::all_of(taps.all(), is_small);
}

/// Calls `use<packing>()`.
template <class Use>
HWY_INLINE auto with_packing(Packing packing, Use use) {
  if constexpr (has_quads) {
    if (packing == Packing{4, 2}) return use.template operator()<Packing{4, 2}>();
    if (packing == Packing{4, 3}) return use.template operator()<Packing{4, 3}>();
  }
  if (packing.digits == 1) return use.template operator()<Packing{2, 1}>();
  return use.template operator()<Packing{2, 2}>();
}

/// Running sums of `count` vectors of packed samples, with one sum for each digit of the weights.
/// `weights(digit)` gives a word of PackedWeights in each lane, and `samples(k)` those for sum k.
template <int count, Packing packing>
class PackedSums {
 public:
  template <class Weights, class Samples>
  HWY_INLINE PackedSums(Words start, Weights weights, Samples samples) {
    for (int digit = 0; digit < packing.digits; ++digit) {
      for (int k = 0; k < count; ++k)
        sums_[digit][k] = digit + 1 == packing.digits ? start : hn::Zero(di32);
    }
    add(weights, samples);
  }

  template <class Weights, class Samples>
  HWY_INLINE void add(Weights weights, Samples samples) {
    std::array<Words, packing.digits> digits;
    for (int digit = 0; digit < packing.digits; ++digit) digits[digit] = weights(digit);
    for (int k = 0; k < count; ++k) {
      const Words values = packing.digits > 1 ? in_register(samples(k)) : samples(k);
      for (int digit = 0; digit < packing.digits; ++digit) {
        if constexpr (packing.taps == 4) {
          sums_[digit][k] = add_quad_products(sums_[digit][k], values, digits[digit]);
        } else {
          sums_[digit][k] = add_pair_products(sums_[digit][k], values, digits[digit]);
        }
      }
    }
  }

  [[nodiscard]] HWY_INLINE Words total(int k, int digit_bits) const {
    Words sum = sums_[0][k];
    for (int digit = 1; digit < packing.digits; ++digit) {
      sum = packing.taps == 4 ? hn::ShiftLeft<8>(sum) : hn::ShiftLeftSame(sum, digit_bits);
      sum = hn::Add(sum, sums_[digit][k]);
    }
    return sum;
  }

 private:
  std::array<std::array<Words, count>, packing.digits> sums_;
};

/// Applies a FixedRounding to sums that started from its bias.
class Shifter {
 public:
  HWY_INLINE explicit Shifter(const FixedRounding& rounding)
      : bias_(hn::Set(di32, rounding.bias)),
        shift_(hn::Set(di32, rounding.shift)),
        negative_correction_(rounding.negative_correction),
        to_even_(rounding.to_even) {}

  [[nodiscard]] HWY_INLINE Words bias() const { return bias_; }

  template <std::size_t count>
  HWY_INLINE void apply(std::array<Words, count>& sums) const {
    if (to_even_) {
      for (Words& sum : sums)
        sum = hn::Add(sum, hn::And(shift_right(sum, shift_), hn::Set(di32, 1)));
    } else if (HWY_UNLIKELY(negative_correction_ != 0)) {
      const Words correction = hn::Set(di32, negative_correction_);
      for (Words& sum : sums)
        sum = hn::Add(sum, hn::And(hn::ShiftRight<31>(hn::Sub(sum, bias_)), correction));
    }
    for (Words& sum : sums) sum = shift_right(sum, shift_);
  }

 private:
  Words bias_;
  Words shift_;
  std::int32_t negative_correction_;
  bool to_even_;
};

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
