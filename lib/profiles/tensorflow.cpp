// TensorFlow's CPU kernels: tf1 calls the operators, and tf.image.resize chooses among them.
// Everything but nearest computes in float32 and returns it unclamped.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "profiles/crop_box.hpp"
#include "profiles/frameworks.hpp"
#include "profiles/reader.hpp"
#include "profiles/tensorflow_grid.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

constexpr Arithmetic plain_sum{Precision::float32, Sum::plain};
constexpr Arithmetic tf_blend{Precision::float32, Sum::lerp};

void multiply_by_reciprocal_of_sum(std::span<Tap> taps) {
  float total = 0;
  for (const Tap& tap : taps) total += static_cast<float>(tap.weight);
  for (Tap& tap : taps) tap.weight = static_cast<float>(tap.weight) * (1 / total);
}

/// The weights come from a table of 1024 steps. Half-pixel centres also change the curve and edges.
Taps table_cubic_taps(const Grid& grid) {
  const double a = grid.half_pixel_centers ? -0.5 : -0.75;
  Taps taps;
  for (std::int64_t i = 0; i < grid.output; ++i) {
    const float source = grid.coordinate(i);
    const float below = std::floor(source);
    const double t = std::rint((source - below) * 1024) / 1024;
    for (int k = -1; k <= 2; ++k) {
      const std::int64_t index = static_cast<std::int64_t>(below) + k;
      const std::int64_t inside = clamp_index(index, grid.input);
      if (index != inside && grid.half_pixel_centers) continue;
      taps.add(inside, static_cast<float>(keys_cubic(k - t, a)));
    }
    if (grid.half_pixel_centers) multiply_by_reciprocal_of_sum(taps.open_output());
    taps.close_output();
  }
  return taps;
}

/// How much of each source pixel an output covers.
Taps area_taps(const Grid& grid) {
  Taps taps;
  for (std::int64_t i = 0; i < grid.output; ++i) {
    const float begin = grid.coordinate(i);
    const float end = grid.coordinate(i + 1);
    const auto last = static_cast<std::int64_t>(std::ceil(end)) - 1;
    for (auto index = static_cast<std::int64_t>(begin); index <= last; ++index) {
      const auto left = static_cast<float>(index);
      const auto right = static_cast<float>(index + 1);
      const bool within_pixel = left < begin && right > end;
      taps.add(clamp_index(index, grid.input),
               within_pixel ? grid.ratio : std::min(right, end) - std::max(left, begin));
    }
    taps.close_output();
  }
  return taps;
}

Recipe operator_recipe(const Call& call, GridFlags flags) {
  const std::string_view mode = call.profile().mode();
  const auto grid_of = [&](const CallAxis& axis) {
    return Grid(axis, {flags.align_corners && axis.input > 1, flags.half_pixel_centers});
  };
  const Plane plane = call.plane();
  const Grid rows = grid_of(plane.height);
  const Grid columns = grid_of(plane.width);

  Recipe recipe(call.input);
  if (mode == "nearest") {
    add_grid_nearest(recipe, rows);
    add_grid_nearest(recipe, columns);
  } else if (mode == "bilinear") {
    recipe.add(Filter{columns.axis, linear_taps(columns), tf_blend});
    recipe.add(Filter{rows.axis, linear_taps(rows), tf_blend});
  } else if (mode == "bicubic") {
    recipe.add(Filter{rows.axis, table_cubic_taps(rows), plain_sum});
    recipe.add(Filter{columns.axis, table_cubic_taps(columns), plain_sum});
  } else {
    Arithmetic mean = plain_sum;
    mean.factor = 1 / (rows.ratio * columns.ratio);
    recipe.add(Filter{columns.axis, area_taps(columns), plain_sum});
    recipe.add(Filter{rows.axis, area_taps(rows), mean});
  }
  for (const Grid& grid : {rows, columns}) {
    recipe.maps[grid.axis] = mode == "area" ? AxisMap::half_pixel(grid.ratio) : grid.map();
  }
  return recipe;
}

/// A filter of the ScaleAndTranslate operator.
struct TensorflowWindow {
  float radius;
  float (*weight)(float distance);
};

template <int Radius>
float lanczos(float x) {
  constexpr float pi = std::numbers::pi_v<float>;
  if (x > Radius) return 0;
  if (x <= 1e-3) return 1;
  return Radius * std::sin(pi * x) * std::sin(pi * x / Radius) / (pi * pi * x * x);
}

float gaussian(float x) { return x < 1.5F ? static_cast<float>(std::exp(-x * x * 2.0)) : 0; }

TensorflowWindow window_of(std::string_view mode) {
  if (mode == "bilinear") return {1, triangle<float>};
  if (mode == "bicubic") return {2, [](float x) { return keys_cubic(x, -0.5F); }};
  if (mode == "mitchellcubic") return {2, mitchell<float>};
  if (mode == "gaussian") return {1.5F, gaussian};
  return mode == "lanczos3" ? TensorflowWindow{3, lanczos<3>} : TensorflowWindow{5, lanczos<5>};
}

Taps window_taps(const CallAxis& axis, TensorflowWindow window, bool antialias) {
  const float step = 1 / (static_cast<float>(axis.output) / static_cast<float>(axis.input));
  const float stretch = antialias ? std::max(step, 1.0F) : 1;
  const float reach = window.radius * stretch;
  const auto inside = [&](float index) {
    return clamp_index(static_cast<std::int64_t>(index), axis.input);
  };
  Taps taps;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    const float centre = (static_cast<float>(i) + 0.5F) * step;
    const std::int64_t last = inside(std::floor(centre + reach - 0.5F));
    for (std::int64_t index = inside(std::ceil(centre - reach - 0.5F)); index <= last; ++index) {
      const float offset = static_cast<float>(index) + 0.5F - centre;
      taps.add(index, window.weight(std::abs(offset * (1 / stretch))));
    }
    multiply_by_reciprocal_of_sum(taps.open_output());
    taps.close_output();
  }
  return taps;
}

/// One axis of crop_and_resize. Returns its coordinates.
std::vector<float> add_cropped_axis(Recipe& recipe, const CallAxis& axis, const RoiAxis& roi,
                                    bool nearest) {
  const auto start = static_cast<float>(roi.start);
  const auto end = static_cast<float>(roi.end);
  const auto last = static_cast<float>(axis.input - 1);
  const bool single = axis.output == 1;
  const float step = (end - start) * last / (single ? 1 : static_cast<float>(axis.output - 1));
  const float first = single ? 0.5F * (start + end) * last : start * last;
  recipe.maps[axis.axis] = {step, first};

  std::vector<float> sources;
  sources.reserve(axis.output);
  for (std::int64_t i = 0; i < axis.output; ++i) {
    sources.push_back(first + (static_cast<float>(i) * step));
  }
  if (nearest) {
    add_nearest(recipe, axis.axis, axis.output,
                [&](std::int64_t i) { return std::round(sources[i]); });
  } else {
    recipe.add(Filter{axis.axis, linear_taps(sources, axis.input), tf_blend});
  }
  return sources;
}

Recipe crop_recipe(const Call& call, GridFlags flags) {
  const std::string_view mode = call.profile().mode();
  if ((mode != "nearest" && mode != "bilinear") || flags.align_corners ||
      flags.half_pixel_centers) {
    call.refuse("takes --roi as crop_and_resize: nearest or bilinear, with no keys");
  }
  const std::vector<RoiAxis> box = crop_box(call);
  const Plane plane = call.plane();
  Recipe recipe(call.input);
  const auto columns = add_cropped_axis(recipe, plane.width, box[1], mode == "nearest");
  const auto rows = add_cropped_axis(recipe, plane.height, box[0], mode == "nearest");
  add_cast(recipe, {DType::float32});
  add_extrapolation(recipe, plane.width, columns, crop_fill(call));
  add_extrapolation(recipe, plane.height, rows, crop_fill(call));
  return recipe;
}

void require_numbers(const Call& call) {
  if (call.input.dtype == DType::boolean) call.refuse("does not take bool; --cast uint8 first");
}

Recipe tf1_recipe(const Call& call) {
  require_numbers(call);
  const GridFlags flags = exclusive_grid_flags(call);
  if (!call.roi.empty()) return crop_recipe(call, flags);
  if (call.profile().mode() == "area" && flags.half_pixel_centers) {
    call.refuse("area has no half_pixel_centers: it is centred without it");
  }
  return operator_recipe(call, flags);
}

std::string tf1_code(const Call& call) {
  if (call.roi.empty()) return tf1_operator_code(call);
  return concat("y = tf.compat.v1.image.crop_and_resize(x, [", box_code(crop_box(call)),
                "] * len(x), range(len(x)), ", height_and_width(call), ", method=\"",
                call.profile().mode(), "\", extrapolation_value=", call.fill()[0], ")");
}

Recipe tf_recipe(const Call& call) {
  require_numbers(call);
  const std::string_view mode = call.profile().mode();
  const bool antialias = call.profile().toggle("antialias");
  if (mode == "area") return operator_recipe(call, {});
  const GridFlags centred{.half_pixel_centers = true};
  if (mode == "nearest" || (!antialias && (mode == "bilinear" || mode == "bicubic"))) {
    return operator_recipe(call, centred);
  }
  Recipe recipe(call.input);
  for (const Grid& grid : plane_grids(call, centred, recipe)) {
    recipe.add(Filter{grid.axis, window_taps(grid, window_of(mode), antialias), plain_sum});
  }
  return recipe;
}

std::string tf_code(const Call& call) {
  const Profile& profile = call.profile();
  return concat("y = tf.image.resize(x, ", height_and_width(call), ", method=\"", profile.mode(),
                "\"", profile.toggle("antialias") ? ", antialias=True" : "", ")");
}

/// Integers go to 0..1, and come back multiplied by half a level more than their largest value.
Luma tf_luma(DType dtype) {
  const double white = white_of(dtype);
  const Arithmetic sum{Precision::float32,
                       Sum::plain,
                       {dtype, Rounding::toward_zero},
                       0,
                       is_float(dtype) ? 1 : white + 0.5};
  return {{0.2989, 0.587, 0.114}, sum, 1 / white};
}

Conventions tf_conventions(const Profile& /*profile*/) {
  return {.luma = tf_luma, .reader = "tf", .layouts = {"HWC", "NHWC"}};
}

}  // namespace

const Framework& tf1_framework() {
  static const Framework framework{
      .name = "tf1",
      .title = "TensorFlow 2.22, tf.compat.v1",
      .default_mode = "bilinear",
      .modes = {{"nearest", Family::nearest},
                {"bilinear", Family::linear},
                {"bicubic", Family::cubic},
                {"area", Family::area}},
      .keys = grid_keys(),
      .recipe = tf1_recipe,
      .code = tf1_code,
      .conventions = tf_conventions,
      .takes_roi = true,
  };
  return framework;
}

const Framework& tf_framework() {
  static const Framework framework{
      .name = "tf",
      .title = "TensorFlow 2.22",
      .default_mode = "bilinear",
      .modes = {{"nearest", Family::nearest},
                {"bilinear", Family::linear},
                {"bicubic", Family::cubic},
                {"area", Family::area},
                {"lanczos3", Family::lanczos},
                {"lanczos5", Family::lanczos},
                {"gaussian"},
                {"mitchellcubic"}},
      .keys = {{"antialias", Key::Kind::toggle, "false"}},
      .recipe = tf_recipe,
      .code = tf_code,
      .conventions = tf_conventions,
      .readers = tf_readers,
  };
  return framework;
}

}  // namespace halfpixel
