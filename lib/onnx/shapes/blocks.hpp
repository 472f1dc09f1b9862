// OpenCV's dnn module stores some tensors with their channels in blocks, and resizes those with
// other code. The lists of operators are from trying each in front of a Resize, in OpenCV 5.1.
#pragma once

#include "onnx/shapes/facts.hpp"

namespace halfpixel::onnx::shapes {

/// For the node's outputs.
Storage storage_after(const Operands& node);

}  // namespace halfpixel::onnx::shapes
