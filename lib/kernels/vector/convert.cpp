// From any element type to any other, and the range of an array. The types are looked up once for
// four vectors, which costs little and spares a loop for each pair of them.
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/convert.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/float_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

constexpr std::int64_t converted_at_once = 4 * lanes;
static_assert(converted_at_once <= Converter::fewest_samples);

template <class Real>
using Converted = std::array<Reals<Real>, 4 * parts<Real>>;

template <class Real>
HWY_INLINE Converted<Real> load_any(DType dtype, const std::byte* from) {
  const hn::ScalableTag<Real> d;
  Converted<Real> values;
  const auto load = [&]<class Element>(Element) HALFPIXEL_LAMBDA {
    for (std::size_t k = 0; k < values.size(); ++k) {
      const Element* const elements = reinterpret_cast<const Element*>(from) + (k * Lanes(d));
      if constexpr (std::is_same_v<Element, std::int64_t>) {
        values[k] = hn::ConvertTo(d, hn::LoadU(hn::ScalableTag<Element>(), elements));
      } else {
        values[k] = load_reals<Real>(elements);
      }
    }
  };
  if (dtype == DType::float32) {
    load(float{});
  } else if (dtype == DType::float16) {
    load(hwy::float16_t{});
  } else if (size_of(dtype) < 8) {
    with_integer_type(dtype == DType::boolean ? DType::uint8 : dtype, load);
    for (std::size_t k = 0; dtype == DType::boolean && k < values.size(); ++k)
      values[k] = hn::Min(values[k], hn::Set(d, 1));
  } else if constexpr (std::is_same_v<Real, double>) {
    dtype == DType::int64 ? load(std::int64_t{}) : load(double{});
  } else {
    __builtin_unreachable();
  }
  return values;
}

/// Cuts to float32's digits and sets the last if any was lost. Rounding that to float16 gives what
/// rounding the double would.
HWY_INLINE Reals<double> rounded_to_odd(Reals<double> value) {
  const hn::ScalableTag<std::uint64_t> du64;
  const auto lost = hn::Set(du64, (1U << 29U) - 1);
  const auto bits = hn::BitCast(du64, value);
  return hn::BitCast(df64, hn::AndNot(lost, hn::Or(bits, hn::Add(hn::And(bits, lost), lost))));
}

/// Brings whole doubles into an integer type's range.
class IntegerFit {
 public:
  explicit IntegerFit(const Store& store)
      : wraps_(store.overflow == Overflow::wrap && store.dtype != DType::int64),
        is_truth_(wraps_ && store.dtype == DType::boolean),
        packs_(!wraps_ && size_of(store.dtype) <= 2 && store.dtype != DType::boolean),
        range_(range_of(store.dtype)),
        clamp_(wraps_ ? range_of(DType::int64) : range_),
        period_(range_.highest - range_.lowest + 1) {}

  /// Whether values only have to be told from zero, and so must not be rounded.
  [[nodiscard]] bool is_truth() const { return is_truth_; }

  /// Whether the packing of floats does it already.
  [[nodiscard]] bool packs() const { return packs_; }

  HWY_INLINE void apply(Converted<double>& values) const {
    const auto all = [](double value) HALFPIXEL_LAMBDA { return hn::Set(df64, value); };
    if (is_truth_) {
      for (auto& v : values) v = hn::IfThenZeroElse(hn::Eq(v, all(0)), all(1));
      return;
    }
    for (auto& v : values) {
      v = hn::IfThenZeroElse(hn::IsNaN(v),
                             hn::Min(hn::Max(v, all(clamp_.lowest)), all(clamp_.highest)));
    }
    if (!wraps_) return;
    const auto share = all(1 / period_);
    for (auto& v : values) {
      v = hn::NegMulAdd(hn::Floor(hn::Mul(v, share)), all(period_), v);
      v = hn::Sub(v, hn::IfThenElseZero(hn::Gt(v, all(range_.highest)), all(period_)));
    }
  }

 private:
  bool wraps_;
  bool is_truth_;
  bool packs_;
  ValueRange range_;
  ValueRange clamp_;
  double period_;
};

HWY_INLINE void store_any(Converted<double> values, DType dtype, const IntegerFit& fit,
                          std::byte* to) {
  if (dtype == DType::float16) {
    for (auto& value : values) value = rounded_to_odd(value);
    return store_floats(to_floats(values), DType::float16, to);
  }
  if (dtype == DType::float32 || fit.packs()) return store_floats(to_floats(values), dtype, to);
  if (dtype != DType::float64) fit.apply(values);
  if (size_of(dtype) == 8) {
    for (std::size_t k = 0; k < values.size(); ++k) {
      store_words(dtype == DType::float64
                      ? as_words(values[k])
                      : as_words(hn::ConvertTo(hn::ScalableTag<std::int64_t>(), values[k])),
                  to + (k * vector_bytes));
    }
    return;
  }
  const hn::Half<decltype(di32)> half;
  FourWords words;
  for (std::size_t k = 0; k < 4; ++k) {
    words[k] = hn::Combine(di32, hn::DemoteTo(half, values[(2 * k) + 1]),
                           hn::DemoteTo(half, values[2 * k]));
  }
  with_integer_type(dtype == DType::boolean ? DType::uint8 : dtype,
                    [&]<class Element>(Element)
                        HALFPIXEL_LAMBDA { store_four<Element>(words, to); });
}

/// The values are whole already, unless their ties go to even.
HWY_INLINE void store_int32(Converted<float> values, std::byte* to) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    store_words(hn::NearestInt(hn::IfThenZeroElse(hn::IsNaN(values[k]), values[k])),
                to + (k * vector_bytes));
  }
}

template <class Real>
class VectorConverter final : public Converter {
 public:
  VectorConverter(const Convert& step, DType input)
      : step_(step),
        input_(input),
        fit_(step.store),
        finisher_({.store = fit_.is_truth() ? Store{} : step.store, .factor = step.factor},
                  step.clamp),
        range_(range_of(step.store.dtype)) {
    // As a float, the largest int32 would round up and out of the range.
    if (std::is_same_v<Real, float> && step.store.dtype == DType::int32)
      range_.highest = 0x1p31 - 128;
  }

  bool run(const std::byte* from, std::byte* to, std::int64_t count,
           Upcoming upcoming) const noexcept override {
    const DType input = input_;
    const DType output = step_.store.dtype;
    const std::int64_t input_size = size_of(input);
    const bool refuses = step_.store.overflow == Overflow::refuse;
    bool is_accepted = true;
    for_each_run<converted_at_once>(
        {0, count}, size_of(output), to, upcoming,
        [&](std::int64_t first, std::byte* place) HALFPIXEL_LAMBDA {
          Converted<Real> values = load_any<Real>(input, from + (first * input_size));
          if (step_.plausible) is_accepted &= lie_within(values, *step_.plausible, false);
          values = finisher_.apply(values);
          if (refuses) is_accepted &= lie_within(values, range_, is_float(output));
          if constexpr (std::is_same_v<Real, float>) {
            output == DType::int32 ? store_int32(values, place)
                                   : store_floats(values, output, place);
          } else {
            store_any(values, output, fit_, place);
          }
        });
    return is_accepted;
  }

 private:
  HWY_INLINE static bool lie_within(Converted<Real> values, ValueRange range, bool only_finite) {
    const hn::ScalableTag<Real> d;
    auto all = hn::FirstN(d, Lanes(d));
    for (std::size_t k = 0; k < values.size(); ++k) {
      auto value = values[k];
      if (only_finite) value = hn::IfThenElseZero(hn::IsFinite(value), value);
      all = hn::And(all, hn::And(hn::Ge(value, hn::Set(d, static_cast<Real>(range.lowest))),
                                 hn::Le(value, hn::Set(d, static_cast<Real>(range.highest)))));
    }
    return hn::AllTrue(d, all);
  }

  Convert step_;
  DType input_;
  IntegerFit fit_;
  Finisher<Real> finisher_;
  ValueRange range_;
};

/// Wrapping around takes doubles, but few rows have a value that needs it.
class SeldomWrapping final : public Converter {
 public:
  SeldomWrapping(const Convert& step, DType input)
      : fitting_({{step.store.dtype, step.store.rounding, Overflow::refuse}}, input),
        wrapping_(step, input) {}

  bool run(const std::byte* from, std::byte* to, std::int64_t count,
           Upcoming upcoming) const noexcept override {
    return fitting_.run(from, to, count, upcoming) || wrapping_.run(from, to, count, {});
  }

 private:
  VectorConverter<float> fitting_;
  VectorConverter<double> wrapping_;
};

class Copier final : public Converter {
 public:
  explicit Copier(std::int64_t sample_bytes) : sample_bytes_(sample_bytes) {}

  bool run(const std::byte* from, std::byte* to, std::int64_t count,
           Upcoming /*upcoming*/) const noexcept override {
    std::memcpy(to, from, count * sample_bytes_);
    return true;
  }

 private:
  std::int64_t sample_bytes_;
};

/// As between int8 and uint8, where values wrap around.
bool keeps_bits(const Convert& step, DType input) {
  const DType output = step.store.dtype;
  return step.factor == 1 && !step.clamp && !step.plausible &&
         ((is_float(input) && input == output) ||
          (step.store.overflow == Overflow::wrap && is_small_integer(input) &&
           is_small_integer(output) && size_of(input) == size_of(output)));
}

}  // namespace

ConverterPtr make_converter(const Convert& step, DType input) {
  if (keeps_bits(step, input)) return ConverterPtr(new Copier(size_of(input)));
  const auto fits_float32 = [](const std::optional<ValueRange>& range) {
    return !range || (static_cast<float>(range->lowest) == range->lowest &&
                      static_cast<float>(range->highest) == range->highest);
  };
  // The product of two floats is exact in double, so it is rounded once either way.
  const bool scales_as_float = step.store.dtype == DType::float32 && !step.clamp &&
                               step.store.overflow != Overflow::refuse &&
                               static_cast<float>(step.factor) == step.factor;
  const bool float32_is_exact =
      (step.factor == 1 || scales_as_float) && (size_of(input) <= 2 || input == DType::float32) &&
      has_float_kernel({.store = step.store}) && step.store.overflow != Overflow::wrap &&
      fits_float32(step.clamp) && fits_float32(step.plausible);
  // Between int32 and float32, a plain cast rounds just once.
  const bool is_cast = step.factor == 1 && !step.clamp && !step.plausible;
  const bool to_int32 = is_cast && input == DType::float32 && step.store.dtype == DType::int32;
  const bool from_int32 = is_cast && input == DType::int32 && step.store.dtype == DType::float32;
  if (to_int32 && step.store.overflow == Overflow::wrap)
    return ConverterPtr(new SeldomWrapping(step, input));
  if (float32_is_exact || to_int32 || from_int32)
    return ConverterPtr(new VectorConverter<float>(step, input));
  return ConverterPtr(new VectorConverter<double>(step, input));
}

std::optional<ValueRange> find_range(const View& dense) {
  const std::int64_t count = element_count(dense.shape);
  if (count < converted_at_once) return std::nullopt;
  std::array<Reals<double>, 2> lowest{hn::Set(df64, HUGE_VAL), hn::Set(df64, HUGE_VAL)};
  std::array<Reals<double>, 2> highest{hn::Neg(lowest[0]), hn::Neg(lowest[0])};
  for (std::int64_t next = 0; next < count; next += converted_at_once) {
    const std::int64_t offset = std::min(next, count - converted_at_once) * size_of(dense.dtype);
    auto values = load_any<double>(dense.dtype, static_cast<const std::byte*>(dense.data) + offset);
    for (std::size_t k = 0; k < values.size(); ++k) {
      lowest[k % 2] = hn::IfThenElse(hn::Lt(values[k], lowest[k % 2]), values[k], lowest[k % 2]);
      highest[k % 2] = hn::IfThenElse(hn::Gt(values[k], highest[k % 2]), values[k], highest[k % 2]);
    }
  }
  return ValueRange{hn::GetLane(hn::MinOfLanes(df64, hn::Min(lowest[0], lowest[1]))),
                    hn::GetLane(hn::MaxOfLanes(df64, hn::Max(highest[0], highest[1])))};
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
ConverterPtr make_converter(const Convert& step, DType input) {
  return HALFPIXEL_DISPATCH(make_converter, step, input);
}
std::optional<ValueRange> find_range(const View& dense) {
  return HALFPIXEL_DISPATCH(find_range, dense);
}
}  // namespace halfpixel
#endif
