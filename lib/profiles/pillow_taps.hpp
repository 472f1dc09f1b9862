// Pillow's filters and tables. `Whole` is int64, or the symbolic length of an exported graph.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "recipe/arithmetic.hpp"
#include "recipe/tabulate.hpp"

namespace halfpixel::pillow {

inline constexpr int weight_bits = 22;

/// Each pass rounds to the pixel type. Bytes take weights of `weight_bits`.
constexpr Arithmetic arithmetic_for(DType dtype) {
  if (dtype == DType::uint8) return fixed_point(weight_bits, dtype);
  return {Precision::float64, Sum::plain, {dtype, Rounding::half_away}};
}

template <class Real>
Real square(const Real& x) {
  return x * x;
}

template <class Real>
Real hamming(Real x) {
  const Real inside = sinc(x) * (0.54F + 0.46F * cos(x * std::numbers::pi));
  return select(x == 0, 1, select(abs(x) < 1, inside, 0));
}

template <class Real>
Real box_filter(Real x) {
  return select(x > -0.5 && x <= 0.5, 1.0, 0.0);
}

template <class Real>
Real lanczos(Real x) {
  return select(x >= -3 && x < 3, sinc(x) * sinc(x / 3), 0);
}

template <class Real>
Real bicubic(Real x) {
  x = abs(x);
  const Real far = (((x - 5) * x + 8) * x - 4) * -0.5;
  return select(x < 1, cubic_near<Real>(x, -0.5), select(x < 2, far, 0));
}

/// Costella's Magic Kernel Sharp, in its two editions. Each piece overrides those further out.
template <class Real>
Real mks2013(Real x) {
  x = abs(x);
  Real weight = select(x < 2.5, -square(x - 2.5) / 8, 0);
  weight = select(x < 1.5, (1 - x) * (7.0 / 4 - x), weight);
  return select(x < 0.5, 17.0 / 16 - 7.0 / 4 * square(x), weight);
}

template <class Real>
Real mks2021(Real x) {
  x = abs(x);
  Real weight = select(x < 4.5, -1.0 / 288 * square(x - 4.5), 0);
  weight = select(x < 3.5, 1.0 / 36 * (x - 3) * (x - 15.0 / 4), weight);
  weight = select(x < 2.5, 1.0 / 6 * (x - 2) * (65.0 / 24 - x), weight);
  weight = select(x < 1.5, 35.0 / 36 * (x - 1) * (x - 239.0 / 140), weight);
  return select(x < 0.5, 577.0 / 576 - 239.0 / 144 * square(x), weight);
}

/// A factor gives the length as in ImageOps.scale.
template <class Whole>
Whole scaled_length(const Whole& input, const Like<double, Whole>& factor) {
  return cast<std::int64_t>(rint(factor * input));
}

/// One axis of the box. Pillow's Python code holds its ends in double, and its C code in float.
template <class Whole>
struct BasicSpan {
  int axis;
  Whole input;
  Whole output;
  Like<double, Whole> start;
  Like<double, Whole> end;

  [[nodiscard]] auto step() const { return (end - start) / output; }
  [[nodiscard]] auto float_start() const { return cast<float>(start); }
  [[nodiscard]] auto float_extent() const { return cast<float>(end) - float_start(); }
  [[nodiscard]] auto float_step() const { return float_extent() / cast<double>(output); }
  /// Where nearest starts to add up its steps.
  [[nodiscard]] auto first_centre() const { return float_start() + float_step() * 0.5; }

  [[nodiscard]] auto is_crop() const {
    return float_start() == trunc(float_start()) && float_extent() == cast<float>(output);
  }
  [[nodiscard]] auto is_unchanged() const { return output == input && start == 0 && is_crop(); }
};

using Span = BasicSpan<std::int64_t>;

template <class Whole>
auto takes_height_first(const BasicSpan<Whole>& x, const BasicSpan<Whole>& y, bool version_12) {
  const Whole rows_lost = y.input - y.output;
  return rows_lost > 0 &&
         (version_12 ? y.input > 100 * x.input : rows_lost > 2 * (x.input - x.output));
}

template <class Whole, class Weight>
auto taps_by(Weight weight, const BasicSpan<Whole>& span, double support) {
  const auto step = span.float_step();
  const auto widening = greater(step, 1.0);
  const auto radius = support * widening;
  const auto narrowing = 1 / widening;
  return normalized_taps<double>(span.output, [&](const Whole& i) {
    const auto centre = span.float_start() + (i + 0.5) * step;
    return TapWindow{
        greater(cast<std::int64_t>(floor(centre - radius + 0.5)), 0),
        lesser(cast<std::int64_t>(floor(centre + radius + 0.5)), span.input),
        [&, centre](const Whole& k) { return weight((k - centre + 0.5) * narrowing); }};
  });
}

template <class Whole, class Table, auto weight>
Table taps_of(const BasicSpan<Whole>& span, double support) {
  return taps_by([](const auto& x) { return weight(x); }, span, support);
}

/// Good for bytes, unless a weight lies so near a tie that its small error could decide it.
std::optional<Taps> quick_lanczos_taps(const Span& span);

template <class Whole, class Table>
struct BasicKernel {
  std::string_view mode;
  double support;
  Table (*taps)(const BasicSpan<Whole>&, double support);
  /// A cheaper way to the same weights for bytes, which may give up.
  std::optional<Taps> (*quick_taps)(const Span&) = nullptr;
};

template <class Whole, class Table, class Real = Like<double, Whole>>
inline constexpr std::array<BasicKernel<Whole, Table>, 7> kernels{{
    {"box", 0.5, taps_of<Whole, Table, box_filter<Real>>},
    {"bilinear", 1, taps_of<Whole, Table, triangle<Real>>},
    {"hamming", 1, taps_of<Whole, Table, hamming<Real>>},
    {"bicubic", 2, taps_of<Whole, Table, bicubic<Real>>},
    {"lanczos", 3, taps_of<Whole, Table, lanczos<Real>>, quick_lanczos_taps},
    {"mks2013", 2.5, taps_of<Whole, Table, mks2013<Real>>},
    {"mks2021", 4.5, taps_of<Whole, Table, mks2021<Real>>},
}};

template <class Whole, class Table>
const BasicKernel<Whole, Table>& kernel_of(std::string_view mode) {
  return *std::ranges::find(kernels<Whole, Table>, mode, &BasicKernel<Whole, Table>::mode);
}

}  // namespace halfpixel::pillow
