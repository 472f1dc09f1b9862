#include "profiles/openvino_interpolate.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "profiles/onnx_taps.hpp"
#include "recipe/build.hpp"

namespace halfpixel::openvino {
namespace {

bool is_pillow(const Interpolate& node) { return node.mode.ends_with("_pillow"); }

std::vector<OnnxAxis> axes_of(const Call& call, const Interpolate& node) {
  std::vector<OnnxAxis> axes;
  for (const CallAxis& given : node.axes) {
    const auto input = static_cast<float>(given.input);
    OnnxAxis axis{given.axis, given.input, given.output, static_cast<float>(given.scale)};
    if (call.by_scale) {
      axis.output = static_cast<std::int64_t>((static_cast<float>(given.scale) + 1e-6F) * input);
    }
    if (axis.output == 0) call.refuse("leaves nothing of an axis of length ", axis.input);
    if (!call.by_scale || is_pillow(node)) axis.scale = static_cast<float>(axis.output) / input;
    axes.push_back(axis);
  }
  return axes;
}

/// Only the plug-in's own kernels work out the step of `align_corners` first.
std::vector<double> coordinates_of(const OnnxAxis& axis, Coord coord, bool in_plugin = true) {
  const auto length = static_cast<float>(axis.output);
  std::vector<double> coordinates(axis.output);
  for (std::int64_t i = 0; i < axis.output; ++i) {
    if (axis.output == axis.input) {
      coordinates[i] = static_cast<double>(i);
    } else if (in_plugin && coord == Coord::align_corners && axis.output > 1) {
      coordinates[i] = static_cast<float>(i) * (static_cast<float>(axis.input - 1) / (length - 1));
    } else {
      coordinates[i] = onnx_coordinate(coord, axis, i, length);
    }
  }
  return coordinates;
}

Taps cubic_taps(std::span<const double> coordinates, std::int64_t length, float a) {
  Taps taps;
  for (const double x : coordinates) {
    const auto t = static_cast<float>(x - std::floor(x));
    auto index = static_cast<std::int64_t>(std::floor(x)) - 1;
    for (const float weight : {a * (t - 1) * (t - 1) * t, cubic_near(t, a),
                               (((-a - 2) * t + (2 * a + 3)) * t - a) * t, -a * t * t * (t - 1)}) {
      taps.add(clamp_index(index++, length), weight);
    }
    taps.close_output();
  }
  return taps;
}

float pillow_cubic(float x) {
  x = std::abs(x);
  if (x < 1) return static_cast<float>(cubic_near<double>(x, -0.5));
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5F : 0;
}

Taps pillow_taps(const OnnxAxis& axis, bool cubic) {
  const auto scale = static_cast<float>(axis.scale);
  const float stretch = std::max(1 / scale, 1.0F);
  const float radius = cubic ? 2 * stretch : stretch;
  const auto rounded = [](float x) { return static_cast<std::int64_t>(std::floor(x + 0.5F)); };
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const float centre = (static_cast<float>(i) + 0.5F) / scale;
    const auto first = std::max<std::int64_t>(rounded(centre - radius), 0);
    const auto end = std::min(rounded(centre + radius), axis.input);
    for (std::int64_t index = first; index < end; ++index) {
      const float distance = (static_cast<float>(index) - centre + 0.5F) * (1 / stretch);
      taps.add(index, cubic ? pillow_cubic(distance) : triangle(distance));
    }
    normalize<float>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

/// The triangle of `linear` on volumes. Antialiasing also narrows it on an enlarged axis.
Taps triangle_taps(const OnnxAxis& axis, std::span<const double> coordinates, bool antialias) {
  const float slope = antialias ? static_cast<float>(axis.scale) : 1;
  const auto radius = static_cast<std::int64_t>(axis.scale > 1 ? 2 : std::ceil(2 / slope));
  Taps taps;
  for (const double x : coordinates) {
    const std::int64_t centre = std::llround(x);
    const std::int64_t last = clamp_index(centre + radius, axis.input);
    for (std::int64_t index = clamp_index(centre - radius, axis.input); index <= last; ++index) {
      const float weight =
          slope * triangle(slope * (static_cast<float>(x) - static_cast<float>(index)));
      if (weight != 0) taps.add(index, weight);
    }
    if (taps.open_output().empty()) taps.add(last, 0);
    taps.close_output();
  }
  return taps;
}

/// `linear` and `cubic` have only scalar code for volumes, which truncates.
void add_volume(Recipe& recipe, const Call& call, const Interpolate& node,
                const std::vector<OnnxAxis>& axes, DType stored) {
  const bool cubic = node.mode == "cubic";
  if (cubic && (call.input.dtype == DType::int32 || call.input.dtype == DType::int64)) {
    call.refuse("has no cubic for volumes of ", call.input.dtype);
  }
  const Store store{stored, Rounding::toward_zero, Overflow::wrap};
  Joint joint{.arithmetic = {Precision::float32, Sum::plain, store},
              .mean = cubic ? Joint::Mean::none : Joint::Mean::weights};
  for (const OnnxAxis& axis : axes) {
    const std::vector<double> coordinates = coordinates_of(axis, node.coord, !cubic);
    recipe.maps[axis.axis] = map_through(axis, coordinates);
    joint.axes.push_back(
        {axis.axis, cubic ? four_cubic_taps(coordinates, axis.input, node.cube_coeff, false)
                          : triangle_taps(axis, coordinates, node.antialias)});
  }
  recipe.add(std::move(joint));
}

/// One pass of `linear`, `linear_onnx` or `cubic`.
Taps interpolating_taps(const Interpolate& node, const OnnxAxis& axis,
                        std::span<const double> coordinates) {
  if (node.mode == "cubic") return cubic_taps(coordinates, axis.input, node.cube_coeff);
  Taps taps = clamped_linear_taps(coordinates, axis.input);
  const bool is_height = node.axes.size() > 1 && axis.axis == node.axes.end()[-2].axis;
  // Of each two products, the kernel rounds the right, the upper and the far one.
  return is_height ? taps : reversed(std::move(taps));
}

void add_passes(Recipe& recipe, const Interpolate& node, const std::vector<OnnxAxis>& axes,
                DType stored) {
  const Coord coord = is_pillow(node) ? Coord::half_pixel : node.coord;
  const Sum sum = is_pillow(node) && axes.size() == 1 ? Sum::plain : Sum::fused;
  for (const OnnxAxis& axis : axes | std::views::reverse) {
    if (axis.output == axis.input && (is_pillow(node) || node.mode == "nearest")) continue;
    const std::vector<double> coordinates = coordinates_of(axis, coord, node.rank <= 5);
    recipe.maps[axis.axis] = map_through(axis, coordinates);
    if (node.mode == "nearest") {
      const Nearest rule = node.nearest.value_or(axis.scale < 1 ? Nearest::ceil : Nearest::floor);
      add_nearest(recipe, axis.axis, axis.output,
                  [&](std::int64_t i) { return nearest_index(coordinates[i], rule); });
      continue;
    }
    const bool rounds = is_pillow(node) || axis.axis == axes.front().axis;
    recipe.add(Filter{axis.axis,
                      is_pillow(node) ? pillow_taps(axis, node.mode == "bicubic_pillow")
                                      : interpolating_taps(node, axis, coordinates),
                      {Precision::float32, sum, {rounds ? stored : DType::float32}}});
  }
}

}  // namespace

Recipe interpolate(const Call& call, const Interpolate& node) {
  using enum DType;
  call.require_dtype({float32, float16, float64, uint8, int8, int32, int64});
  const std::vector<OnnxAxis> axes = axes_of(call, node);
  if (node.rank > 4 && is_pillow(node)) call.refuse("has its Pillow modes only for two axes");
  const DType dtype = call.input.dtype;
  // The kernels for 8 bits need at least four axes.
  const DType stored = size_of(dtype) == 1 && node.rank > 3 ? dtype : float32;

  Recipe recipe(call.input);
  if (dtype != float16) add_cast(recipe, {stored});
  if (node.rank > 4 && (node.mode == "linear" || node.mode == "cubic")) {
    add_volume(recipe, call, node, axes, stored);
  } else {
    add_passes(recipe, node, axes, stored);
  }
  add_cast(recipe, {dtype});
  return recipe;
}

}  // namespace halfpixel::openvino
