// OpenVINO's Interpolate-11 on the CPU, compiled for float32 inference.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "profiles/frameworks.hpp"
#include "profiles/onnx_taps.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

bool is_pillow(const Call& call) { return call.profile().mode().ends_with("_pillow"); }

std::vector<OnnxAxis> openvino_axes(const Call& call) {
  std::vector<OnnxAxis> axes;
  for (const CallAxis& given : call.spatial()) {
    const auto input = static_cast<float>(given.input);
    OnnxAxis axis{given.axis, given.input, given.output, static_cast<float>(given.scale)};
    if (call.by_scale) {
      axis.output = static_cast<std::int64_t>((static_cast<float>(given.scale) + 1e-6F) * input);
    }
    if (axis.output == 0) call.refuse("leaves nothing of an axis of length ", axis.input);
    if (!call.by_scale || is_pillow(call)) axis.scale = static_cast<float>(axis.output) / input;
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

float cube_coeff(const Profile& profile) {
  return static_cast<float>(profile.number("cube_coeff"));
}

/// `linear` and `cubic` have only scalar code for volumes, which truncates.
void add_volume(Recipe& recipe, const Call& call, const std::vector<OnnxAxis>& axes, DType stored) {
  const Profile& profile = call.profile();
  const bool cubic = profile.mode() == "cubic";
  if (cubic && (call.input.dtype == DType::int32 || call.input.dtype == DType::int64)) {
    call.refuse("has no cubic for volumes of ", call.input.dtype);
  }
  const Store store{stored, Rounding::toward_zero, Overflow::wrap};
  Joint joint{.arithmetic = {Precision::float32, Sum::plain, store},
              .mean = cubic ? Joint::Mean::none : Joint::Mean::weights};
  for (const OnnxAxis& axis : axes) {
    const std::vector<double> coordinates = coordinates_of(axis, coord_of(profile), !cubic);
    recipe.maps[axis.axis] = map_through(axis, coordinates);
    joint.axes.push_back(
        {axis.axis, cubic ? four_cubic_taps(coordinates, axis.input, cube_coeff(profile), false)
                          : triangle_taps(axis, coordinates, profile.toggle("antialias"))});
  }
  recipe.add(std::move(joint));
}

/// One pass of `linear`, `linear_onnx` or `cubic`.
Taps interpolating_taps(const Call& call, const OnnxAxis& axis,
                        std::span<const double> coordinates) {
  if (call.profile().mode() == "cubic") {
    return cubic_taps(coordinates, axis.input, cube_coeff(call.profile()));
  }
  Taps taps = clamped_linear_taps(coordinates, axis.input);
  // Of each two products, the kernel rounds the right, the upper and the far one.
  return axis.axis == call.axis_of('H') ? taps : reversed(std::move(taps));
}

void add_passes(Recipe& recipe, const Call& call, const std::vector<OnnxAxis>& axes, DType stored) {
  const Profile& profile = call.profile();
  const Coord coord = is_pillow(call) ? Coord::half_pixel : coord_of(profile);
  const Sum sum = is_pillow(call) && axes.size() == 1 ? Sum::plain : Sum::fused;
  for (const OnnxAxis& axis : axes | std::views::reverse) {
    if (axis.output == axis.input && (is_pillow(call) || profile.mode() == "nearest")) continue;
    const std::vector<double> coordinates = coordinates_of(axis, coord);
    recipe.maps[axis.axis] = map_through(axis, coordinates);
    if (profile.mode() == "nearest") {
      Nearest rule = axis.scale < 1 ? Nearest::ceil : Nearest::floor;
      if (profile.value("nearest_mode") != "simple") rule = nearest_of(profile);
      add_nearest(recipe, axis.axis, axis.output,
                  [&](std::int64_t i) { return nearest_index(coordinates[i], rule); });
      continue;
    }
    const bool rounds = is_pillow(call) || axis.axis == axes.front().axis;
    recipe.add(Filter{axis.axis,
                      is_pillow(call) ? pillow_taps(axis, profile.mode() == "bicubic_pillow")
                                      : interpolating_taps(call, axis, coordinates),
                      {Precision::float32, sum, {rounds ? stored : DType::float32}}});
  }
}

Recipe openvino_recipe(const Call& call) {
  using enum DType;
  call.require_dtype({float32, float16, float64, uint8, int8, int32, int64});
  const std::vector<OnnxAxis> axes = openvino_axes(call);
  if (axes.size() == 3 && is_pillow(call)) call.refuse("has its Pillow modes only for two axes");
  const std::string_view mode = call.profile().mode();
  const DType dtype = call.input.dtype;
  // The kernels for 8 bits need at least four axes.
  const DType stored = size_of(dtype) == 1 && axes.size() > 1 ? dtype : float32;

  Recipe recipe(call.input);
  if (dtype != float16) add_cast(recipe, {stored});
  if (axes.size() == 3 && (mode == "linear" || mode == "cubic")) {
    add_volume(recipe, call, axes, stored);
  } else {
    add_passes(recipe, call, axes, stored);
  }
  add_cast(recipe, {dtype});
  return recipe;
}

std::string openvino_code(const Call& call) {
  const Profile& profile = call.profile();
  // Users give a tensor without a batch or channels the axes that it lacks.
  const auto order = call.layout == "NHWC" ? std::vector<int>{} : channels_first_order(call);
  const TurningCode turn(order);
  std::vector<std::string> geometry;
  std::vector<int> axes;
  for (const CallAxis& axis : call.spatial()) {
    geometry.push_back(call.by_scale ? to_text(axis.scale) : to_text(axis.output));
    axes.push_back(order.empty() ? axis.axis : 2 + static_cast<int>(axes.size()));
  }
  std::string options;
  for (const Key& key : profile.framework().keys) {
    const std::string& value = profile.value(key.name);
    if (value == key.fallback) continue;
    const std::string_view quote = key.kind == Key::Kind::choice ? "\"" : "";
    options += concat(", ", key.name, "=", quote, value == "true" ? "True" : value, quote);
  }
  return concat("t = x", turn.forth,
                "; p = ov.opset11.parameter(t.shape, t.dtype); y = ov.compile_model(ov.Model(",
                "ov.opset11.interpolate(p, np.array([", join(geometry, ", "), "], np.",
                call.by_scale ? "float32" : "int64", "), \"", profile.mode(), "\", \"",
                call.by_scale ? "scales" : "sizes", "\", axes=[", join(axes, ", "), "]", options,
                "), [p]), \"CPU\", {\"INFERENCE_PRECISION_HINT\": \"f32\"})(t)[0]", turn.back);
}

std::vector<Key> keys() {
  using enum Coord;
  Key nearest_mode = nearest_mode_key();
  nearest_mode.values.emplace_back("simple");
  return {coordinate_key(
              {half_pixel, pytorch_half_pixel, align_corners, asymmetric, tf_half_pixel_for_nn}),
          nearest_mode,
          {"antialias", Key::Kind::toggle, "false"},
          {"cube_coeff", Key::Kind::number, "-0.75", {"-0.75", "-0.5"}}};
}

}  // namespace

const Framework& openvino_framework() {
  static const Framework framework{
      .name = "openvino",
      .title = "OpenVINO 2026.5",
      .default_mode = "nearest",
      .modes = {{"nearest", Family::nearest},
                {"linear", Family::linear},
                {"linear_onnx", Family::linear},
                {"cubic", Family::cubic},
                {"bilinear_pillow", Family::linear},
                {"bicubic_pillow", Family::cubic}},
      .keys = keys(),
      .recipe = openvino_recipe,
      .code = openvino_code,
      .caveat =
          "this holds for an Interpolate node built by hand, as in the code; a model "
          "imported from ONNX loses its antialiasing there",
  };
  return framework;
}

}  // namespace halfpixel
