// OpenVINO's ONNX front end, which turns Resize and Upsample into Interpolate, on the CPU.
#include <algorithm>
#include <functional>

#include "profiles/frameworks.hpp"
#include "profiles/imported_node.hpp"
#include "profiles/openvino_interpolate.hpp"

namespace halfpixel {
namespace {

/// Few axes that include the first or the second are transposed to the end, in their own order.
std::vector<CallAxis> plugin_order(const ImportedNode& node) {
  if (node.listed.size() + 2 > node.axes.size() || std::ranges::min(node.listed) > 1) {
    return node.axes;
  }
  std::vector<CallAxis> axes;
  for (int axis = 0; axis < std::ssize(node.axes); ++axis) {
    if (std::ranges::count(node.listed, axis) == 0) axes.push_back(node.axes[axis]);
  }
  for (const int axis : node.listed) axes.push_back(node.axes[axis]);
  return axes;
}

/// The plug-in has kernels for the last three of up to five axes, and for cubic the last two of up
/// to four. Other tensors go to a reference that takes every axis.
void check_kernel(const Call& call, const std::vector<CallAxis>& axes) {
  const std::string_view mode = call.profile().mode();
  const std::size_t rank = axes.size();
  if (rank > 5 && mode == "linear") {
    throw NoRightAnswer("openvino-onnx corrupts linear on more than 5 axes");
  }
  if (rank < 3 || rank > (mode == "cubic" ? 4 : 5)) return;
  if (std::any_of(axes.begin(), axes.end() - 3, std::mem_fn(&CallAxis::changes))) {
    call.refuse("resizes only the last three axes, or those that the attribute axes names");
  }
  const CallAxis& depth = axes[rank - 3];
  if (mode == "cubic" && depth.output != depth.input) {
    throw NoRightAnswer(
        "openvino-onnx corrupts cubic on any but the last two axes, unless the attribute axes "
        "(--axes) names just those to resize");
  }
}

/// An axis that is kept changes no sum, but the last two decide how the others add up.
std::vector<CallAxis> summed_axes(std::vector<CallAxis> axes) {
  // The plug-in stores what it takes for channels last.
  if (axes.size() == 4 && axes[1].changes())
    std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  while (axes.size() > 2 && !axes.front().changes()) axes.erase(axes.begin());
  return axes;
}

Recipe openvino_onnx_recipe(const Call& call) {
  const Profile& profile = call.profile();
  const ImportedNode imported(call);
  openvino::Interpolate node{.mode = profile.mode() == "linear" ? "linear_onnx" : profile.mode(),
                             .coord = Coord::asymmetric,
                             .cube_coeff = static_cast<float>(profile.number("cubic_coeff_a")),
                             .axes = plugin_order(imported),
                             .rank = imported.axes.size()};
  // Upsample's nearest is left with Interpolate's defaults, which are those of the keys too.
  if (imported.opset > 10 || (imported.opset < 10 && profile.mode() == "nearest")) {
    node.coord = coord_of(profile);
    node.nearest = nearest_of(profile);
  }
  if (node.coord == Coord::half_pixel_symmetric || node.coord == Coord::tf_crop_and_resize) {
    call.refuse("has no coordinate_transformation_mode=",
                profile.value("coordinate_transformation_mode"));
  }
  check_kernel(call, node.axes);
  node.axes = summed_axes(std::move(node.axes));
  return openvino::interpolate(call, node);
}

std::string openvino_onnx_code(const Call& call) {
  return imported_code(call,
                       "core = ov.Core(); y = core.compile_model(core.read_model(m), \"CPU\", "
                       "{\"INFERENCE_PRECISION_HINT\": \"f32\"})(t)[0]");
}

}  // namespace

const Framework& openvino_onnx_framework() {
  static const Framework framework{
      .name = "openvino-onnx",
      .title = "OpenVINO 2026.5's ONNX importer",
      .default_mode = "nearest",
      .modes = {{"nearest", Family::nearest}, {"linear", Family::linear}, {"cubic", Family::cubic}},
      .keys = resize_keys({opset_key()}),
      .recipe = openvino_onnx_recipe,
      .code = openvino_onnx_code,
      .takes_roi = true,
  };
  return framework;
}

}  // namespace halfpixel
