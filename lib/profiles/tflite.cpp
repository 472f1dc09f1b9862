// TFLite (LiteRT). It computes on stored values, so the scale and zero point play no part.
#include <algorithm>
#include <cmath>

#include "profiles/frameworks.hpp"
#include "profiles/tensorflow_grid.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

/// The optimized kernel for one-byte types steps in 16-bit fixed point, rounded up.
void add_fixed_point_nearest(Recipe& recipe, const Grid& grid) {
  const std::int64_t step = ((grid.input << 16) / grid.output) + 1;
  add_nearest(recipe, grid.axis, grid.output, [&](std::int64_t i) { return (i * step) >> 16; });
}

/// Left of the first pixel both taps read it, with one weight below zero.
Taps builtin_float_taps(const Grid& grid) {
  Taps taps;
  for (std::int64_t i = 0; i < grid.output; ++i) {
    const float source = grid.coordinate(i);
    const std::int64_t low = clamp_index(static_cast<std::int64_t>(source), grid.input);
    add_blend(taps, low, clamp_index(static_cast<std::int64_t>(std::ceil(source)), grid.input),
              source - static_cast<float>(low));
  }
  return taps;
}

void add_builtin_uint8(Recipe& recipe, const Grid& rows, const Grid& columns, bool reference) {
  Joint corners{
      {{rows.axis, builtin_float_taps(rows)}, {columns.axis, builtin_float_taps(columns)}},
      {Precision::float32, Sum::plain, {DType::uint8, Rounding::toward_zero}}};
  corners.arithmetic.bias = 0.5;
  if (reference) {
    std::ranges::reverse(corners.axes);
    corners.product = Joint::Product::value_first;
    corners.multiplies_last_first = true;
  }
  recipe.add(std::move(corners));
}

/// The step is rounded to 1/1024, so positions drift along the axis. Sets the axis's map.
Taps drifting_taps(const Grid& grid, Recipe& recipe) {
  constexpr std::int64_t one = 1024;
  const int corner = grid.align_corners && grid.output > 1 ? 1 : 0;
  const std::int64_t steps = grid.output - corner;
  const std::int64_t step = (one * (grid.input - corner) + steps / 2) / steps;
  const std::int64_t first = grid.half_pixel_centers ? (step / 2) - (one / 2) : 0;
  if (grid.input >= 1 << 21 || (first + step * (grid.output - 1)) / one >= grid.input) {
    throw NoRightAnswer(concat("tflite's built-in ", recipe.input.dtype,
                               " bilinear reads past the end of an axis that goes from ",
                               grid.input, " to ", grid.output));
  }
  recipe.maps[grid.axis] = {static_cast<double>(step) / one, static_cast<double>(first) / one};

  Taps taps;
  for (std::int64_t i = 0; i < grid.output; ++i) {
    const std::int64_t source = std::max<std::int64_t>(first + (i * step), 0);
    const auto weight = static_cast<double>(source % one);
    taps.add(source / one, one - weight);
    taps.add(clamp_index((source + one - 1) / one, grid.input), weight);
    taps.close_output();
  }
  return taps;
}

void add_builtin_signed(Recipe& recipe, const Grid& rows, const Grid& columns) {
  const DType dtype = recipe.input.dtype;
  Arithmetic last = fixed_point(20, dtype, Rounding::half_away);
  if (dtype == DType::int16) last.precision = Precision::int64;
  recipe.add(Filter{columns.axis, drifting_taps(columns, recipe), fixed_point(0, DType::int32)});
  recipe.add(Filter{rows.axis, drifting_taps(rows, recipe), last});
}

/// Weights of 8-bit types are whole 2048ths.
Taps xnnpack_taps(const Grid& grid, bool whole) {
  const float offset = grid.half_pixel_centers ? (0.5F * grid.ratio) - 0.5F : 0;
  const float last = static_cast<float>(grid.input - 1);
  Taps taps;
  for (std::int64_t i = 0; i < grid.output; ++i) {
    float source = (static_cast<float>(i) * grid.ratio) + offset;
    if (grid.half_pixel_centers) source = std::clamp(source, 0.0F, last);
    const auto low = static_cast<std::int64_t>(source);
    const float t = source - static_cast<float>(low);
    const float weight = whole ? std::rint(t * 2048) : t;
    taps.add(clamp_index(low, grid.input), (whole ? 2048 : 1) - weight);
    taps.add(clamp_index(low + 1, grid.input), weight);
    taps.close_output();
  }
  return taps;
}

void add_xnnpack(Recipe& recipe, const Grid& rows, const Grid& columns) {
  const DType dtype = recipe.input.dtype;
  const bool whole = !is_float(dtype);
  constexpr Arithmetic blend{Precision::float32, Sum::lerp};
  recipe.add(Filter{columns.axis, xnnpack_taps(columns, whole),
                    whole ? fixed_point(0, DType::int32) : blend});
  recipe.add(Filter{rows.axis, xnnpack_taps(rows, whole), whole ? fixed_point(22, dtype) : blend});
}

Recipe nearest_recipe(const Call& call) {
  const std::int64_t bytes = size_of(call.input.dtype);
  if (bytes > 4) call.refuse("does not take ", call.input.dtype, "; --cast changes the type first");
  const GridFlags flags = grid_flags(call.profile());
  const bool in_fixed_point = bytes == 1 && !flags.align_corners && !flags.half_pixel_centers &&
                              call.profile().value("kernel") != "reference";
  Recipe recipe(call.input);
  for (const Grid& grid : plane_grids(call, flags, recipe)) {
    (in_fixed_point ? add_fixed_point_nearest : add_grid_nearest)(recipe, grid);
  }
  return recipe;
}

Recipe tflite_recipe(const Call& call) {
  if (call.profile().mode() == "nearest") return nearest_recipe(call);
  call.require_dtype({DType::float32, DType::uint8, DType::int8, DType::int16});

  const DType dtype = call.input.dtype;
  const std::string& kernel = call.profile().value("kernel");
  const bool delegated = kernel == "xnnpack" && dtype != DType::int16;
  GridFlags flags = delegated ? grid_flags(call.profile()) : exclusive_grid_flags(call);
  // XNNPACK takes both flags, and then aligns corners.
  if (flags.both()) flags.half_pixel_centers = false;

  Recipe recipe(call.input);
  const std::vector<Grid> grids = plane_grids(call, flags, recipe);
  const Grid& rows = grids[0];
  const Grid& columns = grids[1];
  if (delegated) {
    add_xnnpack(recipe, rows, columns);
  } else if (dtype == DType::uint8) {
    add_builtin_uint8(recipe, rows, columns, kernel == "reference");
  } else if (dtype == DType::float32) {
    for (const Grid& grid : {columns, rows}) {
      recipe.add(Filter{grid.axis, linear_taps(grid), {Precision::float32, Sum::plain}});
    }
  } else {
    add_builtin_signed(recipe, rows, columns);
  }
  return recipe;
}

std::string tflite_code(const Call& call) {
  const std::string& kernel = call.profile().value("kernel");
  std::string code = tf1_operator_code(call) + "  # convert with tf.lite.TFLiteConverter";
  if (kernel == "xnnpack") return code;
  return concat(code, "; run with OpResolverType.BUILTIN_",
                kernel == "reference" ? "REF" : "WITHOUT_DEFAULT_DELEGATES");
}

}  // namespace

const Framework& tflite_framework() {
  static const Framework framework{
      .name = "tflite",
      .title = "TFLite (LiteRT 2.4)",
      .default_mode = "bilinear",
      .modes = {{"nearest", Family::nearest}, {"bilinear", Family::linear}},
      .keys = grid_keys(
          {{"kernel", Key::Kind::choice, "xnnpack", {"xnnpack", "optimized", "reference"}}}),
      .recipe = tflite_recipe,
      .code = tflite_code,
      .conventions = [](const Profile&) { return Conventions{.layouts = {"NHWC"}}; },
  };
  return framework;
}

}  // namespace halfpixel
