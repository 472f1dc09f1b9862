// Where cv::resize samples, and with which weights. `Whole` is int64, or the symbolic length of an
// exported graph.
#pragma once

#include <limits>

#include "profiles/call.hpp"
#include "recipe/tabulate.hpp"

namespace halfpixel::opencv {

template <class Whole>
struct BasicAxis {
  using Real = Like<double, Whole>;

  int axis = 0;
  Whole input = 1;
  Whole output = 1;
  /// fx or fy: the factor given, or else the ratio of the lengths.
  Real zoom = 1;

  static BasicAxis sized(int axis, const Whole& input, const Whole& output) {
    return {axis, input, output, output / cast<double>(input)};
  }
  static BasicAxis scaled(int axis, const Whole& input, const Real& factor) {
    return {axis, input, cast<std::int64_t>(rint(input * factor)), factor};
  }

  /// Through two divisions, so not always input / output.
  [[nodiscard]] Real step() const { return 1 / zoom; }
  /// INTER_NEAREST_EXACT's.
  [[nodiscard]] Real exact_step() const { return cast<double>(input) / output; }
  [[nodiscard]] Real centre_of(const Whole& i) const { return (i + 0.5) * step() - 0.5; }

  /// The step if it is whole, or else 0. Rounding in 1 / zoom makes 49, 93, 98... count as
  /// fractions.
  [[nodiscard]] Whole whole_step() const {
    const Real nearest = rint(step());
    return cast<std::int64_t>(
        select(abs(step() - nearest) < std::numeric_limits<double>::epsilon(), nearest, 0));
  }
};

using Axis = BasicAxis<std::int64_t>;

/// `area` is what INTER_AREA does when either axis grows.
enum class Kernel : std::uint8_t { linear, area, cubic, lanczos4 };

/// INTER_NEAREST_EXACT before version 5: positions with 16 fraction bits.
template <class Whole>
struct FixedPositions {
  static constexpr std::int64_t one = 1 << 16;

  FixedPositions(const BasicAxis<Whole>& axis, std::string_view version)
      : length((axis.input * one) + (axis.output / 2)),
        step(length / axis.output),
        start((step / 2) - select(version == "4.6", 1, axis.input % 2)) {}

  [[nodiscard]] Whole at(const Whole& i) const { return start + (step * i); }

  Whole length;
  Whole step;
  Whole start;
};

/// The sample before a position, and how far past it the position lies.
template <class Real>
auto cell_at(const Real& x) {
  return std::pair(cast<std::int64_t>(floor(x)), x - floor(x));
}

template <class Whole, class Real>
auto linear_around(const Whole& below, const Real& t) {
  return TapsAround{below, std::array{1 - t, t}};
}

/// Beyond the outer centres, a horizontal pass takes the edge sample alone, while a vertical one
/// blends it with itself.
template <class Whole, class Real>
auto linear_around(const BasicAxis<Whole>& axis, const Whole& below, const Real& t,
                   bool horizontal) {
  return linear_around(below, select(horizontal && (below < 0 || below >= axis.input - 1), 0, t));
}

/// The last weight is what the others leave of 1.
template <class Real>
std::array<Real, 4> cubic_weights(Real t, Real a = -0.75) {
  const Real before = cubic_far(t + 1, a);
  const Real left = cubic_near(t, a);
  const Real right = cubic_near(1 - t, a);
  return {before, left, right, 1 - before - left - right};
}

/// Linear or cubic, with float32 coordinates and weights.
template <class Whole>
auto polynomial_taps(const BasicAxis<Whole>& axis, Kernel kernel, bool horizontal) {
  const auto cell_of = [&](const Whole& i) { return cell_at(cast<float>(axis.centre_of(i))); };
  if (kernel == Kernel::cubic) {
    return clamped_taps(axis.output, axis.input, [&](const Whole& i) {
      const auto [below, t] = cell_of(i);
      return TapsAround{below, cubic_weights(t)};
    });
  }
  return clamped_taps(axis.output, axis.input, [&](const Whole& i) {
    const auto [below, t] = cell_of(i);
    return linear_around(axis, below, t, horizontal);
  });
}

/// The same for any kernel.
Taps interpolating_taps(const Axis& axis, Kernel kernel, bool horizontal);

/// INTER_AREA's overlaps, on an axis that does not grow.
Taps overlap_taps(const Axis& axis);

/// INTER_LINEAR_EXACT: whole weights that add up to 2^bits.
template <class Whole>
auto exact_linear_taps(const BasicAxis<Whole>& axis, int bits) {
  const double one = std::ldexp(1.0, bits);
  return clamped_taps(axis.output, axis.input, [&](const Whole& i) {
    const auto [below, t] = cell_at(axis.centre_of(i));
    const auto right = rint(t * one);
    return TapsAround{below, std::array{one - right, right}};
  });
}

}  // namespace halfpixel::opencv
