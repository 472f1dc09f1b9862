#pragma once

#include "onnx/audit/resizing.hpp"

namespace halfpixel::onnx::auditing {

/// Calls of a node whose unknown numbers are filled in: one if it has one size, and else many.
std::vector<Resizing> sweep_of(const Resizing& known);

}  // namespace halfpixel::onnx::auditing
