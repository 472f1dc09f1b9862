// A request as an ONNX graph. Link halfpixel::onnx for this; docs/export.md describes the graph.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halfpixel/request.hpp"

namespace halfpixel {

/// Each member is the flag of the same name.
struct ExportOptions {
  /// Without it, the graph takes a picture of any size.
  std::optional<Size> from_size;
  /// "onnxruntime", "openvino" or "opencv-dnn". The graph is right in each.
  std::vector<std::string> on{"onnxruntime"};
  bool fast = false;
  /// The path of a model to put the graph in front of, and the input that takes the picture.
  std::string into;
  std::string into_input;
  /// Whether the coordinate mapping is an output. By default it is, except with `into`.
  std::optional<bool> mapping;
  /// Also replace a file that halfpixel did not write, though never an input.
  bool overwrite = false;
};

struct Exported {
  struct Value {
    std::string name;
    /// Empty for a type that halfpixel lacks.
    std::optional<DType> dtype;
    /// With -1 for a length that varies. Empty if the rank is unknown too.
    std::optional<Shape> shape;
  };

  /// What `fast` made of one resize.
  struct FastResize {
    /// False where a Resize node would differ by more than rounding, so that the exact form stays.
    bool is_plain = false;
    /// From the exact form on noise, in the resize's own units.
    double largest_difference = 0;
    double differing_share = 0;
  };

  /// The model, and then its external weights if it has any.
  std::vector<std::string> files;
  std::vector<Value> inputs;
  std::vector<Value> outputs;
  std::int64_t opset = 0;
  std::vector<FastResize> fast;
};

/// Writes a graph from a uint8 RGB picture in HWC to the request's result. Throws Error, with the
/// reason, for what the graph could not compute exactly.
Exported export_onnx(const Request& request, const std::string& path,
                     const ExportOptions& options = {});

}  // namespace halfpixel
