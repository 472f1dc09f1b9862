// The reference evaluator of the ONNX specification, which also makes its official tests.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "profiles/frameworks.hpp"
#include "profiles/onnx_operator.hpp"
#include "recipe/build.hpp"
#include "recipe/pairwise.hpp"

namespace halfpixel {
namespace {

constexpr int reference_opset = 19;
/// Up to this many taps, float32 sums stay far inside the accuracy promise.
constexpr std::int64_t longest_float32_sum = 64;

struct Attributes {
  explicit Attributes(const Profile& profile)
      : mode(profile.mode()),
        coord(coord_of(profile)),
        cubic_a(static_cast<float>(profile.number("cubic_coeff_a"))),
        antialias(profile.toggle("antialias")),
        exclude_outside(profile.toggle("exclude_outside")),
        unrounded_length(profile.value("version") == "1.23") {}

  std::string_view mode;
  Coord coord;
  float cubic_a;
  bool antialias;
  bool exclude_outside;
  /// Coordinates use scale * input where the specification says "output length".
  bool unrounded_length;
};

std::vector<double> coordinates_of(const OnnxAxis& axis, const Attributes& node) {
  const double length = node.unrounded_length ? axis.scale * static_cast<double>(axis.input)
                                              : static_cast<double>(axis.output);
  if (length == 1 && node.coord == Coord::pytorch_half_pixel && node.unrounded_length)
    return {-0.5};
  if (length == 1 && node.coord == Coord::tf_crop_and_resize) {
    const auto last = static_cast<float>(axis.input - 1);
    return {double{(axis.roi_end - axis.roi_start) * last / 2} + axis.roi_start * last};
  }
  std::vector<double> coordinates(axis.output);
  for (std::int64_t i = 0; i < axis.output; ++i) {
    coordinates[i] = onnx_coordinate(node.coord, axis, i, length);
  }
  return coordinates;
}

/// In (0, 1]: a whole coordinate lies one step from the sample before it.
double fraction_of(double x) { return x == std::floor(x) ? 1 : x - std::floor(x); }

/// The padding can round away a coordinate's last bits while its fraction keeps them, and then the
/// taps slip by a whole sample.
std::int64_t first_tap(double x, std::int64_t taps, std::int64_t length) {
  const std::int64_t padding = taps / 2;
  x = std::clamp(x, -2.0, static_cast<double>(length + 1));
  return static_cast<std::int64_t>(std::ceil(x + static_cast<double>(padding))) - 2 * padding;
}

/// These are float32, as the attribute is, but each distance is worked out in float64.
std::vector<double> cubic_weights(double t, float a) {
  const auto near = [&](double x) { return cubic_near(static_cast<float>(x), a); };
  const auto far = [&](double x) { return cubic_far(static_cast<float>(x), a); };
  return {far(t + 1), near(t), near(1 - t), far((1 - t) + 1)};
}

std::vector<double> antialiased_cubic_weights(double t, double scale, float a) {
  const auto first = static_cast<std::int64_t>(std::floor(-2 / scale)) + 1;
  std::vector<double> weights;
  float total = 0;
  bool has_float64 = false;
  for (std::int64_t i = first; i < 2 - first; ++i) {
    const double x = std::abs(scale * (static_cast<double>(i) - t));
    const auto square = static_cast<float>(x * x);
    const auto cube = static_cast<float>(x * (x * x));
    float weight = 0;
    if (x <= 1) {
      weight = (a + 2) * cube - (a + 3) * square + 1;
    } else if (x < 2) {
      weight = a * cube - 5 * a * square + 8 * a * static_cast<float>(x) - 4 * a;
    } else {
      has_float64 = true;  // This zero is a Python float, which widens the whole array.
    }
    weights.push_back(weight);
    total += weight;
  }
  for (double& weight : weights) {
    weight = has_float64 ? weight / total : static_cast<float>(weight) / total;
  }
  return weights;
}

std::vector<double> antialiased_linear_weights(double t, double scale) {
  const auto first = static_cast<std::int64_t>(std::floor(-1 / scale)) + 1;
  std::vector<double> weights;
  for (std::int64_t i = first; i < 2 - first; ++i) {
    weights.push_back(triangle((static_cast<double>(i) - t) * scale));
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

std::vector<double> weights_at(double t, double scale, const Attributes& node) {
  const bool cubic = node.mode == "cubic";
  if (!node.antialias) return cubic ? cubic_weights(t, node.cubic_a) : std::vector{1 - t, t};
  scale = std::min(scale, 1.0);
  return cubic ? antialiased_cubic_weights(t, scale, node.cubic_a)
               : antialiased_linear_weights(t, scale);
}

Taps taps_of(const OnnxAxis& axis, std::span<const double> coordinates, const Attributes& node) {
  Taps taps;
  for (const double x : coordinates) {
    std::vector<double> weights = weights_at(fraction_of(x), axis.scale, node);
    const std::int64_t count = std::ssize(weights);
    const std::int64_t first = first_tap(x, count, axis.input);
    double total = 1;
    if (node.exclude_outside) {
      for (std::int64_t k = 0; k < count; ++k) {
        if (first + k < 0 || first + k >= axis.input) weights[k] = 0;
      }
      total = pairwise_sum<double>(weights.size(), [&](std::size_t k) { return weights[k]; });
    }
    for (std::int64_t k = 0; k < count; ++k) {
      taps.add(clamp_index(first + k, axis.input), weights[k] / (total == 0 ? 1 : total));
    }
    taps.close_output();
  }
  return taps;
}

Gather picks_of(const OnnxAxis& axis, std::span<const double> coordinates, const Profile& profile) {
  const Nearest rule = nearest_of(profile);
  const bool exclude_outside = profile.toggle("exclude_outside");
  Gather gather{axis.axis};
  for (const double x : coordinates) {
    const std::int64_t index = first_tap(x, 2, axis.input) + nearest_index(fraction_of(x), rule);
    const std::int64_t inside = clamp_index(index, axis.input);
    gather.indices.push_back(
        exclude_outside && inside != index ? Gather::outside : static_cast<std::int32_t>(inside));
  }
  return gather;
}

/// In the order of their passes: that of the `axes` attribute, if the node has one.
std::vector<OnnxAxis> listed_axes(const Call& call) {
  std::vector<OnnxAxis> all = onnx_axes<double>(call);
  const std::vector<int> order = axes_attribute(call, reference_opset);
  if (order.empty()) return all;
  std::vector<OnnxAxis> listed;
  listed.reserve(order.size());
  for (const int axis : order) listed.push_back(all[axis]);
  return listed;
}

bool is_skipped(const OnnxAxis& axis) {
  return axis.scale == 1 && axis.roi_start == 0 && axis.roi_end == 1;
}

Arithmetic arithmetic_of(DType dtype, const Taps& taps, bool is_innermost) {
  if (dtype == DType::float32) {
    return {taps.most_taps() <= longest_float32_sum ? Precision::float32 : Precision::float64};
  }
  const bool pairwise = is_innermost && taps.most_taps() >= 8;
  return {Precision::float64, pairwise ? Sum::pairwise : Sum::plain, {DType::float64}};
}

Recipe onnx_recipe(const Call& call) {
  const Attributes node(call.profile());
  const DType dtype = call.input.dtype;
  const bool nearest = node.mode == "nearest";
  const bool crops = node.coord == Coord::tf_crop_and_resize;
  if (dtype == DType::boolean) call.refuse("cannot resize bool; --cast changes the type first");
  if (nearest && node.antialias) call.refuse("antialiases only linear and cubic");

  Recipe recipe(call.input);
  // Everything passes through float64, which only int64 can tell.
  if (dtype == DType::int64) add_cast(recipe, {DType::float64});
  const std::vector<OnnxAxis> axes = listed_axes(call);
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
    if (is_skipped(*axis)) continue;
    if (node.coord == Coord::tf_half_pixel_for_nn) {
      call.refuse("dropped tf_half_pixel_for_nn in opset 13; onnxruntime still runs it");
    }
    if (crops && call.roi.empty()) call.refuse("needs --roi for tf_crop_and_resize");
    const std::vector<double> coordinates = coordinates_of(*axis, node);
    recipe.maps[axis->axis] = map_through(*axis, coordinates);
    if (nearest) {
      recipe.add(picks_of(*axis, coordinates, call.profile()));
    } else {
      Taps taps = taps_of(*axis, coordinates, node);
      const bool is_innermost =
          std::all_of(axis + 1, axes.end(), [](const OnnxAxis& later) { return later.input == 1; });
      const Arithmetic arithmetic = arithmetic_of(dtype, taps, is_innermost);
      recipe.add(Filter{axis->axis, std::move(taps), arithmetic});
    }
    if (crops) {
      recipe.add(
          Gather{axis->axis, outputs_inside(*axis, coordinates), {extrapolation_value(call)}});
    }
  }
  if (recipe.output.dtype != dtype) recipe.add(Convert{{dtype}, 1, range_of(dtype)});
  return recipe;
}

std::string onnx_code(const Call& call) {
  return concat("y = onnx.reference.ReferenceEvaluator(", onnx_model_code(call, reference_opset),
                ").run(None, {\"x\": x})[0]");
}

}  // namespace

const Framework& onnx_framework() {
  static const Framework framework{
      .name = "onnx",
      .title = "ONNX 1.24 reference",
      .default_mode = "nearest",
      .modes = {{"nearest", Family::nearest}, {"linear", Family::linear}, {"cubic", Family::cubic}},
      .keys = resize_keys({{"version", Key::Kind::choice, "1.24", {"1.23", "1.24"}}}),
      .recipe = onnx_recipe,
      .code = onnx_code,
      .takes_roi = true,
  };
  return framework;
}

}  // namespace halfpixel
