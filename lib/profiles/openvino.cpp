// OpenVINO's Interpolate-11 on the CPU, compiled for float32 inference.
#include "profiles/frameworks.hpp"
#include "profiles/onnx_operator.hpp"
#include "profiles/openvino_interpolate.hpp"

namespace halfpixel {
namespace {

Recipe openvino_recipe(const Call& call) {
  const Profile& profile = call.profile();
  openvino::Interpolate node{.mode = profile.mode(),
                             .coord = coord_of(profile),
                             .antialias = profile.toggle("antialias"),
                             .cube_coeff = static_cast<float>(profile.number("cube_coeff")),
                             .axes = call.spatial()};
  if (profile.value("nearest_mode") != "simple") node.nearest = nearest_of(profile);
  node.rank = 2 + node.axes.size();
  return openvino::interpolate(call, node);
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
          "imported from ONNX loses its antialiasing there (see openvino-onnx)",
  };
  return framework;
}

}  // namespace halfpixel
