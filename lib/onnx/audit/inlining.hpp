// Putting a model's own functions in the place of their calls, for runtimes that take none.
#pragma once

#include <string>

#include "onnx/file/messages.hpp"

namespace halfpixel::onnx::auditing {

bool calls_functions(const ModelProto& model);

/// The nodes keep their order, and each new name starts with `prefix`. Throws Error if the result
/// would be too large or too deep.
void inline_functions(ModelProto& model, const std::string& prefix);

}  // namespace halfpixel::onnx::auditing
