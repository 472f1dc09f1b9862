// TVM's topi.image.resize2d, compiled for the default LLVM target, which has no fused multiply-add.
// Every value passes through float32 and a plain cast, in nearest too.
#include <algorithm>
#include <array>
#include <cmath>

#include "profiles/crop_box.hpp"
#include "profiles/frameworks.hpp"
#include "profiles/tensorflow_grid.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

constexpr std::string_view transform_key = "coordinate_transformation_mode";

/// One axis with the source coordinate of each output.
struct Samples : CallAxis {
  std::vector<float> coordinates;
};

Samples samples_of(const Call& call, const RoiAxis& roi) {
  Samples samples{call.axes[roi.axis]};
  if (samples.output == 0)
    fail("the output would be empty: nothing is left of the length ", samples.input);
  const std::string& transform = call.profile().value(transform_key);
  const bool cropped = transform == "tf_crop_and_resize";
  const bool aligned = transform == "align_corners";
  if (samples.output == 1 && (cropped || aligned)) {
    call.refuse("divides by zero under ", transform, " where an output length is 1");
  }
  const float ratio = static_cast<float>(samples.input) / static_cast<float>(samples.output);
  const auto last = static_cast<float>(samples.input - 1);
  const auto steps = static_cast<float>(samples.output - 1);
  const auto coordinate = [&](float x) -> float {
    if (cropped) {
      return (static_cast<float>(roi.start) * last) +
             (x * static_cast<float>(roi.end - roi.start) * last / steps);
    }
    if (aligned) return last / steps * x;
    if (transform == "asymmetric") return ratio * x;
    if (transform == "tf_half_pixel_for_nn") return (x + 0.5F) * ratio;
    return transform == "pytorch_half_pixel" && steps == 0 ? 0 : ((x + 0.5F) * ratio) - 0.5F;
  };
  for (std::int64_t i = 0; i < samples.output; ++i) {
    samples.coordinates.push_back(coordinate(static_cast<float>(i)));
  }
  return samples;
}

float rounded(float source, std::string_view method) {
  if (method == "round") return std::rint(source);
  if (method == "round_prefer_floor") return std::ceil(source - 0.5F);
  if (method == "round_prefer_ceil") return std::floor(source + 0.5F);
  return method == "ceil" ? std::ceil(source - 1e-5F) : std::floor(source + 1e-5F);
}

void add_nearest_axis(Recipe& recipe, const Profile& profile, const Samples& axis) {
  const std::string& transform = profile.value(transform_key);
  std::string_view method = profile.value("rounding_method");
  if (method.empty()) method = transform == "align_corners" ? "round" : "floor";
  // A small whole enlargement is an integer division.
  const float factor = static_cast<float>(axis.output) / static_cast<float>(axis.input);
  const bool divides = transform == "asymmetric" && method == "floor" &&
                       factor == std::floor(factor) &&
                       factor <= 1 / ((1e-5F * static_cast<float>(axis.input)) + 1e-5F);
  add_nearest(recipe, axis.axis, axis.output, [&](std::int64_t i) {
    return divides ? i / (axis.output / axis.input)
                   : static_cast<std::int64_t>(rounded(axis.coordinates[i], method));
  });
}

/// Keys' cubic, expanded in powers of t.
std::array<float, 4> cubic_weights(float t, double alpha) {
  const float t2 = t * t;
  const float t3 = t2 * t;
  const auto times = [](double constant, float power) {
    return static_cast<float>(constant) * power;
  };
  return {times(alpha, t3 - (2 * t2) + t), times(alpha + 2, t3) - times(3 + alpha, t2) + 1,
          times(3 + (2 * alpha), t2) - times(alpha + 2, t3) - times(alpha, t),
          times(alpha, t2) - times(alpha, t3)};
}

Taps cubic_taps(const Samples& axis, const Profile& profile) {
  const double alpha = profile.number("bicubic_alpha");
  const bool exclude = profile.toggle("bicubic_exclude");
  Taps taps;
  for (const float source : axis.coordinates) {
    auto index = static_cast<std::int64_t>(std::floor(source)) - 1;
    for (const float weight : cubic_weights(source - std::floor(source), alpha)) {
      const std::int64_t inside = clamp_index(index, axis.input);
      if (!exclude || inside == index) taps.add(inside, weight);
      ++index;
    }
    if (exclude) normalize<float>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

/// `--fill` after the cast to the output's type.
float cast_fill(const Call& call) {
  const DType dtype = call.input.dtype;
  const float fill = crop_fill(call);
  if (is_float(dtype)) return fill;
  if (dtype == DType::boolean) return fill != 0 ? 1 : 0;
  const float whole = std::trunc(fill);
  if (whole < range_of(dtype).lowest || whole > range_of(dtype).highest) {
    throw NoRightAnswer(concat("tvm casts --fill to ", dtype, ", which cannot hold it"));
  }
  return whole;
}

void add_sums(Recipe& recipe, const Profile& profile, const Samples& axis, Store store) {
  Taps taps = profile.mode() == "linear" ? linear_taps(axis.coordinates, axis.input)
                                         : cubic_taps(axis, profile);
  recipe.add(Filter{axis.axis, std::move(taps), {Precision::float32, Sum::plain, store}});
}

Recipe tvm_recipe(const Call& call) {
  const Profile& profile = call.profile();
  const bool cropped = profile.value(transform_key) == "tf_crop_and_resize";
  if (!cropped && !call.roi.empty()) {
    call.refuse("uses --roi only with ", transform_key, "=tf_crop_and_resize");
  }
  const std::vector<RoiAxis> box = crop_box(call);
  const Samples rows = samples_of(call, box[0]);
  const Samples columns = samples_of(call, box[1]);
  const DType dtype = call.input.dtype;
  if (profile.mode() == "cubic" && !is_float(dtype)) {
    throw NoRightAnswer(concat("tvm casts cubic overshoot to ", dtype,
                               " unchecked, so it wraps or saturates as the compiler chooses; "
                               "--cast float32 first"));
  }

  Recipe recipe(call.input);
  const Store cast{dtype, Rounding::toward_zero, Overflow::wrap};
  if (profile.mode() == "nearest_neighbor") {
    add_nearest_axis(recipe, profile, rows);
    add_nearest_axis(recipe, profile, columns);
    if (size_of(dtype) >= 4) add_cast(recipe, {DType::float32});
    add_cast(recipe, cast);
  } else {
    add_sums(recipe, profile, columns, {DType::float32});
    add_sums(recipe, profile, rows, dtype == DType::boolean ? Store{DType::float32} : cast);
    // The factor takes the least float32 above zero to true.
    if (dtype == DType::boolean) recipe.add(Convert{{dtype}, 0x1p149});
  }
  for (const Samples* axis : {&rows, &columns}) {
    const std::vector<float>& at = axis->coordinates;
    if (cropped) add_extrapolation(recipe, *axis, at, cast_fill(call));
    const double step = at.size() == 1 ? static_cast<double>(axis->input)
                                       : (at.back() - at[0]) / static_cast<double>(at.size() - 1);
    recipe.maps[axis->axis] = {step, at[0]};
  }
  return recipe;
}

std::string tvm_code(const Call& call) {
  const Profile& profile = call.profile();
  const std::vector<RoiAxis> box = crop_box(call);
  std::string keys;
  for (const Key& key : profile.framework().keys) {
    const std::string& value = profile.value(key.name);
    if (value == key.fallback) continue;
    const std::string_view quote = key.kind == Key::Kind::choice ? "\"" : "";
    keys += concat(", ", key.name, "=", quote, value == "true" ? "1" : value, quote);
  }
  if (call.fill()[0] != 0) keys += concat(", extrapolation_value=float(", call.fill()[0], ")");
  return concat("y = tvm.topi.image.resize2d(x, ", box_code(box), ", ", height_and_width(call),
                call.layout.back() == 'C' ? ", layout=\"NHWC\"" : "", ", method=\"", profile.mode(),
                "\"", keys, ")");
}

}  // namespace

const Framework& tvm_framework() {
  static const Framework framework{
      .name = "tvm",
      .title = "TVM 0.27",
      .default_mode = "linear",
      .modes = {{"nearest_neighbor", Family::nearest},
                {"linear", Family::linear},
                {"cubic", Family::cubic}},
      .keys = {{transform_key,
                Key::Kind::choice,
                "half_pixel",
                {"half_pixel", "align_corners", "asymmetric", "pytorch_half_pixel",
                 "tf_half_pixel_for_nn", "tf_crop_and_resize"}},
               {"rounding_method",
                Key::Kind::choice,
                "",
                {"round", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}},
               {"bicubic_alpha", Key::Kind::number, "-0.75", {"-0.75", "-0.5"}},
               {"bicubic_exclude", Key::Kind::toggle, "false"}},
      .recipe = tvm_recipe,
      .code = tvm_code,
      .takes_roi = true,
  };
  return framework;
}

}  // namespace halfpixel
