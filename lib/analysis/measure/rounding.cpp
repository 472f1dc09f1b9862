#include "analysis/measure/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "analysis/measure/fingerprint.hpp"
#include "recipe/separable.hpp"

namespace halfpixel::diagnosis {
namespace {

/// The largest power of two that a number other than zero is a whole multiple of.
double grain_of(double number) {
  int exponent = 0;
  const auto digits = static_cast<std::uint64_t>(std::frexp(std::abs(number), &exponent) * 0x1p53);
  return std::ldexp(1.0, exponent - 53 + std::countr_zero(digits));
}

std::uint64_t chained(std::uint64_t hash, std::uint64_t next) {
  return mixed(hash, std::bit_cast<double>(next));
}

bool is_power_of_two(double number) { return number > 0 && grain_of(number) == number; }

/// How many steps of any one size a float type counts without a gap.
double exact_steps(DType dtype) {
  return dtype == DType::float16 ? 0x1p11 : dtype == DType::float32 ? 0x1p24 : 0x1p53;
}

/// What is known of every value at some point of a recipe.
struct Values {
  ValueRange range{};
  /// They are whole multiples of it. Zero where a float has rounded them.
  double grain = 1;

  [[nodiscard]] double steps() const {
    return grain > 0 ? std::max(-range.lowest, range.highest) / grain : HUGE_VAL;
  }

  [[nodiscard]] Values times(double factor) const {
    return {{range.lowest * factor, range.highest * factor}, grain * factor};
  }

  /// It covers the partial sums too.
  [[nodiscard]] Values summed(const Taps& taps) const {
    Values sums{{0, 0}, HUGE_VAL};
    for (std::int64_t output = 0; output < taps.outputs(); ++output) {
      ValueRange sum{0, 0};
      for (const auto& [index, weight] : taps[output]) {
        if (weight == 0) continue;
        const auto [low, high] = std::minmax({0.0, weight * range.lowest, weight * range.highest});
        sum = {sum.lowest + low, sum.highest + high};
        sums.grain = std::min(sums.grain, grain * grain_of(weight));
      }
      sums.range = {std::min(sums.range.lowest, sum.lowest),
                    std::max(sums.range.highest, sum.highest)};
    }
    return sums;
  }
};

class Printer {
 public:
  explicit Printer(const TensorType& input) : type_(input), values_{range_of(input.dtype)} {}

  void add(const Step& step) {
    std::visit([this](const auto& kind) { add_kind(kind); }, step);
    type_ = type_after(step, type_);
  }

  ArithmeticPrint finish() && {
    close_exact_part();
    return print_;
  }

 private:
  void add_kind(const Gather& gather) {
    if (std::ranges::count(gather.indices, Gather::outside) > 0) {
      close_exact_part();
      print_.hash = chained(print_.hash, fingerprint(gather));
      values_ = stored_in(type_.dtype);
      return;
    }
    Taps taps;
    for (const std::int32_t index : gather.indices) {
      taps.add(index, 1);
      taps.close_output();
    }
    add_weights(gather.axis, taps);
  }

  void add_kind(const Filter& filter) {
    if (filter.tail || !add_exact_sum({{filter.axis, filter.taps}}, filter.arithmetic)) {
      add_inexact_sum(filter);
    }
  }

  void add_kind(const Joint& joint) {
    if (joint.mean != Joint::Mean::none || !add_exact_sum(joint.axes, joint.arithmetic)) {
      add_inexact_sum(joint);
    }
  }

  void add_kind(const Convert& convert) {
    if (convert.factor == 1 && !convert.clamp) {
      add_store(convert.store);
    } else {
      add_literally(convert);
    }
  }

  void add_kind(const Keep& /*keep*/) {}
  void add_kind(const auto& other) { add_literally(other); }

  /// False, with nothing added, if the sum may lose a bit before it is stored.
  bool add_exact_sum(const std::vector<Joint::Axis>& axes, const Arithmetic& arithmetic) {
    const auto [precision, sum, store, shift, factor, bias] = arithmetic;
    if (sum == Sum::high_halves || sum == Sum::in_float16) return false;
    if (bias != 0 || !is_power_of_two(factor)) return false;
    // A difference of two samples, or a rounding's bias, takes a little more room.
    const double room =
        precision == Precision::int32
            ? 0.9 * 0x1p31
            : exact_steps(precision == Precision::float32 ? DType::float32 : DType::float64) / 2;
    const auto fits = [&](Values values) {
      if (!is_float(precision)) values.grain = values.grain >= 1 ? 1 : 0;
      return values.steps() <= room;
    };
    Values sums = values_;
    for (const auto& [axis, taps] : axes) {
      if (!fits(sums)) return false;
      sums = sums.summed(taps);
      if (!fits(sums)) return false;
    }
    for (const auto& [axis, taps] : axes) add_weights(axis, taps);
    const double scale = std::ldexp(factor, -shift);
    gain_ *= scale;
    values_ = sums.times(scale);
    held_in_ = DType::float64;
    add_store(store);
    return true;
  }

  /// Rounding to an integer is the same within a float sum as in a step after it.
  template <class Kind>
  void add_inexact_sum(Kind step) {
    const Store store = step.arithmetic.store;
    if (!is_float(step.arithmetic.precision)) return add_literally(step);
    step.arithmetic.store = {step.arithmetic.precision == Precision::float32 ? DType::float32
                                                                             : DType::float64};
    add_literally(step);
    add_store(store);
  }

  void add_weights(int axis, const Taps& given) {
    Taps taps = merged(given);
    if (taps.all().empty()) return add_literally(Filter{axis, given});
    const double unit = std::ldexp(1.0, std::ilogb(taps.all().front().weight));
    for (Tap& tap : taps.all()) tap.weight /= unit;
    gain_ *= unit;
    if (is_identity(taps, type_.shape[axis])) return;
    exact_part_[axis] = chained(exact_part_[axis], fingerprint(Filter{axis, std::move(taps)}));
  }

  void add_store(Store store) {
    const auto [lowest, highest] = range_of(store.dtype);
    const bool fits = values_.range.lowest >= lowest && values_.range.highest <= highest;
    const bool keeps =
        is_float(store.dtype)
            ? (fits && values_.steps() <= exact_steps(store.dtype)) ||
                  (is_float(held_in_) && held_in_ <= store.dtype && values_.grain == 0)
            : fits && values_.grain >= 1;
    if (keeps) return;
    if (fits) store.overflow = Overflow::saturate;
    if (values_.range.lowest >= 0 || (lowest == 0 && store.overflow == Overflow::saturate)) {
      if (store.rounding == Rounding::half_away) store.rounding = Rounding::half_up;
      if (store.rounding == Rounding::toward_zero) store.rounding = Rounding::floor;
    }
    add_literally(Convert{store});
  }

  void add_literally(const Step& step) {
    close_exact_part();
    held_in_ = type_after(step, type_).dtype;
    values_ = stored_in(held_in_);
    print_ = {mixed(chained(print_.hash, fingerprint(step)), static_cast<int>(held_in_)), true};
  }

  static Values stored_in(DType dtype) { return {range_of(dtype), is_float(dtype) ? 0.0 : 1.0}; }

  void close_exact_part() {
    for (const auto& [axis, hash] : exact_part_) print_.hash = chained(print_.hash, hash);
    if (gain_ != 1) print_.hash = mixed(print_.hash, gain_);
    exact_part_.clear();
    gain_ = 1;
  }

  TensorType type_;
  Values values_;
  /// The type that last rounded the values.
  DType held_in_ = DType::float64;
  ArithmeticPrint print_;
  /// For each axis, the weights since the last rounding. Exact sums along two axes commute.
  std::map<int, std::uint64_t> exact_part_;
  double gain_ = 1;
};

}  // namespace

ArithmeticPrint arithmetic_print(const Recipe& recipe) {
  Printer printer(recipe.input);
  for (const Step& step : recipe.steps) printer.add(step);
  return std::move(printer).finish();
}

}  // namespace halfpixel::diagnosis
