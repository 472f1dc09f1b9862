// WebNN's resample2d, as its specification defines it.
#include <algorithm>
#include <ranges>

#include "profiles/frameworks.hpp"
#include "profiles/onnx_taps.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

constexpr int rank = 4;

/// The two axes of the operation: those that change, made up with spatial or trailing ones.
std::vector<CallAxis> webnn_axes(const Call& call) {
  std::vector<CallAxis> axes(call.axes.rbegin(), call.axes.rend());
  if (axes.size() > rank || std::ranges::count_if(axes, &CallAxis::changes) > 2) {
    call.refuse("resizes two axes of a tensor with at most ", rank);
  }
  std::ranges::stable_sort(axes, std::greater{}, [&](const CallAxis& axis) {
    return std::pair(axis.changes(), call.is_spatial(axis.axis));
  });
  axes.resize(2, {no_axis});
  std::ranges::sort(axes, {}, &CallAxis::axis);
  return axes;
}

std::int64_t output_of(const Call& call, const CallAxis& axis) {
  if (!call.by_scale) return axis.output;
  const double scale = static_cast<float>(axis.scale);
  return static_cast<std::int64_t>(scale * static_cast<double>(axis.input));
}

Recipe webnn_recipe(const Call& call) {
  using enum DType;
  call.require_dtype({float32, float16, uint8, int8});
  const std::vector<CallAxis> axes = webnn_axes(call);
  Recipe recipe(call.input);
  for (const CallAxis& axis : axes | std::views::reverse) {
    const std::int64_t n = axis.input;
    const std::int64_t m = output_of(call, axis);
    if (m == 0) call.refuse("leaves nothing of an axis of length ", n);
    if (m == n) continue;
    const double step = static_cast<double>(n) / static_cast<double>(m);
    recipe.maps[axis.axis] = AxisMap::half_pixel(step);
    if (call.profile().mode() == "linear") {
      recipe.add(Filter{axis.axis, linear_taps_along(recipe.maps[axis.axis], n, m)});
    } else {
      // The coordinates are rational, and their ties go down.
      add_nearest(recipe, axis.axis, m,
                  [&](std::int64_t i) { return ((2 * i + 1) * n - 1) / (2 * m); });
    }
  }
  add_cast(recipe, {call.input.dtype});
  return recipe;
}

std::string webnn_code(const Call& call) {
  const int missing = rank - static_cast<int>(call.axes.size());
  Shape shape(missing, 1);
  shape.insert(shape.end(), call.input.shape.begin(), call.input.shape.end());
  std::vector<std::string> geometry;
  std::vector<int> axes;
  Shape result = call.input.shape;
  for (const CallAxis& axis : webnn_axes(call)) {
    geometry.push_back(call.by_scale ? to_text(axis.scale) : to_text(axis.output));
    axes.push_back(axis.axis + missing);
    if (axis.axis != no_axis) result[axis.axis] = output_of(call, axis);
  }
  const auto reshaped = [&](const std::string& operand, const Shape& lengths) {
    return missing == 0 ? operand
                        : concat("builder.reshape(", operand, ", [", join(lengths, ", "), "])");
  };
  const std::string resampled =
      concat("builder.resample2d(", reshaped("x", shape), ", { mode: \"", call.profile().mode(),
             "\", ", call.by_scale ? "scales" : "sizes", ": [", join(geometry, ", "), "], axes: [",
             join(axes, ", "), "] })");
  return concat("const y = ", reshaped(resampled, result), ";");
}

}  // namespace

const Framework& webnn_framework() {
  static const Framework framework{
      .name = "webnn",
      .title = "WebNN, specification of June 2026",
      .default_mode = "nearest-neighbor",
      .modes = {{"nearest-neighbor", Family::nearest, Evidence::documented},
                {"linear", Family::linear, Evidence::documented}},
      .recipe = webnn_recipe,
      .code = webnn_code,
  };
  return framework;
}

}  // namespace halfpixel
