#include "onnx/audit/inlining.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "onnx/shapes/inference.hpp"

namespace halfpixel::onnx::auditing {
namespace {

constexpr std::size_t most_inlined_bytes = 256 << 20;
constexpr int deepest_inlining = 32;

class Callees {
 public:
  explicit Callees(const ModelProto& model) {
    for (const FunctionProto& function : model.functions()) {
      by_name_.try_emplace(shapes::name_of(function), &function);
    }
  }

  /// Null unless the node is a call.
  [[nodiscard]] const FunctionProto* of(const NodeProto& node) const {
    const auto found = by_name_.find(shapes::callee_of(node));
    return is_standard(node) || found == by_name_.end() ? nullptr : found->second;
  }

 private:
  std::map<shapes::FunctionName, const FunctionProto*> by_name_;
};

/// A function's body in the terms of one call.
class Instance {
 public:
  /// `spend` sees the size of all that is made, beforehand.
  Instance(const FunctionProto& function, const NodeProto& call, std::string prefix,
           std::function<void(std::size_t)> spend)
      : function_(function), call_(call), prefix_(std::move(prefix)), spend_(std::move(spend)) {
    for (int k = 0; k < function.input_size(); ++k) {
      actual_[function.input(k)] = k < call.input_size() ? call.input(k) : "";
    }
    for (int k = 0; k < std::min(function.output_size(), call.output_size()); ++k) {
      if (!call.output(k).empty()) actual_.try_emplace(function.output(k), call.output(k));
    }
    for (const auto* list : {&call.attribute(), &function.attribute_proto()}) {
      for (const AttributeProto& value : *list) attributes_.try_emplace(value.name(), &value);
    }
  }

  /// What the function declares of its own values goes to `graph`.
  [[nodiscard]] Nodes nodes_in(GraphProto& graph) const {
    spend_(function_.ByteSizeLong());
    Nodes nodes = function_.node();
    bind(nodes);
    // An output that is also an input, or another output.
    for (int k = 0; k < std::min(function_.output_size(), call_.output_size()); ++k) {
      std::string source = function_.output(k);
      rename(source);
      if (call_.output(k).empty() || call_.output(k) == source) continue;
      NodeProto& copy = *nodes.Add();
      copy.set_op_type("Identity");
      copy.add_input(source);
      copy.add_output(call_.output(k));
    }
    for (const ValueInfoProto& value : function_.value_info()) {
      if (!actual_.contains(value.name()))
        rename(*(*graph.add_value_info() = value).mutable_name());
    }
    return nodes;
  }

 private:
  void rename(std::string& name) const {
    if (name.empty()) return;
    const auto found = actual_.find(name);
    name = found != actual_.end() ? found->second : prefix_ + name;
    spend_(name.size());
  }

  void bind(Nodes& nodes) const {
    for (NodeProto& node : nodes) {
      if (!node.name().empty()) node.set_name(prefix_ + node.name());
      for (std::string& name : *node.mutable_input()) rename(name);
      for (std::string& name : *node.mutable_output()) rename(name);
      google::protobuf::RepeatedPtrField<AttributeProto> own;
      own.Swap(node.mutable_attribute());
      for (AttributeProto& attribute : own) {
        if (attribute.ref_attr_name().empty()) {
          if (attribute.has_g()) bind(*attribute.mutable_g());
          node.add_attribute()->Swap(&attribute);
        } else if (const auto found = attributes_.find(attribute.ref_attr_name());
                   found != attributes_.end()) {
          spend_(found->second->ByteSizeLong());
          (*node.add_attribute() = *found->second).set_name(attribute.name());
        }
      }
    }
  }

  void bind(GraphProto& body) const {
    for (auto* values : {body.mutable_input(), body.mutable_output(), body.mutable_value_info()}) {
      for (ValueInfoProto& value : *values) rename(*value.mutable_name());
    }
    for (TensorProto& tensor : *body.mutable_initializer()) rename(*tensor.mutable_name());
    for (SparseTensorProto& tensor : *body.mutable_sparse_initializer()) {
      rename(*tensor.mutable_values()->mutable_name());
    }
    bind(*body.mutable_node());
  }

  const FunctionProto& function_;
  const NodeProto& call_;
  std::string prefix_;
  std::function<void(std::size_t)> spend_;
  std::map<std::string, std::string> actual_;
  std::map<std::string_view, const AttributeProto*> attributes_;
};

class Inliner {
 public:
  Inliner(const ModelProto& model, std::string prefix)
      : callees_(model), prefix_(std::move(prefix)) {}

  void unfold(GraphProto& graph, int depth) {
    Nodes own;
    own.Swap(graph.mutable_node());
    append(own, graph, depth);
  }

 private:
  void append(Nodes& nodes, GraphProto& graph, int depth) {
    if (depth > deepest_inlining) fail("is nested too deeply to inline its functions");
    const auto spend = [&](std::size_t bytes) {
      if (bytes_ += bytes; bytes_ > most_inlined_bytes) {
        fail("is too large to repair: its functions are too large to inline");
      }
    };
    for (NodeProto& node : nodes) {
      if (const FunctionProto* const function = callees_.of(node)) {
        const Instance instance(*function, node, concat(prefix_, "call", calls_++, "_"), spend);
        Nodes body = instance.nodes_in(graph);
        append(body, graph, depth + 1);
        continue;
      }
      for (AttributeProto& attribute : *node.mutable_attribute()) {
        if (attribute.has_g()) unfold(*attribute.mutable_g(), depth + 1);
      }
      graph.add_node()->Swap(&node);
    }
  }

  Callees callees_;
  std::string prefix_;
  std::size_t bytes_ = 0;
  std::size_t calls_ = 0;
};

}  // namespace

bool calls_functions(const ModelProto& model) {
  const Callees callees(model);
  bool calls = false;
  for_each_node(model.graph().node(),
                [&](const NodeProto& node) { calls = calls || callees.of(node) != nullptr; });
  return calls;
}

void inline_functions(ModelProto& model, const std::string& prefix) {
  Inliner(model, prefix).unfold(*model.mutable_graph(), 0);
  // Where both import a domain, the format demands the same operators of both versions.
  std::set<std::string> domains;
  for (const OperatorSetIdProto& opset : model.opset_import()) domains.insert(opset.domain());
  for (const FunctionProto& function : model.functions()) {
    for (const OperatorSetIdProto& opset : function.opset_import()) {
      if (domains.insert(opset.domain()).second) *model.add_opset_import() = opset;
    }
  }
  model.clear_functions();
}

}  // namespace halfpixel::onnx::auditing
