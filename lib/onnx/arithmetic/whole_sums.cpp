#include "onnx/arithmetic/whole_sums.hpp"

#include "core/text.hpp"
#include "onnx/arithmetic/products.hpp"

namespace halfpixel::graph {
namespace {

/// Where float32 cannot hold the sum, each digit of the weights has a sum of its own, which is
/// carried into the next. What the carries drop leaves only a trace: enough to break a tie.
Expr quotient_by_digits(const Samples& x, const Table& table, int shift, bool keeps_trace,
                        const Target& target) {
  // What the sizes of an output's digits may add up to, beside the carry and the half.
  const double room = float32_wholes * (keeps_trace ? 0.375 : 0.75) / x.magnitude;
  const double taps = table.taps().known().value_or(Table::most_taps);
  const int bits = std::ilogb(room / taps) + 1;
  Table rest = table;
  if (table.bounds.largest <= float32_wholes) rest.weights = cast(table.weights, DType::float32);
  Expr carry = 0;
  Expr dropped = 0;
  while (rest.bounds.gain + (taps / 2) > room) {
    const int taken = std::min(bits, shift - 1);
    if (taken < 1) fail("this pipeline keeps sums of over 24 bits, which need --on onnxruntime");
    const double base = std::ldexp(1.0, taken);
    Table digit = rest;
    rest = quantized(std::move(rest), -taken, Rounding::half_even);
    digit.weights = digit.weights - (rest.weights * base);
    const Expr part = (weighted_sum(x.values, digit, DType::float32, target) + carry) * (1 / base);
    carry = floor(part);
    if (keeps_trace) dropped = dropped + (part - carry);
    shift -= taken;
  }
  const Expr total = weighted_sum(x.values, rest, DType::float32, target) + carry;
  return (keeps_trace ? total + lesser(ceil(dropped), 1) * 0.5 : total) * std::ldexp(1.0, -shift);
}

/// The sum over 2^shift, as a float that rounds as it would, and to which a half can be added.
Expr quotient(const Samples& x, const Table& table, int shift, Rounding rounding,
              const Target& target) {
  const double unit = std::ldexp(1.0, -shift);
  const double reach = (x.magnitude * table.bounds.gain) + (0.5 / unit);
  const DType dtype = reach <= float32_wholes ? DType::float32 : DType::float64;
  if (x.dtype == DType::uint8 && suits_byte_sum(table, target))
    return cast(byte_sum(x.values, table), dtype) * unit;
  if (dtype == DType::float64 && !target.is_onnxruntime()) {
    const bool keeps_trace = rounding != Rounding::floor && rounding != Rounding::half_up;
    return quotient_by_digits(x, table, shift, keeps_trace, target);
  }
  if (reach > 0x1p53) fail("this pipeline has sums of more than 53 bits, which ONNX cannot round");
  return weighted_sum(x.values, rescaled(table, unit), dtype, target);
}

Expr sum_of_high_halves(const Samples& x, const Table& table, const Target& target) {
  Expr total = 0;
  for (int k = 0; k < table.taps().known().value(); ++k) {
    const Table tap{Int(slice(table.indices, 0, k, 1)), slice(table.weights, 0, k, 1), table.counts,
                    false, table.bounds};
    total = total + floor(quotient(x, tap, 16, Rounding::floor, target));
  }
  return total;
}

}  // namespace

Samples whole_sum(const Samples& x, const Table& table, const Arithmetic& arithmetic,
                  const Target& target) {
  const double unit = std::ldexp(1.0, -arithmetic.shift);
  const bool is_halved = arithmetic.sum == Sum::high_halves;
  const double reach = x.magnitude * table.bounds.gain * (is_halved ? 0x1p-16 : 1);
  Store store = arithmetic.store;
  Expr value = is_halved ? sum_of_high_halves(x, table, target) * unit
                         : quotient(x, table, arithmetic.shift, store.rounding, target);
  if (store.rounding == Rounding::half_up || arithmetic.shift == 0) {
    if (arithmetic.shift > 0) value = value + 0.5;
    store.rounding = Rounding::floor;
  }
  if (arithmetic.precision == Precision::int32 && reach >= 0x1p31)
    value = wrapped(round_to_integer(value, store.rounding), -0x1p31 * unit, 0x1p32 * unit);
  if (is_float(store.dtype)) value = round_to_integer(value, store.rounding);
  Samples result = stored(value, store, target, reach * unit);
  // Such a result holds whole numbers too.
  if (is_float(store.dtype)) result.magnitude = std::ceil(reach * unit);
  return result;
}

}  // namespace halfpixel::graph
