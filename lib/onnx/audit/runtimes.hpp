// The runtimes that audit knows, and how each runs a node.
#pragma once

#include <span>

#include "onnx/audit/resizing.hpp"
#include "onnx/graph/target.hpp"

namespace halfpixel::onnx::auditing {

struct Runtime {
  std::string_view name;
  /// Its own way to run the node, or where it has no importer the calls that may stand for it, the
  /// plainest first. Throws Error if there is none.
  std::vector<Request> (*requests_for)(const Resizing& node) = nullptr;
  /// A subgraph keeps to what all of these can run.
  std::vector<graph::Runtime> operators{graph::Runtime::openvino, graph::Runtime::opencv_dnn};
  bool is_default = false;
  /// It refuses a model that calls a function of its own.
  bool lacks_functions = false;
};

/// ONNX Runtime first.
std::span<const Runtime> all_runtimes();

using Runtimes = std::vector<const Runtime*>;
/// As `AuditOptions::runtimes` names them.
Runtimes runtimes_named(const std::vector<std::string>& names);

}  // namespace halfpixel::onnx::auditing
