// A call as the Resize node that another runtime's ONNX importer meets.
#pragma once

#include <string>
#include <vector>

#include "profiles/onnx_operator.hpp"

namespace halfpixel {

/// A tensor goes in as it is. A picture or volume that lacks a batch or channels gets them first.
struct ImportedNode {
  /// Refuses what no valid node can say.
  explicit ImportedNode(const Call& call);

  int opset = 0;
  /// Those of the node's tensor. Under `--fit` and `--cover`, outputs are the bounds.
  std::vector<CallAxis> axes;
  /// For each entry of `scales` or `sizes`, its position in `axes`.
  std::vector<int> listed;
};

/// Python that makes the model `m` and its input `t`, and then has `result` assign `y`.
std::string imported_code(const Call& call, std::string_view result);

}  // namespace halfpixel
