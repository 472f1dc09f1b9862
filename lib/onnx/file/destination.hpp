#pragma once

#include <functional>
#include <string>

namespace halfpixel::onnx {

/// Where a model is written. Its external weights go to the same path with ".data" added.
struct Destination {
  /// Says why the file that is there looks like an original. Empty if it does not.
  using Doubt = std::function<std::string()>;

  std::string path;
  /// Sees each file before any is written, and refuses by throwing. Without it, all but the
  /// model's own inputs may be replaced.
  std::function<void(const std::string& path, const Doubt& doubt)> check;
};

/// For callers that have no guard of their own.
Destination sparing_originals(std::string path, bool overwrite);

}  // namespace halfpixel::onnx
