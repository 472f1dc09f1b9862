#pragma once

#include "onnx/audit/resizing.hpp"

namespace halfpixel::onnx::auditing {

/// The call that PyTorch's exporter recorded on a node, if it is one of `interpolate`'s and has as
/// many axes as the node.
std::optional<Original> recorded_torch_call(const NodeProto& proto, const Resizing& node);

}  // namespace halfpixel::onnx::auditing
