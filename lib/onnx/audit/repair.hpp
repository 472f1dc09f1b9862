// What to put in the place of a node, so that some runtimes get it right.
#pragma once

#include "halfpixel/audit.hpp"
#include "onnx/audit/runtimes.hpp"
#include "onnx/audit/survey.hpp"

namespace halfpixel::onnx::auditing {

struct Replacement {
  Audit::Repair repair;
  /// None if the repair failed. They read the node's inputs, and give its output.
  std::vector<NodeProto> nodes;
};

/// It is right at every size that the site may have. Each new name starts with `prefix`.
Replacement replacement_for(const Site& site, Runtimes runtimes, const std::string& prefix);

}  // namespace halfpixel::onnx::auditing
