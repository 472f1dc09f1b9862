// Putting nodes in the place of others, wherever in a model they lie.
#pragma once

#include "onnx/shapes/inference.hpp"

namespace halfpixel::onnx::auditing {

struct Edit {
  std::vector<shapes::Hop> path;
  std::vector<NodeProto> nodes;
};

/// No name in the model starts with it.
std::string unused_prefix(const ModelProto& model);

/// An edit within a function reaches only its own call, which gets a copy where others share it.
void apply_edits(ModelProto& model, std::vector<Edit> edits, const std::string& prefix);

}  // namespace halfpixel::onnx::auditing
