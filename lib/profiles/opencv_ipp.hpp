// The model of Intel's closed IPP within cv::resize, as its results show it. Exported graphs ask
// too.
#pragma once

#include "profiles/opencv_paths.hpp"

namespace halfpixel::opencv {

/// A factor that the lengths do not express goes to IPP's affine warp.
template <class Whole>
Like<bool, Whole> ipp_warps(const Call& call, const BasicAxis<Whole>& x,
                            const BasicAxis<Whole>& y) {
  if (!call.by_scale) return false;
  const auto is_off = [](const BasicAxis<Whole>& axis) {
    return abs(cast<double>(axis.output) / axis.input - axis.zoom) / axis.zoom > 1e-10;
  };
  return is_off(x) || is_off(y);
}

template <class Whole>
Like<bool, Whole> ipp_takes(const Call& call, Kernel kernel, const BasicAxis<Whole>& x,
                            const BasicAxis<Whole>& y) {
  const DType dtype = call.input.dtype;
  const Whole shortest = lesser(x.input, y.input);
  if (!call.profile().toggle("ipp") || !has_usual_channels(call.channels())) return false;
  if (kernel == Kernel::linear) return dtype != DType::uint8 && shortest >= 2;
  if (kernel != Kernel::cubic || dtype == DType::float64) return false;
  return shortest >= 4 || (shortest >= 2 && ipp_warps(call, x, y));
}

/// Linear, or the cubic of floats, with coordinates and weights in double.
template <class Whole>
auto ipp_taps(const BasicAxis<Whole>& axis, Kernel kernel) {
  const auto tabulate = [&](auto around) {
    return clamped_taps(axis.output, axis.input, [&](const Whole& i) {
      const auto [below, t] = cell_at(axis.centre_of(i));
      return around(below, t);
    });
  };
  if (kernel == Kernel::cubic)
    return tabulate(
        [](const auto& below, const auto& t) { return TapsAround{below, cubic_weights(t)}; });
  return tabulate([](const auto& below, const auto& t) { return linear_around(below, t); });
}

/// The warp has another cubic for factors under two thirds.
template <class Whole>
Like<bool, Whole> ipp_sums_down_first(const Call& call, const BasicAxis<Whole>& x,
                                      const BasicAxis<Whole>& y) {
  return ipp_warps(call, x, y) && greater(x.step(), y.step()) > 1.5;
}

/// The cubic of integers, as IPP sums it with AVX-512 away from the edges. With AVX2, some sums
/// along rows have another order.
class IppCubic {
 public:
  IppCubic(const Call& call, bool down_first) : is_down_first_(down_first) {
    const std::int64_t channels = call.channels();
    if (channels == 1) {
      across_ = {Sum::pairs};
    } else if (down_first) {
      down_ = {Sum::fused};
      if (channels == 3) across_ = {Sum::fused_pairs, {1, 0, 2, 3}};
    } else if (call.input.dtype != DType::uint8) {
      across_ = {Sum::fused_pairs, {3, 0, 2, 1}};
    } else {
      across_ = channels == 3 ? Pass{Sum::fused} : Pass{Sum::fused_pairs, {0, 2, 1, 3}};
    }
  }

  [[nodiscard]] bool is_down_first() const { return is_down_first_; }
  [[nodiscard]] Sum sum(bool down) const { return (down ? down_ : across_).sum; }

  template <class Whole>
  [[nodiscard]] auto taps(const BasicAxis<Whole>& axis, bool down) const {
    const auto around = [&](const Whole& i) {
      const auto [below, fraction] = cell_at(axis.centre_of(i));
      const auto t = cast<float>(fraction);
      return TapsAround{below, is_down_first_ ? from_powers(t) : from_distances(t)};
    };
    return reordered(clamped_taps(axis.output, axis.input, around), (down ? down_ : across_).order);
  }

 private:
  struct Pass {
    Sum sum = Sum::fused;
    std::array<int, 4> order{0, 1, 2, 3};
  };

  /// The distance to the first tap is a float32, and the polynomials are in double.
  template <class Real>
  static std::array<Real, 4> from_distances(const Real& t) {
    const auto [before, left, right, after] = cubic_weights(cast<double>(t + 1) - 1);
    return {cast<float>(before), cast<float>(left), cast<float>(right), cast<float>(after)};
  }

  template <class Real>
  static std::array<Real, 4> from_powers(const Real& t) {
    const Real square = t * t;
    const Real cube = square * t;
    const auto sum_of = [&](const Real& lower, float second, float third) -> Real {
      return fma(Real(third), cube, fma(Real(second), square, lower));
    };
    return {sum_of(t * -0.75F, 1.5F, -0.75F), sum_of(Real(1.0F), -2.25F, 1.25F),
            sum_of(t * 0.75F, 1.5F, -1.25F), sum_of(Real(0.0F), -0.75F, 0.75F)};
  }

  bool is_down_first_;
  Pass across_{Sum::fused_pairs, {1, 0, 3, 2}};
  Pass down_{Sum::fused_pairs, {1, 0, 3, 2}};
};

}  // namespace halfpixel::opencv
