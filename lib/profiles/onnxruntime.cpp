// ONNX Runtime's CPU kernels for Resize and Upsample.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "profiles/frameworks.hpp"
#include "profiles/onnx_operator.hpp"
#include "profiles/onnx_taps.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

constexpr int antialias_bits = 22;
constexpr int channels_last_bits = 10;

/// An axis that a kernel resamples, with the source coordinate of each output.
struct Sampled : OnnxAxis {
  std::vector<double> coordinates;
};

bool is_old_release(const Profile& profile) { return profile.value("version") == "1.24"; }

void check_attributes(const Call& call) {
  const Profile& profile = call.profile();
  check_opset(call);
  const bool antialias = profile.toggle("antialias");
  if (antialias && profile.mode() == "nearest") call.refuse("antialiases only linear and cubic");
  if (profile.toggle("exclude_outside") && profile.mode() != "cubic" && !antialias) {
    call.refuse("takes exclude_outside only with cubic, or with antialiased linear");
  }
  const bool lists_axes = !call.listed_axes.empty() || call.bounds;
  if (is_old_release(profile) && coord_of(profile) == Coord::tf_crop_and_resize && lists_axes &&
      call.roi.empty()) {
    throw NoRightAnswer("onnxruntime 1.24 garbles the default roi of a node with axes; give --roi");
  }
  using enum DType;
  call.require_dtype({float32, float16, uint8, int8, int32});
}

std::vector<OnnxAxis> axes_of(const Call& call) {
  std::vector<OnnxAxis> axes = onnx_axes<float>(call);
  for (OnnxAxis& axis : axes) {
    if (call.by_scale) {
      const float length = static_cast<float>(axis.scale) * static_cast<float>(axis.input);
      axis.output = static_cast<std::int64_t>(length);
    }
  }
  return axes;
}

/// Channels first, for an image or a layout that the mode has no kernel for.
/// Empty where the tensor is handed over as it is.
std::vector<int> handed_order(const Call& call) {
  const std::string_view mode = call.profile().mode();
  const bool lacks_kernel = (mode == "cubic" && (call.layout == "HWC" || call.layout == "CHW")) ||
                            (mode == "linear" && call.layout == "NDHWC");
  return lacks_kernel || call.image ? channels_first_order(call) : std::vector<int>{};
}

/// The axes that an interpolating kernel resamples, outermost first.
struct RuntimeKernel {
  std::vector<OnnxAxis> axes;
  bool channels_last = false;
};

/// The runtime knows no layouts: it takes axes of scale 1 for the batch and the channels.
RuntimeKernel kernel_for(const Call& call, std::vector<OnnxAxis> axes) {
  if (const std::vector<int> order = handed_order(call); !order.empty()) {
    std::vector<OnnxAxis> handed;
    handed.reserve(order.size());
    for (const int axis : order) handed.push_back(axis == no_axis ? OnnxAxis{} : axes[axis]);
    axes = handed;
  }
  const bool cubic = call.profile().mode() == "cubic";
  const std::size_t rank = axes.size();
  const auto keeps = [&](int a, int b) { return axes[a].scale == 1 && axes[b].scale == 1; };
  if (rank == 2 || (rank == 3 && !cubic)) return {axes};
  if ((rank == 4 || (rank == 5 && !cubic)) && keeps(0, 1)) return {{axes.begin() + 2, axes.end()}};
  if (rank != 4 || !keeps(0, 3)) {
    call.refuse(call.profile().mode(), " resizes only ",
                cubic ? "2 axes, or the H and W of NCHW or NHWC"
                      : "2 or 3 axes, or the spatial ones of NCHW, NHWC or NCDHW");
  }
  if (cubic && !call.profile().toggle("antialias") && (axes[1].scale < 1 || axes[2].scale < 1)) {
    call.refuse("cubic shrinks NHWC only with antialias=1");
  }
  return {{axes[1], axes[2]}, true};
}

std::vector<Sampled> sample(const Call& call, const std::vector<OnnxAxis>& axes) {
  const Profile& profile = call.profile();
  const Coord coord = opset_of(profile) < 11 ? Coord::asymmetric : coord_of(profile);
  std::vector<Sampled> sampled;
  for (const OnnxAxis& axis : axes) {
    std::vector<double> coordinates(axis.output);
    for (std::int64_t i = 0; i < axis.output; ++i) {
      coordinates[i] = axis.scale == 1
                           ? static_cast<float>(i)
                           : onnx_coordinate(coord, axis, i, static_cast<float>(axis.output));
    }
    sampled.push_back({axis, std::move(coordinates)});
  }
  return sampled;
}

void add_picks(Recipe& recipe, const Profile& profile, const Sampled& axis) {
  Nearest rule = nearest_of(profile);
  if (opset_of(profile) < 11) rule = axis.scale < 1 ? Nearest::ceil : Nearest::floor;
  const float tie_tolerance = is_old_release(profile) ? 0 : 1e-6F;
  add_nearest(recipe, axis.axis, axis.output, [&](std::int64_t i) {
    return index_near_tie(axis.coordinates[i], axis.input, rule, tie_tolerance);
  });
}

void add_linear(Recipe& recipe, const std::vector<Sampled>& axes) {
  Joint joint{
      .arithmetic = {Precision::float32, Sum::plain, {recipe.output.dtype, Rounding::toward_zero}},
      .multiplies_last_first = true};
  for (const Sampled& axis : axes) {
    joint.axes.push_back({axis.axis, clamped_linear_taps(axis.coordinates, axis.input)});
  }
  recipe.add(std::move(joint));
}

/// 8-bit NHWC. The sum of four corners is exact, so two passes give the same.
void add_fixed_linear(Recipe& recipe, const Sampled& height, const Sampled& width) {
  const auto taps = [](const Sampled& axis) {
    return fixed_linear_taps(axis.coordinates, axis.input, channels_last_bits);
  };
  const DType dtype = recipe.output.dtype;
  recipe.add(Filter{width.axis, taps(width), fixed_point(0, DType::int32)});
  recipe.add(Filter{height.axis, taps(height),
                    fixed_point(2 * channels_last_bits, dtype, Rounding::toward_zero)});
}

void add_cubic(Recipe& recipe, const Call& call, const std::vector<Sampled>& axes) {
  if (!is_float(call.input.dtype)) {
    call.refuse("cubic takes ", call.input.dtype, " only with antialias=1, or to enlarge NHWC");
  }
  const auto a = static_cast<float>(call.profile().number("cubic_coeff_a"));
  const bool exclude_outside = call.profile().toggle("exclude_outside");
  for (const Sampled& axis : axes | std::views::reverse) {
    recipe.add(Filter{axis.axis,
                      four_cubic_taps(axis.coordinates, axis.input, a, exclude_outside),
                      {Precision::float32, Sum::plain}});
  }
}

void add_windowed(Recipe& recipe, const Profile& profile, const std::vector<Sampled>& axes) {
  const DType dtype = recipe.output.dtype;
  for (const Sampled& axis : axes | std::views::reverse) {
    if (axis.output == axis.input) {
      recipe.maps[axis.axis] = {};
      continue;
    }
    Taps taps = windowed_taps(axis, axis.coordinates, profile);
    if (size_of(dtype) == 1) {
      // int8 too is clamped to 0..255, and then reinterpreted.
      recipe.add(Filter{axis.axis, quantized(std::move(taps), antialias_bits, Rounding::half_away),
                        fixed_point(antialias_bits, DType::uint8)});
      add_cast(recipe, {dtype, Rounding::half_even, Overflow::wrap});
    } else {
      const Store store{is_float(dtype) ? DType::float32 : dtype, Rounding::half_away};
      recipe.add(Filter{axis.axis, std::move(taps), {Precision::float32, Sum::plain, store}});
    }
  }
}

void add_extrapolation(Recipe& recipe, const Call& call, const Sampled& axis, bool is_misplaced) {
  std::vector<std::int32_t> outputs = outputs_inside(axis, axis.coordinates);
  if (std::ranges::count(outputs, Gather::outside) == 0) return;
  if (is_misplaced) {
    throw NoRightAnswer(
        "onnxruntime writes extrapolation_value to the wrong places in antialiased or cubic NHWC");
  }
  const DType dtype = recipe.output.dtype;
  double value = extrapolation_value(call);
  if (!is_float(dtype)) value = std::trunc(value);
  if (!is_float(dtype) && (value < range_of(dtype).lowest || value > range_of(dtype).highest)) {
    throw NoRightAnswer(concat("onnxruntime leaves it undefined what the extrapolation_value ",
                               value, " becomes in ", dtype));
  }
  recipe.add(Gather{axis.axis, std::move(outputs), {value}});
}

Recipe onnxruntime_recipe(const Call& call) {
  check_attributes(call);
  const Profile& profile = call.profile();
  const std::vector<OnnxAxis> all = axes_of(call);
  const bool nearest = profile.mode() == "nearest";
  const RuntimeKernel kernel = nearest ? RuntimeKernel{all} : kernel_for(call, all);
  Recipe recipe(call.input);
  if (std::ranges::all_of(all, [](const OnnxAxis& axis) { return axis.output == axis.input; })) {
    return recipe;
  }

  const std::vector<Sampled> axes = sample(call, kernel.axes);
  for (const Sampled& axis : axes) recipe.maps[axis.axis] = map_through(axis, axis.coordinates);
  const bool cubic = profile.mode() == "cubic";
  const bool windowed = profile.toggle("antialias") || (cubic && kernel.channels_last);
  if (nearest) {
    for (const Sampled& axis : axes | std::views::reverse) {
      if (axis.scale != 1) add_picks(recipe, profile, axis);
    }
  } else if (windowed) {
    add_windowed(recipe, profile, axes);
  } else if (cubic) {
    add_cubic(recipe, call, axes);
  } else if (kernel.channels_last && size_of(call.input.dtype) == 1) {
    add_fixed_linear(recipe, axes[0], axes[1]);
  } else {
    add_linear(recipe, axes);
  }
  add_cast(recipe, {call.input.dtype});

  if (coord_of(profile) == Coord::tf_crop_and_resize) {
    for (const Sampled& axis : axes) {
      add_extrapolation(recipe, call, axis, windowed && kernel.channels_last);
    }
  }
  return recipe;
}

std::string onnxruntime_code(const Call& call) {
  const std::vector<int> order = handed_order(call);
  const TurningCode turn(order);
  return concat("y = onnxruntime.InferenceSession(",
                onnx_model_code(call, opset_of(call.profile()), order),
                ".SerializeToString()).run(None, {\"x\": x", turn.forth, "})[0]", turn.back);
}

}  // namespace

const Framework& onnxruntime_framework() {
  static const Framework framework{
      .name = "onnxruntime",
      .title = "ONNX Runtime 1.32",
      .default_mode = "nearest",
      .modes = {{"nearest", Family::nearest}, {"linear", Family::linear}, {"cubic", Family::cubic}},
      .keys = resize_keys({opset_key(), {"version", Key::Kind::choice, "1.32", {"1.24", "1.32"}}}),
      .recipe = onnxruntime_recipe,
      .code = onnxruntime_code,
      .takes_roi = true,
  };
  return framework;
}

}  // namespace halfpixel
