#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace halfpixel::graph {

/// Each stands for that runtime's own ONNX importer.
enum class Runtime : std::uint8_t { onnxruntime, openvino, opencv_dnn };

inline constexpr int oldest_opset = 11;

/// Where a graph has to be right.
struct Target {
  /// 18 is the first whose Resize has `antialias`.
  int opset = 18;
  std::vector<Runtime> runtimes{Runtime::onnxruntime};
  /// Whether a model's nodes follow in the same graph.
  bool feeds_model = false;

  [[nodiscard]] bool has(Runtime runtime) const {
    return std::ranges::find(runtimes, runtime) != runtimes.end();
  }
  /// OpenVINO computes in float32 whatever the graph says.
  [[nodiscard]] bool has_float64() const { return !has(Runtime::openvino); }
  /// And no other, so every type may be used with every operator that is quick for it.
  [[nodiscard]] bool is_onnxruntime() const { return has_float64() && !has(Runtime::opencv_dnn); }
};

}  // namespace halfpixel::graph
