// A whole pipeline as expressions of its input.
#pragma once

#include "halfpixel/export.hpp"
#include "onnx/graph/listing.hpp"
#include "pipeline/pipeline.hpp"

namespace halfpixel::graph {

struct Preprocessing {
  /// The result, and then those of `--outputs`.
  std::vector<Output> outputs;
  Expr mapping;
  std::vector<Exported::FastResize> fast;
};

/// `input` names a uint8 RGB picture in HWC. Of the options, `from_size` and `fast` count.
Preprocessing preprocessing_of(Pipeline pipeline, const std::string& input,
                               const ExportOptions& options, const Target& target);

}  // namespace halfpixel::graph
