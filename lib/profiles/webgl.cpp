// The Resize shader of ONNX Runtime Web's WebGL backend, as SwiftShader runs it.
#include <algorithm>
#include <cmath>

#include "profiles/frameworks.hpp"
#include "profiles/onnx_operator.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

OnnxAxis webgl_axis_of(const Call& call, const CallAxis& given) {
  const auto input = static_cast<double>(given.input);
  const double scale =
      call.by_scale ? static_cast<float>(given.scale) : static_cast<double>(given.output) / input;
  const auto output = call.by_scale ? static_cast<std::int64_t>(scale * input) : given.output;
  if (output == 0) call.refuse("leaves nothing of an axis of length ", given.input);
  return {given.axis, given.input, output, scale};
}

/// The scale is printed into the shader, whose compiler keeps only the digits that fit 32 bits.
float as_shader_constant(double scale) {
  constexpr double most_before_a_digit = 429496728;
  double power = 1;
  while (std::floor(scale * power) <= most_before_a_digit) power *= 10;
  return static_cast<float>(std::floor(scale * power) / power);
}

/// A tensor too tall for one column of texels is laid out with two of its outer slices to a row,
/// and an odd last slice is lost. The limit is SwiftShader's.
void check_texture(const Call& call, std::int64_t height, std::int64_t width) {
  constexpr std::int64_t longest_side = 16384;
  const Plane plane = call.plane();
  const std::int64_t planes =
      element_count(call.input.shape) / plane.height.input / plane.width.input;
  const std::int64_t slices = planes > plane.channels ? planes / plane.channels : planes;
  const std::int64_t rows = planes * (height + (height % 2));
  if (rows > longest_side && rows * (width + (width % 2)) / slices <= longest_side &&
      slices % 2 == 1) {
    throw NoRightAnswer(concat("onnxruntime-webgl corrupts the last of ", slices,
                               " slices of a tensor so tall and narrow"));
  }
}

/// The shader mixes up rows and columns, so the `other` axis decides two of its modes.
std::vector<double> coordinates_of(const OnnxAxis& axis, const OnnxAxis& other, Coord coord) {
  if (coord == Coord::align_corners && other.output == 1) {
    throw NoRightAnswer("onnxruntime-webgl divides by zero under align_corners at length 1");
  }
  const float step = coord == Coord::align_corners ? static_cast<float>(other.input - 1) /
                                                         static_cast<float>(other.output - 1)
                                                   : 1 / as_shader_constant(axis.scale);
  const float half = coord == Coord::align_corners || coord == Coord::asymmetric ? 0 : 0.5F;
  std::vector<double> coordinates(axis.output);
  if (coord == Coord::pytorch_half_pixel && other.output == 1) return coordinates;
  for (std::int64_t i = 0; i < axis.output; ++i) {
    coordinates[i] = (static_cast<float>(i) + half) * step - half;
  }
  if (coordinates.back() >= static_cast<double>(axis.input)) {
    throw NoRightAnswer(
        "onnxruntime-webgl swaps the axes under align_corners, and at these sizes it reads outside "
        "the input");
  }
  return coordinates;
}

void add_pass(Recipe& recipe, const OnnxAxis& axis, std::span<const double> coordinates,
              Store store) {
  Taps taps;
  for (const double x : coordinates) {
    const auto t = static_cast<float>(x - std::floor(x));
    taps.add(clamp_index(static_cast<std::int64_t>(x), axis.input), 1 - t);
    taps.add(clamp_index(static_cast<std::int64_t>(std::ceil(x)), axis.input), t);
    taps.close_output();
  }
  recipe.maps[axis.axis] = map_through(axis, coordinates);
  recipe.add(Filter{axis.axis, std::move(taps), {Precision::float32, Sum::lerp, store}});
}

Recipe webgl_recipe(const Call& call) {
  using enum DType;
  call.require_dtype({float32, float64, uint8, int8, uint16, int16, int32, boolean});
  const Plane plane = call.plane();
  const OnnxAxis height = webgl_axis_of(call, plane.height);
  const OnnxAxis width = webgl_axis_of(call, plane.width);
  if (height.scale == 1 && width.scale == 1) {
    call.refuse("fails at an unchanged size: that shader does not compile");
  }
  check_texture(call, height.input, width.input);
  check_texture(call, height.output, width.output);
  const Coord coord = coord_of(call.profile());
  Recipe recipe(call.input);
  add_pass(recipe, width, coordinates_of(width, height, coord), {});
  add_pass(recipe, height, coordinates_of(height, width, coord),
           {call.input.dtype, Rounding::toward_zero});
  return recipe;
}

std::string webgl_code(const Call& call) {
  return concat(
      "const { y } = await (await ort.InferenceSession.create(model, { executionProviders: "
      "[\"webgl\"] })).run({ x });  // x is NCHW; in Python, the model is ",
      onnx_model_code(call, 11, channels_first_order(call)));
}

}  // namespace

const Framework& webgl_framework() {
  using enum Coord;
  static const Framework framework{
      .name = "onnxruntime-webgl",
      .title = "ONNX Runtime Web 1.31, WebGL",
      .default_mode = "linear",
      .modes = {{"linear", Family::linear}},
      .keys = {coordinate_key({half_pixel, pytorch_half_pixel, align_corners, asymmetric})},
      .recipe = webgl_recipe,
      .code = webgl_code,
      .conventions = [](const Profile&) { return Conventions{.layouts = {"NCHW"}}; },
  };
  return framework;
}

}  // namespace halfpixel
