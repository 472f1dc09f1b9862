// scipy.ndimage.zoom, and skimage.transform.resize, which is built on it.
#include <algorithm>

#include "profiles/frameworks.hpp"
#include "profiles/scipy_zoom.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

Recipe scipy_recipe(const Call& call) {
  Recipe recipe(call.input);
  Zoom zoom = zoom_of(call, call.profile().value("mode"));
  zoom.grid_mode = call.profile().toggle("grid_mode");
  zoom.before_1_18 = call.profile().value("version") == "1.17";
  if (std::ranges::none_of(call.axes, &CallAxis::changes)) return recipe;
  if (call.input.dtype == DType::float16) {
    call.refuse("does not take float16; --cast changes the type first");
  }
  for (const ZoomAxis& axis : zoom.axes) {
    if (axis.output == 0) call.refuse("rounds the length ", axis.input, " to an empty axis");
  }
  add_zoom(recipe, zoom);
  return recipe;
}

/// ", key=value" for each of the keys that is not at its default, in Python.
std::string arguments_of(const Call& call, double cval) {
  const Profile& profile = call.profile();
  std::string text;
  for (const Key& key : profile.framework().keys) {
    std::string value = profile.value(key.name);
    if (value == key.fallback || key.name == "version" || key.name == "scipy") continue;
    if (key.kind == Key::Kind::toggle) value = value == "true" ? "True" : "False";
    text += concat(", ", key.name, "=", key.name == "mode" ? concat('"', value, '"') : value);
  }
  return cval == 0 ? text : concat(text, ", cval=", cval);
}

std::string scipy_code(const Call& call) {
  std::vector<std::string> factors;
  for (const CallAxis& axis : call.axes) {
    const bool is_ratio = !call.by_scale && axis.changes();
    factors.push_back(is_ratio ? concat(axis.output, " / ", axis.input) : to_text(axis.scale));
  }
  return concat("y = scipy.ndimage.zoom(x, [", join(factors, ", "), "]",
                arguments_of(call, zoom_of(call, call.profile().value("mode")).cval), ")");
}

/// scikit-image names edges as numpy.pad does.
std::string_view scipy_mode(std::string_view mode) {
  if (mode == "reflect") return "mirror";
  if (mode == "symmetric") return "reflect";
  if (mode == "edge") return "nearest";
  return mode == "wrap" ? "grid-wrap" : "grid-constant";
}

Zoom skimage_zoom(const Call& call) {
  const Profile& profile = call.profile();
  const DType dtype = call.input.dtype;
  Zoom zoom = zoom_of(call, scipy_mode(profile.value("mode")));
  zoom.grid_mode = true;
  zoom.before_1_18 = profile.value("scipy") == "1.17";
  if (dtype == DType::boolean) {
    if (zoom.order > 1 || profile.toggle("anti_aliasing")) {
      call.refuse("neither interpolates nor antialiases bool; --cast changes the type first");
    }
    zoom.order = 0;
  }
  const bool blurs = profile.value("anti_aliasing").empty() ? is_float(dtype) || zoom.order > 0
                                                            : profile.toggle("anti_aliasing");
  for (ZoomAxis& axis : zoom.axes) {
    axis.output = std::max<std::int64_t>(axis.output, 1);
    const double shrinking = static_cast<double>(axis.input) / static_cast<double>(axis.output);
    if (blurs && shrinking > 1) axis.sigma = (shrinking - 1) / 2;
  }
  return zoom;
}

Recipe skimage_recipe(const Call& call) {
  const Zoom zoom = skimage_zoom(call);
  const DType dtype = call.input.dtype;
  Recipe recipe(call.input);
  if (dtype == DType::float16) add_cast(recipe, {DType::float32});
  if (!is_float(dtype) && zoom.order > 0) {
    Convert to_float{{DType::float64}};
    if (!call.profile().toggle("preserve_range")) {
      to_float.factor = 1 / range_of(dtype).highest;
      to_float.clamp = {-1, 1};
    }
    recipe.add(to_float);
  }

  // Where no length changes, SciPy only copies.
  if (std::ranges::equal(zoom.axes, recipe.output.shape, {}, &ZoomAxis::output)) return recipe;

  // The result is always clipped to the input's range. Only these can leave it so that it shows.
  const bool is_constant = zoom.mode == "grid-constant";
  const bool blurs = std::ranges::max(zoom.axes, {}, &ZoomAxis::sigma).sigma > 0;
  const bool shows = is_constant || zoom.keeps_last_bits || !is_float(recipe.output.dtype);
  const bool clips = zoom.order > 1 || (shows && (zoom.order > 0 || blurs));
  if (clips) recipe.add(Keep{});
  add_zoom(recipe, zoom);
  if (clips) recipe.add(Clip{is_constant ? std::optional(zoom.cval) : std::nullopt});
  return recipe;
}

std::string skimage_code(const Call& call) {
  const Zoom zoom = skimage_zoom(call);
  Shape shape;
  for (const ZoomAxis& axis : zoom.axes) shape.push_back(axis.output);
  return concat("y = skimage.transform.resize(x, [", join(shape, ", "), "]",
                arguments_of(call, zoom.cval), ")");
}

std::vector<FrameworkMode> spline_orders() {
  return {{"", Family::nearest, Evidence::recorded, "order=0"},
          {"", Family::linear, Evidence::recorded, "order=1"},
          {"", Family::cubic, Evidence::recorded, "order=3"},
          {"", Family::other, Evidence::recorded, "order=2"},
          {"", Family::other, Evidence::recorded, "order=4"},
          {"", Family::other, Evidence::recorded, "order=5"}};
}

Luma skimage_luma(DType dtype) {
  const DType result = dtype == DType::float32 ? dtype : DType::float64;
  return {{0.2125, 0.7154, 0.0721}, {Precision::float64, Sum::plain, {result}}};
}

Conventions skimage_conventions(const Profile& /*profile*/) {
  return {.luma = skimage_luma, .blends_alpha = true, .mixes_floats = true, .has_splines = true};
}

}  // namespace

const Framework& scipy_framework() {
  static const Framework framework{
      .name = "scipy",
      .title = "SciPy 1.18",
      .modes = spline_orders(),
      .keys = {{"order", Key::Kind::choice, "3", {"0", "1", "2", "3", "4", "5"}},
               {"mode",
                Key::Kind::choice,
                "constant",
                {"constant", "nearest", "mirror", "reflect", "wrap", "grid-constant", "grid-wrap"}},
               {"grid_mode", Key::Kind::toggle, "false"},
               {"version", Key::Kind::choice, "1.18", {"1.17", "1.18"}}},
      .recipe = scipy_recipe,
      .code = scipy_code,
      .conventions = [](const Profile&) { return Conventions{.has_splines = true}; },
  };
  return framework;
}

const Framework& skimage_framework() {
  static const Framework framework{
      .name = "skimage",
      .title = "scikit-image 0.26",
      .modes = spline_orders(),
      .keys = {{"order", Key::Kind::choice, "1", {"0", "1", "2", "3", "4", "5"}},
               {"mode",
                Key::Kind::choice,
                "reflect",
                {"reflect", "symmetric", "edge", "wrap", "constant"}},
               {"anti_aliasing", Key::Kind::toggle, ""},
               {"preserve_range", Key::Kind::toggle, "false"},
               {"scipy", Key::Kind::choice, "1.18", {"1.17", "1.18"}}},
      .recipe = skimage_recipe,
      .code = skimage_code,
      .conventions = skimage_conventions,
  };
  return framework;
}

}  // namespace halfpixel
