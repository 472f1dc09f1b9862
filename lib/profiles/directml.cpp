// DirectML's RESAMPLE1 operator, as its reference page defines it:
// output = (input + input offset) * scale + output offset.
#include <algorithm>
#include <cmath>
#include <limits>

#include "profiles/frameworks.hpp"
#include "profiles/onnx_taps.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

/// The operator's three arrays, with an entry for each axis, and the output's lengths.
struct Resample {
  Shape lengths;
  std::vector<double> scales;
  std::vector<double> input_offsets;
  std::vector<double> output_offsets;
};

/// Puts a key's values over `values`. It has one for every axis, or for the resized ones.
std::vector<double> with_key(const Call& call, std::string_view key, std::vector<double> values) {
  const std::vector<double> given = call.profile().numbers(key);
  std::vector<int> axes;
  for (const CallAxis& axis : call.axes) {
    if (given.size() == values.size() || axis.changes() || call.is_spatial(axis.axis)) {
      axes.push_back(axis.axis);
    }
  }
  if (given.size() > 1 && given.size() != axes.size()) {
    call.refuse("needs 1, ", axes.size(), " or ", values.size(), " values in ", key);
  }
  for (std::size_t k = 0; k < axes.size() && !given.empty(); ++k) {
    values[axes[k]] = given[k % given.size()];
  }
  for (double& value : values) {
    if (std::abs(value) > std::numeric_limits<float>::max()) call.refuse(key, " must fit a float");
    value = static_cast<float>(value);
  }
  return values;
}

Resample resample_of(const Call& call) {
  const std::size_t rank = call.axes.size();
  if (rank > 4) call.refuse("takes at most 4 axes, not ", rank);
  Resample resample;
  for (const CallAxis& axis : call.axes) {
    const auto input = static_cast<float>(axis.input);
    const auto scale = static_cast<float>(axis.scale);
    // The caller picks the length. This is the one that ONNX Runtime asks for.
    const auto length = call.by_scale ? static_cast<std::int64_t>(scale * input) : axis.output;
    if (length == 0) call.refuse("leaves nothing of an axis of length ", axis.input);
    resample.lengths.push_back(length);
    resample.scales.push_back(call.by_scale ? scale : static_cast<float>(length) / input);
  }
  resample.scales = with_key(call, "scales", resample.scales);
  if (std::ranges::min(resample.scales) <= 0) call.refuse("needs scales above zero");
  resample.input_offsets = with_key(call, "input_pixel_offsets", std::vector(rank, 0.5));
  resample.output_offsets = with_key(call, "output_pixel_offsets", std::vector(rank, -0.5));
  return resample;
}

Recipe directml_recipe(const Call& call) {
  call.require_dtype({DType::float32, DType::float16});
  const Resample resample = resample_of(call);
  Recipe recipe(call.input);
  for (int axis = static_cast<int>(call.axes.size()) - 1; axis >= 0; --axis) {
    const std::int64_t n = call.input.shape[axis];
    const std::int64_t m = resample.lengths[axis];
    const double scale = resample.scales[axis];
    const auto coordinate = [&](std::int64_t i) {
      return (static_cast<double>(i) - resample.output_offsets[axis]) / scale -
             resample.input_offsets[axis];
    };
    if (m == n && scale == 1 && coordinate(0) == 0) continue;
    recipe.maps[axis] = {1 / scale, coordinate(0)};
    if (call.profile().mode() == "linear") {
      recipe.add(Filter{axis, linear_taps_along(recipe.maps[axis], n, m)});
    } else {
      add_nearest(recipe, axis, m, [&](std::int64_t i) {
        return nearest_index(std::clamp(coordinate(i), 0.0, static_cast<double>(n)),
                             Nearest::round_prefer_ceil);
      });
    }
  }
  add_cast(recipe, {call.input.dtype});
  return recipe;
}

std::string directml_code(const Call& call) {
  const Resample resample = resample_of(call);
  return concat("const FLOAT scales[] = {", join(resample.scales, ", "), "}, input_offsets[] = {",
                join(resample.input_offsets, ", "), "}, output_offsets[] = {",
                join(resample.output_offsets, ", "),
                "}; DML_RESAMPLE1_OPERATOR_DESC resample = {&x, &y, DML_INTERPOLATION_MODE_",
                call.profile().mode() == "linear" ? "LINEAR" : "NEAREST_NEIGHBOR", ", ",
                call.axes.size(), ", scales, input_offsets, output_offsets};  // y has the sizes ",
                resample.lengths);
}

}  // namespace

const Framework& directml_framework() {
  static const Framework framework{
      .name = "directml",
      .title = "DirectML RESAMPLE1",
      .default_mode = "nearest",
      .modes = {{"nearest", Family::nearest, Evidence::documented},
                {"linear", Family::linear, Evidence::documented}},
      .keys = {{"scales", Key::Kind::numbers},
               {"input_pixel_offsets", Key::Kind::numbers, "0.5", {"0.5", "0"}},
               {"output_pixel_offsets", Key::Kind::numbers, "-0.5", {"-0.5", "0"}}},
      .recipe = directml_recipe,
      .code = directml_code,
  };
  return framework;
}

}  // namespace halfpixel
