#pragma once

#include "onnx/audit/resizing.hpp"

namespace halfpixel::onnx::auditing {

/// The call that PyTorch's exporter recorded on a node, if it is one of `interpolate`'s and has as
/// many axes as the node.
std::optional<Original> recorded_torch_call(const NodeProto& proto, const Resizing& node);

/// `Resizing::size_factors` for the calls of one node: those of the candidates that give the sizes
/// of them all. `recompute_scale_factor` leads to such a graph.
Numbers size_factors_of(const std::vector<Resizing>& calls,
                        const std::vector<shapes::Factor>& candidates);

}  // namespace halfpixel::onnx::auditing
