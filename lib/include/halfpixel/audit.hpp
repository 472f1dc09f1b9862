// Which resizes of a model a runtime gets wrong, and their repair. Link halfpixel::onnx.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

/// In its shapes, -1 is a length that varies or is unknown. Names are as the model has them, and
/// may hold any bytes.
struct Audit {
  /// From the best to the worst.
  enum class Verdict : std::uint8_t {
    identical,    ///< Within the accuracy promise.
    rounding,     ///< The same weights in other arithmetic.
    unsupported,  ///< The runtime refuses the node.
    different,
  };
  /// What one runtime makes of a node. Over a sweep, the worst.
  struct Finding {
    std::string runtime;
    Verdict verdict = Verdict::identical;
    /// How it runs the node. Empty if it has no such profile.
    std::string profile;
    /// On noise: from 0 to 1 for floats, and over the range of an integer type. Nothing where
    /// there is no result of the right shape.
    std::optional<double> max_abs;
    /// How far a sample moves at most, in source pixels.
    double max_shift = 0;
    /// A sentence, for `different` and `unsupported`.
    std::string cause;
    /// The shapes at which this was found.
    Shape from_shape;
    Shape shape;
    /// Over a sweep, when the runtime is right, such as "when enlarging".
    std::vector<std::string> agrees;
  };
  struct Repair {
    enum class Kind : std::uint8_t { attributes, subgraph, failed };
    Kind kind = Kind::failed;
    /// What was changed, or why nothing could be.
    std::string explanation;
  };
  struct Node {
    /// That of its output, if it has none.
    std::string name;
    std::string op;
    /// The If, Loop and Scan nodes and the calls of functions that it lies in, outermost first.
    std::vector<std::string> within;
    DType dtype = DType::float32;
    Shape from_shape;
    Shape shape;
    /// What the node says, as `--like` takes it.
    std::string profile;
    /// What it is held against.
    std::string reference;
    /// What the verdicts rest on. Empty if the node always has these shapes.
    std::string swept;
    std::vector<Finding> on;
    /// Only when fixing, for a node that needs it.
    std::optional<Repair> fix;
  };
  struct Input {
    /// In `AuditOptions`, empty means the first input that the shape fits.
    std::string name;
    Shape shape;
  };

  std::string model;
  std::vector<std::string> runtimes;
  std::vector<Node> nodes;
  /// No node is `different` or `unsupported`; when fixing, none remains so.
  bool passes = true;
  /// The repaired model, and its external weights.
  std::vector<std::string> written;
  /// The inputs whose shapes the repaired model fixes, as it is right for no others.
  std::vector<Input> pinned;
  std::vector<std::string> notes;
};

std::string_view name_of(Audit::Verdict verdict);
std::string_view name_of(Audit::Repair::Kind kind);

struct AuditOptions {
  /// By default onnxruntime, openvino and opencv-dnn. "all" adds onnxruntime-webgl, webnn and
  /// directml.
  std::vector<std::string> runtimes;
  /// For inputs whose shapes vary.
  std::vector<Audit::Input> from_shapes;
  /// Where to write the repaired model, if anywhere.
  std::string fix;
  /// Also replace a file that halfpixel did not write, though never the model's own.
  bool overwrite = false;
  int threads = 0;
};

/// Throws Error for a model that is damaged, or past the limits in docs/limits.md.
Audit audit(const std::string& model, const AuditOptions& options = {});

}  // namespace halfpixel
