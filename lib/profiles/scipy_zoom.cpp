#include "profiles/scipy_zoom.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "core/limits.hpp"
#include "recipe/build.hpp"
#include "recipe/pairwise.hpp"
#include "recipe/splines.hpp"

namespace halfpixel {
namespace {

/// The prefilter has no boundary for these edge rules, so the array is padded by so many samples.
std::int64_t padding_of(const Zoom& zoom) {
  return zoom.order > 1 && (zoom.mode == "nearest" || zoom.mode == "grid-constant") ? 12 : 0;
}

double step_of(const Zoom& zoom, const ZoomAxis& axis) {
  const std::int64_t less = zoom.grid_mode ? 0 : 1;
  if (axis.output == less) return 1;
  return static_cast<double>(axis.input - less) / static_cast<double>(axis.output - less);
}

/// Where an output samples the padded axis, or nothing if it is `cval` outright.
std::optional<double> position_of(const Zoom& zoom, const ZoomAxis& axis, std::int64_t output) {
  const double half = zoom.grid_mode ? 0.5 : 0;
  const double x = ((static_cast<double>(output) + half) * step_of(zoom, axis)) - half +
                   static_cast<double>(padding_of(zoom));
  const auto last = static_cast<double>(axis.input - 1);
  if (zoom.mode == "nearest" || zoom.mode == "grid-constant" || (x >= 0 && x <= last)) return x;
  if (zoom.mode == "constant") return std::nullopt;
  if (last == 0) return 0;
  if (zoom.mode == "wrap") return x < 0 ? x + last : x - last;
  if (x > last) return x;
  if (zoom.mode == "mirror") return -x;
  return zoom.mode == "reflect" ? std::max(-x, 1e-15) - 1 : x + (last + 1);
}

/// Under `grid-constant`, `length` itself stands for a sample outside.
std::int64_t folded(const Zoom& zoom, std::int64_t index, std::int64_t length) {
  if (index >= 0 && index < length) return index;
  if (zoom.mode == "grid-constant") return length;
  if (zoom.mode == "nearest") return clamp_index(index, length);
  if (zoom.mode == "grid-wrap") return ((index % length) + length) % length;
  return zoom.mode == "reflect" ? reflect_index(index, length) : mirror_index(index, length);
}

/// The weights of all taps but the last, for an output `x` past the middle knot. Integer ties fall
/// as SciPy's do only with its order of operations.
std::array<double, 5> leading_weights(int order, double x) {
  const double u = 1 - x;
  const double v = 0.5 - x;
  const auto cubic = [](double t) { return ((t * t * (t - 2) * 3) + 4) / 6; };
  const auto quartic = [](double t) {
    return (t * ((t * ((t * (5 - t) / 6) - 1.25)) + (5.0 / 24))) + (55.0 / 96);
  };
  const auto near = [](double t) { return (t * t * ((t * t * (0.25 - (t / 12))) - 0.5)) + 0.55; };
  const auto far = [](double t) {
    return (t * ((t * ((t * ((t * ((t / 24) - 0.375)) + 1.25)) - 1.75)) + 0.625)) + 0.425;
  };
  switch (order) {
    case 2: return {0.5 * v * v, 0.75 - (x * x)};
    case 3: return {u * u * u / 6, cubic(x), cubic(u)};
    case 4:
      return {v * v * (v * v) / 24, quartic(1 + x),
              (x * x * ((x * x * 0.25) - 0.625)) + (115.0 / 192), quartic(u)};
    case 5: return {u * (u * u) * (u * u) / 120, far(x + 1), near(x), near(u), far(u + 1)};
    default: return {u};
  }
}

/// Correctly rounded. Working them out in double flips integer ties.
std::vector<double> poles_of(int order) {
  switch (order) {
    case 2: return {-0.17157287525380990240};
    case 4: return {-0.36134122590022017709, -0.013725429297339121360};
    case 5: return {-0.43057534709997379185, -0.043096288203264653823};
    default: return SplinePrefilter{}.poles;
  }
}

/// From the middle outwards.
std::vector<double> gaussian_weights(double sigma) {
  const auto radius = static_cast<std::int64_t>(std::floor((4 * sigma) + 0.5));
  check_tap_count((2 * static_cast<double>(radius)) + 1);
  std::vector<double> weights;
  for (std::int64_t k = 0; k <= radius; ++k) {
    weights.push_back(std::exp(-0.5 / (sigma * sigma) * static_cast<double>(k * k)));
  }
  const auto total = pairwise_sum<double>((2 * radius) + 1, [&](std::size_t k) {
    return weights[std::abs(static_cast<std::int64_t>(k) - radius)];
  });
  for (double& weight : weights) weight /= total;
  return weights;
}

/// The Gaussian and then `reads`, as one pass, so that no sample is blurred and then skipped.
/// Each read becomes its middle tap, then its pairs from the outermost inwards.
Taps blurred(const Zoom& zoom, const ZoomAxis& axis, const Taps& reads) {
  if (axis.sigma == 0) return reads;
  const std::vector<double> weights = gaussian_weights(axis.sigma);
  Taps taps;
  for (std::int64_t i = 0; i < reads.outputs(); ++i) {
    for (const auto& [index, weight] : reads[i]) {
      taps.add(index, weight * weights[0]);
      for (std::int64_t k = std::ssize(weights) - 1; k > 0; --k) {
        taps.add(folded(zoom, index - k, axis.input), weight * weights[k]);
        taps.add(folded(zoom, index + k, axis.input), weight * weights[k]);
      }
    }
    taps.close_output();
  }
  return taps;
}

/// The Gaussian alone. Samples too far from every output to count in its spline stay as they are,
/// or the table would grow with the square of the length.
Taps blurred_where_read(const Zoom& zoom, const ZoomAxis& axis) {
  const double faintest = zoom.keeps_last_bits ? 1e-24 : 1e-10;
  const std::int64_t reach = reach_of(poles_of(zoom.order)[0], faintest) + zoom.order;
  Taps reads;
  for (std::int64_t i = 0, next = 0; i < axis.output; ++i) {
    const auto middle = std::llround(position_of(zoom, axis, i).value()) - padding_of(zoom);
    for (next = std::max<std::int64_t>(next, middle - reach);
         next <= middle + reach && next < axis.input; ++next) {
      reads.add(next, 1);
      reads.close_output();
    }
  }
  const Taps near = blurred(zoom, axis, reads);
  Taps taps;
  for (std::int64_t index = 0, k = 0; index < axis.input; ++index, taps.close_output()) {
    if (k == near.outputs() || reads[k][0].index != index) {
      taps.add(index, 1);
      continue;
    }
    for (const Tap& tap : near[k++]) taps.add(tap.index, tap.weight);
  }
  return taps;
}

/// Adds the sample that stands for `cval`, if the taps read it.
void append_cval(Recipe& recipe, const Zoom& zoom, int axis, const Taps& taps) {
  const std::int64_t length = recipe.output.shape[axis];
  if (std::ranges::count(taps.all(), length, &Tap::index) == 0) return;
  recipe.add(Gather{axis, window(0, length + 1, length), {zoom.cval}});
}

void add_float_pass(Recipe& recipe, const Zoom& zoom, int axis, const Taps& taps, DType dtype) {
  Taps distinct = merged(taps);
  append_cval(recipe, zoom, axis, distinct);
  recipe.add(Filter{axis, std::move(distinct), {Precision::float64, Sum::plain, {dtype}}});
}

/// Sums taps from `blurred` as SciPy does. It truncates integers, so a last bit can cost a flat
/// region a level.
void add_gaussian(Recipe& recipe, const Zoom& zoom, int axis, Taps taps) {
  Store store{recipe.output.dtype};
  if (!is_float(store.dtype)) store.rounding = Rounding::toward_zero;
  if (zoom.cval != 0) add_cast(recipe, {DType::float64});
  append_cval(recipe, zoom, axis, taps);
  recipe.add(Filter{axis, std::move(taps), {Precision::float64, Sum::mirrored_pairs, store}});
}

/// Keeps only the samples that `taps` read, blurred, and renumbers the taps. An axis that is
/// blurred shrinks, so they read in rising order and stay inside it.
void add_gaussian_for(Recipe& recipe, const Zoom& zoom, const ZoomAxis& axis, Taps& taps) {
  Taps reads;
  std::int32_t last = -1;
  for (std::int64_t i = 0; i < taps.outputs(); ++i) {
    for (Tap& tap : taps[i]) {
      if (std::exchange(last, tap.index) != tap.index) {
        reads.add(tap.index, 1);
        reads.close_output();
      }
      tap.index = static_cast<std::int32_t>(reads.outputs() - 1);
    }
  }
  add_gaussian(recipe, zoom, axis.axis, blurred(zoom, axis, reads));
}

void add_nearest_pass(Recipe& recipe, const Zoom& zoom, const ZoomAxis& axis) {
  const Taps reads = spline_taps(zoom, axis);
  if (axis.sigma == 0) {
    add_nearest(recipe, axis.axis, axis.output, [&](std::int64_t i) { return reads[i][0].index; });
  } else {
    add_gaussian(recipe, zoom, axis.axis, blurred(zoom, axis, reads));
  }
}

/// The slip falls with twice the length, and is then lost in a double's rounding.
bool starts_off(const Zoom& zoom, const ZoomAxis& axis) {
  return zoom.before_1_18 && zoom.order > 1 && zoom.mode == "reflect" && axis.input > 1 &&
         axis.input <= reach_of(poles_of(zoom.order)[0], 1e-9);
}

/// Whether the Gaussian can join the taps that read, so that no sample is blurred and then skipped.
/// It may follow a spline's prefilter if both go on beyond the ends in the same way.
bool blurs_late(const Zoom& zoom, const ZoomAxis& axis) {
  return zoom.order < 2 || (padding_of(zoom) == 0 && !starts_off(zoom, axis));
}

void add_coefficients(Recipe& recipe, const Zoom& zoom, const std::vector<ZoomAxis>& axes) {
  const std::int64_t padding = padding_of(zoom);
  for (const ZoomAxis& axis : axes) {
    if (axis.sigma > 0 && zoom.keeps_last_bits) {
      add_gaussian(recipe, zoom, axis.axis, blurred_where_read(zoom, axis));
    } else if (axis.sigma > 0 && !blurs_late(zoom, axis)) {
      add_float_pass(recipe, zoom, axis.axis, blurred_where_read(zoom, axis), recipe.output.dtype);
    }
  }
  for (const ZoomAxis& axis : axes) {
    const std::int64_t padded = axis.input + (2 * padding);
    if (zoom.mode == "nearest") {
      add_nearest(recipe, axis.axis, padded, [&](std::int64_t i) { return i - padding; });
    } else if (padding > 0) {
      const double fill = is_float(recipe.output.dtype) ? zoom.cval : std::trunc(zoom.cval);
      recipe.add(Gather{axis.axis, window(-padding, padded, axis.input), {fill}});
    }
  }
  using Boundary = SplinePrefilter::Boundary;
  Boundary boundary = zoom.mode == "grid-wrap" ? Boundary::periodic : Boundary::mirror;
  if (zoom.mode == "reflect" || zoom.mode == "nearest") boundary = Boundary::reflect;
  for (const ZoomAxis& axis : axes) {
    const bool in_place = starts_off(zoom, axis);
    recipe.add(SplinePrefilter{axis.axis, in_place ? Boundary::reflect_in_place : boundary,
                               poles_of(zoom.order)});
  }
}

/// Integer ties fall as SciPy's one sum over all axes makes them.
void add_joint_sum(Recipe& recipe, const Zoom& zoom, const std::vector<ZoomAxis>& axes,
                   const Store& store) {
  Joint joint{.arithmetic = {Precision::float64, Sum::plain, store},
              .product = Joint::Product::value_first};
  for (const ZoomAxis& axis : axes) {
    joint.axes.push_back({axis.axis, spline_taps(zoom, axis)});
    if (zoom.order == 1 && axis.sigma > 0)
      add_gaussian_for(recipe, zoom, axis, joint.axes.back().taps);
  }
  if (zoom.mode == "grid-constant" && zoom.cval != 0) add_cast(recipe, {DType::float64});
  for (const auto& [axis, taps] : joint.axes) append_cval(recipe, zoom, axis, taps);
  recipe.add(std::move(joint));
}

/// `constant` replaces the outputs that lie beyond the first or last sample, however slightly.
void fill_outside(Recipe& recipe, const Zoom& zoom, const ZoomAxis& axis, const Store& store) {
  const double fill =
      is_float(store.dtype) ? zoom.cval : round_to_integer(zoom.cval, store.rounding);
  add_blanks(recipe, axis.axis, fill, [&](std::int64_t i) { return !position_of(zoom, axis, i); });
}

}  // namespace

Taps spline_taps(const Zoom& zoom, const ZoomAxis& axis) {
  const std::int64_t length = axis.input + (2 * padding_of(zoom));
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i, taps.close_output()) {
    // An output that is blanked later reads near its neighbours, which keeps rings short.
    const double x = position_of(zoom, axis, i).value_or(2 * i < axis.output ? 0 : length - 1);
    const double knot = std::floor(zoom.order % 2 == 0 ? x + 0.5 : x);
    auto index = static_cast<std::int64_t>(knot) - (zoom.order / 2);
    const std::array weights = leading_weights(zoom.order, x - knot);
    double rest = 1;
    for (const double weight : std::span(weights).first(zoom.order)) {
      taps.add(folded(zoom, index++, length), weight);
      rest -= weight;
    }
    taps.add(folded(zoom, index, length), rest);
  }
  return taps;
}

AxisMap map_of(const Zoom& zoom, const ZoomAxis& axis) {
  const double step = step_of(zoom, axis);
  return zoom.grid_mode ? AxisMap::half_pixel(step) : AxisMap{step, 0};
}

Zoom zoom_of(const Call& call, std::string_view mode) {
  Zoom zoom{.order = static_cast<int>(call.profile().number("order")), .mode = mode};
  if (mode.ends_with("constant")) {
    if (call.fill().size() > 1) call.refuse("takes one --fill value as its cval");
    zoom.cval = call.fill()[0];
  }
  zoom.keeps_last_bits = call.is_rounded_later;
  for (const CallAxis& axis : call.axes) {
    const auto scaled = std::llrint(static_cast<double>(axis.input) * axis.scale);
    zoom.axes.push_back({axis.axis, axis.input, call.by_scale ? scaled : axis.output});
  }
  return zoom;
}

void add_zoom(Recipe& recipe, const Zoom& zoom) {
  const DType dtype = recipe.output.dtype;
  Store store{dtype};
  if (!is_float(dtype))
    store.rounding = dtype == DType::boolean ? Rounding::toward_zero : zoom.rounding;
  const bool in_passes = is_float(dtype) && !zoom.keeps_last_bits;
  // A spline runs along unchanged axes too. That only moves integer ties, unless it starts off.
  std::vector<ZoomAxis> axes = zoom.axes;
  if (zoom.order < 2 || in_passes) {
    std::erase_if(axes, [&](const ZoomAxis& axis) {
      return axis.input == axis.output && !starts_off(zoom, axis);
    });
  }
  if (axes.empty()) return;
  if (zoom.order > 1) add_coefficients(recipe, zoom, axes);
  if (zoom.order > 0 && in_passes) shrink_first(axes);
  if (zoom.order > 0 && !in_passes) add_joint_sum(recipe, zoom, axes, store);
  for (const ZoomAxis& axis : axes) {
    if (zoom.order == 0) {
      add_nearest_pass(recipe, zoom, axis);
    } else if (in_passes) {
      const Taps taps = spline_taps(zoom, axis);
      // A spline's coefficients may lie beyond the type's range where the result does not.
      const bool stays_wide = zoom.order > 1 && &axis != &axes.back();
      add_float_pass(recipe, zoom, axis.axis,
                     blurs_late(zoom, axis) ? blurred(zoom, axis, taps) : taps,
                     stays_wide ? DType::float64 : dtype);
    }
    recipe.maps[axis.axis] = map_of(zoom, axis);
  }
  for (const ZoomAxis& axis : std::views::reverse(axes)) fill_outside(recipe, zoom, axis, store);
  // SciPy reads every sample as a double.
  if (zoom.order == 0 && dtype == DType::int64) {
    add_cast(recipe, {DType::float64});
    add_cast(recipe, store);
  }
}

}  // namespace halfpixel
