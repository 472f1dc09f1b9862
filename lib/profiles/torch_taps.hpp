// PyTorch's tables for one axis. `Real` is the float type in which its kernel works them out.
// `Whole` is int64, or the symbolic length of an exported graph.
#pragma once

#include <cstdint>
#include <numbers>
#include <optional>

#include "recipe/tabulate.hpp"

namespace halfpixel {

template <class Whole>
struct BasicTorchAxis {
  int axis = 0;
  Whole input = 1;
  Whole output = 1;
  /// `scale_factor`, where it drives the coordinates.
  std::optional<Like<double, Whole>> factor;
  bool align_corners = false;

  [[nodiscard]] auto keeps_length() const { return input == output; }
  [[nodiscard]] auto is_identity() const { return keeps_length() && step<double>() == 1; }

  /// Source pixels for each output pixel.
  template <class Real>
  [[nodiscard]] Like<Real, Whole> step() const {
    if (align_corners) return select(output == 1, 0, cast<Real>(input - 1) / (output - 1));
    return factor ? cast<Real>(1 / *factor) : cast<Real>(input) / output;
  }
};

using TorchAxis = BasicTorchAxis<std::int64_t>;

enum class TorchFilter : std::uint8_t { linear, cubic, lanczos };

/// Which multiply-adds of a table are fused. It moves samples on long axes by up to 1e-4.
enum class TorchFusing : std::uint8_t {
  none,
  all_but_last,  ///< The position, and the cubic's but for the last.
  all,
};

template <class Real, class Whole = std::int64_t>
class TorchTaps {
  using Axis = BasicTorchAxis<Whole>;
  using Number = Like<Real, Whole>;

 public:
  /// The source of an output under nearest or nearest-exact, not yet cut to a whole number.
  static Like<float, Whole> nearest(const Axis& axis, const Whole& i, bool exact,
                                    bool channels_last_kernel) {
    if (channels_last_kernel) {
      const auto step = axis.template step<float>();
      if (exact) return cast<float>((i + 0.5) * step);
      return i * select(axis.keeps_length(), 1, select(axis.output == 2 * axis.input, 0.5F, step));
    }
    if (exact) return cast<float>(position(axis, i, TorchFusing::all) + 0.5);
    return cast<float>(i * axis.template step<Real>());
  }

  /// Two or four taps with clamped indices.
  static auto interpolating(const Axis& axis, TorchFilter filter, TorchFusing fusing) {
    const auto split = [&](const Number& x) {
      const Whole below = lesser(cast<std::int64_t>(floor(cast<float>(x))), axis.input - 1);
      return std::pair<Whole, Number>(below, clamped(x - below, 0, 1));
    };
    if (filter == TorchFilter::linear) {
      return clamped_taps(axis.output, axis.input, [&](const Whole& i) {
        const auto [below, t] = split(greater(position(axis, i, fusing), 0));
        return TapsAround{below, std::array{1 - t, t}};
      });
    }
    return clamped_taps(axis.output, axis.input, [&](const Whole& i) {
      const auto [below, t] = split(position(axis, i, fusing));
      return TapsAround{below, cubic(t, fusing == TorchFusing::all)};
    });
  }

  /// `antialias=True`: a widened filter, cut at the edges and renormalised.
  static auto antialiased(const Axis& axis, TorchFilter filter) {
    const Number step = axis.template step<Real>();
    const int radius = filter == TorchFilter::linear ? 1 : filter == TorchFilter::cubic ? 2 : 3;
    const Number reach = radius * greater(step, 1);
    const Number narrowing = 1 / greater(step, 1);
    const Whole most_taps = (2 * cast<std::int64_t>(ceil(reach))) + 1;
    return normalized_taps<Real>(axis.output, [&](const Whole& i) {
      const Number centre = cast<Real>(step * (i + 0.5));
      const Whole first = greater(cast<std::int64_t>(centre - reach + 0.5), 0);
      const Whole end = lesser(cast<std::int64_t>(centre + reach + 0.5), axis.input);
      return TapWindow{first, lesser(end, first + most_taps), [&, centre](const Whole& k) {
                         return weight(filter, abs(cast<Real>((k - centre + 0.5) * narrowing)));
                       }};
    });
  }

  /// The output's position in the source.
  static Number position(const Axis& axis, const Whole& output, TorchFusing fusing) {
    const Number step = axis.template step<Real>();
    if (axis.align_corners) return step * output;
    return multiply_add(step, output + Real{0.5}, -0.5, fusing != TorchFusing::none);
  }

  /// Keys' cubic at a distance up to 1, and from 1 to 2.
  static Number near(const Number& x, Real a, bool fuses_last = true) {
    return multiply_add(multiply_add(a + 2, x, -(a + 3), true) * x, x, 1, fuses_last);
  }
  static Number far(const Number& x, Real a, bool fuses_last = true) {
    const Number inner = multiply_add(multiply_add(a, x, -5 * a, true), x, 8 * a, true);
    return multiply_add(inner, x, -4 * a, fuses_last);
  }

  /// The four weights at a fraction `t`.
  static std::array<Number, 4> cubic(const Number& t, bool fuses) {
    constexpr Real a = -0.75;
    return {far(t + 1, a, fuses), near(t, a, fuses), near(1 - t, a, fuses),
            far((1 - t) + 1, a, fuses)};
  }

 private:
  static Number multiply_add(const Number& a, const Number& b, const Number& c, bool fused) {
    return fused ? fma(a, b, c) : (a * b) + c;
  }

  static Number weight(TorchFilter filter, const Number& x) {
    if (filter == TorchFilter::linear) return triangle(x);
    if (filter == TorchFilter::cubic)
      return select(x < 1, near(x, -0.5), select(x < 2, far(x, -0.5), 0));
    // The wide factor is worked out in double whatever the type of the narrow one.
    const Number angle = x * std::numbers::pi_v<Real>;
    return select(x == 0, 1, select(x < 3, cast<Real>(sin(angle) / angle * sinc(x / 3.0)), 0));
  }
};

/// The linear or cubic weights for float16 tensors, which are float16 themselves.
Taps torch_float16_taps(const TorchAxis& axis, TorchFilter filter);

/// `area`: every sample that the output's cell touches, with weight 1.
Taps torch_pooling_taps(const TorchAxis& axis);

/// `inter-area`: overlaps if no axis grows, else the two-tap form that OpenCV enlarges with.
Taps torch_inter_area_taps(const TorchAxis& axis, bool any_axis_grows);

/// A uint8 pass gives its weights as many fraction bits as fit, up to this.
inline constexpr int torch_most_weight_bits = 22;

/// Whether a weight still fits int16 when `one` stands for 1.
template <class Real>
auto torch_weight_fits(const Real& weight, const Real& one) {
  return (weight * one) + 0.5 < 0x1p15;
}

/// The weights of a uint8 pass, and their number of fraction bits.
struct TorchByteTaps {
  Taps taps;
  int bits = 0;
};

/// Adds up the taps that an edge has clamped to one sample, then quantises.
TorchByteTaps torch_byte_taps(Taps taps);

}  // namespace halfpixel
