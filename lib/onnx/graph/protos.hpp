#pragma once

#include "onnx/file/messages.hpp"
#include "onnx/graph/listing.hpp"

namespace halfpixel::graph {

/// `list_operations` as ONNX's messages. Each node is named by the prefix and its result.
std::vector<onnx::NodeProto> nodes_of(std::span<const Output> outputs, const Target& target,
                                      std::string_view prefix);

}  // namespace halfpixel::graph
