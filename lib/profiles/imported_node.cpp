#include "profiles/imported_node.hpp"

#include <algorithm>
#include <numeric>

namespace halfpixel {
namespace {

/// The call's axis for each of the node's.
std::vector<int> imported_order(const Call& call) {
  const auto is_kept = [&](const CallAxis& axis) {
    return call.is_spatial(axis.axis) || !axis.changes();
  };
  const bool lacks_axes = call.axis_of('N') == no_axis || call.axis_of('C') == no_axis;
  if (!call.layout.empty() && !call.guesses_layout && lacks_axes &&
      std::ranges::all_of(call.axes, is_kept)) {
    return channels_first_order(call);
  }
  std::vector<int> order(call.axes.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace

ImportedNode::ImportedNode(const Call& call) {
  check_opset(call);
  opset = opset_of(call.profile());
  if (opset < 11 && call.profile().mode() == "cubic") call.refuse("has no cubic before opset 11");
  if (!call.roi.empty() && coord_of(call.profile()) != Coord::tf_crop_and_resize) {
    call.refuse("uses --roi only with coordinate_transformation_mode=tf_crop_and_resize");
  }

  const std::vector<int> order = imported_order(call);
  for (const int axis : order) {
    axes.push_back(axis == no_axis ? CallAxis{.axis = no_axis} : call.axes[axis]);
  }
  for (const int axis : axes_attribute(call, opset)) {
    listed.push_back(static_cast<int>(std::ranges::find(order, axis) - order.begin()));
  }
  if (call.bounds) {
    axes[listed[0]].output = call.bounds->size.height;
    axes[listed[1]].output = call.bounds->size.width;
  }
  if (listed.empty()) {
    listed.resize(axes.size());
    std::iota(listed.begin(), listed.end(), 0);
  }
}

std::string imported_code(const Call& call, std::string_view result) {
  const std::vector<int> order = imported_order(call);
  const TurningCode turn(order);
  return concat("m = ", onnx_model_code(call, opset_of(call.profile()), order),
                ".SerializeToString(); t = np.ascontiguousarray(x", turn.forth, "); ", result,
                turn.back);
}

}  // namespace halfpixel
