// Which inputs of a model the steps' outputs go to.
#pragma once

#include <span>
#include <vector>

#include "halfpixel/export.hpp"
#include "onnx/file/messages.hpp"
#include "onnx/graph/listing.hpp"

namespace halfpixel::onnx {

/// The positions of the inputs that a caller must give. An old model lists its weights too.
std::vector<int> free_inputs(const GraphProto& graph);

/// Makes inner values of the inputs that `outputs` feed, and returns those under the model's own
/// names and in its types. The first is the picture; each other goes to the input of its name.
std::vector<graph::Output> take_inputs(GraphProto& graph, std::span<const graph::Output> outputs,
                                       const ExportOptions& options);

}  // namespace halfpixel::onnx
