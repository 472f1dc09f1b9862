// Floating-point sums in a stated order, shared by the horizontal and vertical kernels.
#if defined(HALFPIXEL_FLOAT_SUMS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HALFPIXEL_FLOAT_SUMS_HPP
#undef HALFPIXEL_FLOAT_SUMS_HPP
#else
#define HALFPIXEL_FLOAT_SUMS_HPP
#endif

#include "kernels/tables.hpp"
#include "kernels/vector/lanes.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {

template <class Real>
using Reals = hn::Vec<hn::ScalableTag<Real>>;

/// The vectors of Real that hold one vector's worth of floats.
template <class Real>
inline constexpr int parts = sizeof(Real) / sizeof(float);

/// Loads one vector of Real from elements of another type.
template <class Real, class Element>
HWY_INLINE Reals<Real> load_reals(const Element* from) {
  using Tag = hn::ScalableTag<Real>;
  const hn::Rebind<std::int32_t, Tag> integers;
  const auto elements = hn::LoadU(hn::Rebind<Element, Tag>(), from);
  const auto widened = [&]() HALFPIXEL_LAMBDA {
    if constexpr (sizeof(Element) >= 4) {
      return elements;
    } else if constexpr (std::is_integral_v<Element>) {
      return hn::PromoteTo(integers, elements);
    } else {
      return hn::PromoteTo(hn::Rebind<float, Tag>(), elements);
    }
  }();
  if constexpr (std::is_same_v<Real, double> && sizeof(Element) < 8) {
    return hn::PromoteTo(df64, widened);
  } else if constexpr (std::is_integral_v<Element>) {
    return hn::ConvertTo(df32, widened);
  } else {
    return widened;
  }
}

/// Two neighbouring doubles from `address(lane)` for each lane: the first ones, then the second.
///
///   even lanes' loads:  a0 a1 | c0 c1       a0 b0 | c0 d0
///   odd lanes' loads:   b0 b1 | d0 d1   ->  a1 b1 | c1 d1
template <class Address>
HWY_INLINE std::array<Reals<double>, 2> load_double_pairs(Address address) {
  const auto even =
      hn::BitCast(df64, load_blocks([&](int b) HALFPIXEL_LAMBDA { return address(2 * b); }));
  const auto odd =
      hn::BitCast(df64, load_blocks([&](int b) HALFPIXEL_LAMBDA { return address((2 * b) + 1); }));
  return {hn::InterleaveLower(df64, even, odd), hn::InterleaveUpper(df64, even, odd)};
}

/// One tap of several sums. The weight is a vector, and so is `samples(k)` for sum k.
template <class V, class Samples>
struct WeightedSamples {
  V weight;
  Samples samples;
};

template <class V, class Samples>
WeightedSamples(V, Samples) -> WeightedSamples<V, Samples>;

/// `count` sums of the same taps. `visit(tap)` is called for each in turn, and gives its samples.
template <std::size_t count, class Visit>
HWY_INLINE auto sum_each_tap(Sum form, int taps, Visit visit) {
  auto [first, first_samples] = visit(0);
  using V = decltype(first);
  std::array<V, count> sums;
  for (std::size_t k = 0; k < count; ++k) sums[k] = first_samples(k);
  if (form == Sum::lerp || form == Sum::fused_lerp) {
    auto [t, samples] = visit(1);
    for (std::size_t k = 0; k < count; ++k) {
      const V rise = hn::Sub(samples(k), sums[k]);
      sums[k] =
          form == Sum::lerp ? hn::Add(sums[k], hn::Mul(rise, t)) : hn::MulAdd(rise, t, sums[k]);
    }
    return sums;
  }
  if (form == Sum::anchored) {
    const hn::DFromV<V> d;
    const V half = hn::Set(d, 0.5);
    std::array<V, count> anchors;
    std::array<V, count> halves;
    for (std::size_t k = 0; k < count; ++k) {
      anchors[k] = hn::IfThenElseZero(hn::IsFinite(sums[k]), sums[k]);
      halves[k] = hn::Mul(anchors[k], half);
      sums[k] = hn::Mul(hn::MulSub(sums[k], half, halves[k]), first);
    }
    for (int tap = 1; tap < taps; ++tap) {
      auto [w, samples] = visit(tap);
      for (std::size_t k = 0; k < count; ++k)
        sums[k] = hn::MulAdd(hn::MulSub(samples(k), half, halves[k]), w, sums[k]);
    }
    for (std::size_t k = 0; k < count; ++k)
      sums[k] = hn::MulAdd(sums[k], hn::Set(d, 2), anchors[k]);
    return sums;
  }
  for (std::size_t k = 0; k < count; ++k) sums[k] = hn::Mul(sums[k], first);
  if (form == Sum::pairs || form == Sum::fused_pairs) {
    const auto add_second = [&](int tap, std::array<V, count>& pairs) HALFPIXEL_LAMBDA {
      if (tap >= taps) return;
      auto [w, samples] = visit(tap);
      for (std::size_t k = 0; k < count; ++k) {
        pairs[k] = form == Sum::pairs ? hn::Add(pairs[k], hn::Mul(samples(k), w))
                                      : hn::MulAdd(samples(k), w, pairs[k]);
      }
    };
    add_second(1, sums);
    for (int tap = 2; tap < taps; tap += 2) {
      auto [w, samples] = visit(tap);
      std::array<V, count> pairs;
      for (std::size_t k = 0; k < count; ++k) pairs[k] = hn::Mul(samples(k), w);
      add_second(tap + 1, pairs);
      for (std::size_t k = 0; k < count; ++k) sums[k] = hn::Add(sums[k], pairs[k]);
    }
    return sums;
  }
  int tap = 1;
  if (form != Sum::fused) {
    for (const int plain = form == Sum::plain ? taps : 1 + ((taps - 1) & ~3); tap < plain; ++tap) {
      auto [w, samples] = visit(tap);
      for (std::size_t k = 0; k < count; ++k) sums[k] = hn::Add(sums[k], hn::Mul(samples(k), w));
    }
  }
  for (; tap < taps; ++tap) {
    auto [w, samples] = visit(tap);
    for (std::size_t k = 0; k < count; ++k) sums[k] = hn::MulAdd(samples(k), w, sums[k]);
  }
  return sums;
}

/// The same, where `weight(tap)` is a vector, and so is `samples(tap, k)`. Only this takes
/// `Sum::mirrored_pairs`, which needs two taps at once.
template <std::size_t count, class Weight, class Samples>
HWY_INLINE auto sum_taps(Sum form, int taps, Weight weight, Samples samples) {
  using V = decltype(weight(0));
  if constexpr (std::is_same_v<hn::TFromV<V>, double>) {
    if (form == Sum::mirrored_pairs) {
      std::array<V, count> sums;
      for (std::size_t k = 0; k < count; ++k) sums[k] = hn::Mul(samples(0, k), weight(0));
      for (int tap = 1; tap < taps; tap += 2) {
        const V w = weight(tap);
        for (std::size_t k = 0; k < count; ++k)
          sums[k] = hn::Add(sums[k], hn::Mul(hn::Add(samples(tap, k), samples(tap + 1, k)), w));
      }
      return sums;
    }
  }
  return sum_each_tap<count>(form, taps, [&](int tap) HALFPIXEL_LAMBDA {
    return WeightedSamples{weight(tap),
                           [&, tap](int k) HALFPIXEL_LAMBDA { return samples(tap, k); }};
  });
}

/// What follows a sum: its factor, bias and clamp, and any rounding that `to_words` cannot do.
template <class Real>
class Finisher {
 public:
  Finisher(const Arithmetic& arithmetic, const std::optional<ValueRange>& clamp)
      : factor_(static_cast<Real>(arithmetic.factor)),
        bias_(arithmetic.bias == 0 ? -Real{0} : static_cast<Real>(arithmetic.bias)),
        clamp_(clamp),
        rounding_(arithmetic.store.rounding),
        rounds_(!is_float(arithmetic.store.dtype) &&
                (rounding_ != Rounding::half_even || std::is_same_v<Real, double>)),
        scales_(factor_ != 1 || bias_ != 0),
        has_work_(scales_ || clamp_ || rounds_) {}

  [[nodiscard]] bool has_work() const { return has_work_; }

  template <std::size_t count>
  HWY_INLINE std::array<Reals<Real>, count> apply(std::array<Reals<Real>, count> sums) const {
    if (!has_work_) return sums;
    const hn::ScalableTag<Real> d;
    // Each decision is taken once for all the vectors.
    const auto each = [&](auto change) HALFPIXEL_LAMBDA {
      for (std::size_t k = 0; k < count; ++k) sums[k] = change(sums[k]);
    };
    using V = Reals<Real>;
    if (scales_) {
      const V factor = hn::Set(d, factor_);
      const V bias = hn::Set(d, bias_);
      each([&](V v) HALFPIXEL_LAMBDA { return hn::Add(hn::Mul(v, factor), bias); });
    }
    if (clamp_) {
      const V lowest = hn::Set(d, static_cast<Real>(clamp_->lowest));
      const V highest = hn::Set(d, static_cast<Real>(clamp_->highest));
      each([&](V v) HALFPIXEL_LAMBDA {
        return hn::IfThenElse(hn::Lt(v, lowest), lowest,
                              hn::IfThenElse(hn::Gt(v, highest), highest, v));
      });
    }
    if (!rounds_) return sums;
    // With the number just below one half, the addition's own rounding cannot make a false tie.
    constexpr Real under_half = Real{0.5} - (std::numeric_limits<Real>::epsilon() / 4);
    switch (rounding_) {
      case Rounding::half_even: each([](V v) HALFPIXEL_LAMBDA { return hn::Round(v); }); break;
      case Rounding::toward_zero: each([](V v) HALFPIXEL_LAMBDA { return hn::Trunc(v); }); break;
      case Rounding::floor: each([](V v) HALFPIXEL_LAMBDA { return hn::Floor(v); }); break;
      case Rounding::half_away:
        each([&](V v) HALFPIXEL_LAMBDA {
          return hn::Trunc(hn::Add(v, hn::CopySign(hn::Set(d, under_half), v)));
        });
        break;
      default:
        each([&](V v) HALFPIXEL_LAMBDA {
          const V below = hn::Floor(v);
          const auto goes_up = hn::Ge(hn::Sub(v, below), hn::Set(d, Real{0.5}));
          return hn::Add(below, hn::IfThenElseZero(goes_up, hn::Set(d, Real{1})));
        });
    }
    return sums;
  }

 private:
  Real factor_;
  /// -0 for none, which keeps even the sign of a zero.
  Real bias_;
  std::optional<ValueRange> clamp_;
  Rounding rounding_;
  bool rounds_;
  bool scales_;
  bool has_work_;
};

/// Doubles are narrowed, two vectors to one.
template <class V, std::size_t count>
HWY_INLINE auto to_floats(const std::array<V, count>& sums) {
  if constexpr (std::is_same_v<V, Floats>) {
    return sums;
  } else {
    const hn::Half<decltype(df32)> half;
    std::array<Floats, count / 2> floats;
    for (std::size_t k = 0; k < count; k += 2) {
      floats[k / 2] =
          hn::Combine(df32, hn::DemoteTo(half, sums[k + 1]), hn::DemoteTo(half, sums[k]));
    }
    return floats;
  }
}

/// Floats ready to be packed into Element. With 32 bits, they stay floats.
template <class Element>
HWY_INLINE Words to_words(Floats values) {
  if constexpr (sizeof(Element) == 4) return as_words(values);
  if constexpr (std::is_signed_v<Element>) values = hn::IfThenZeroElse(hn::IsNaN(values), values);
  return nearest_words(values);
}

/// Stores four vectors of consecutive samples.
HWY_INLINE void store_floats(const std::array<Floats, 4>& values, DType dtype, std::byte* to) {
  if (dtype == DType::float16) {
    const hn::Rebind<hwy::float16_t, decltype(df32)> d16;
    for (int k = 0; k < 4; ++k) {
      hn::StoreU(hn::DemoteTo(d16, values[k]), d16,
                 reinterpret_cast<hwy::float16_t*>(to) + (k * lanes));
    }
    return;
  }
  with_integer_type(dtype, [&]<class Element>(Element) HALFPIXEL_LAMBDA {
    store_four<Element>({to_words<Element>(values[0]), to_words<Element>(values[1]),
                         to_words<Element>(values[2]), to_words<Element>(values[3])},
                        to);
  });
}

/// Calls `make` with a value of an element type that `load_reals` reads, or returns null.
template <class Make>
auto with_float32_source(DType dtype, Make make) -> decltype(make(float{})) {
  if (dtype == DType::float32) return make(float{});
  if (dtype == DType::float16) return make(hwy::float16_t{});
  return is_small_integer(dtype) ? with_integer_type(dtype, make) : nullptr;
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
