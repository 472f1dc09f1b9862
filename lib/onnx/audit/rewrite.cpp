#include "onnx/audit/rewrite.hpp"

#include <set>

#include "core/text.hpp"
#include "onnx/file/messages.hpp"

namespace halfpixel::onnx::auditing {
namespace {

/// The structure of a model is small, but one large function with many calls would not stay so.
constexpr std::size_t most_copied_bytes = 256 << 20;

class Functions {
 public:
  Functions(ModelProto& model, std::string suffix) : model_(model), suffix_(std::move(suffix)) {
    for (FunctionProto& function : *model.mutable_functions()) {
      by_name_.try_emplace(shapes::name_of(function), &function);
    }
    count_calls(model.graph().node());
    for (const FunctionProto& function : model.functions()) count_calls(function.node());
  }

  /// The function that `call` runs, and no other node does.
  FunctionProto& only_for(NodeProto& call) {
    FunctionProto& shared = *by_name_.at(shapes::callee_of(call));
    if (callers_[&shared] == 1) return shared;
    if (copied_ += shared.ByteSizeLong(); copied_ > most_copied_bytes) {
      fail("is too large to repair: too many calls need a function of their own");
    }
    --callers_[&shared];
    FunctionProto& copy = *model_.add_functions() = shared;
    copy.set_name(concat(shared.name(), suffix_, model_.functions_size()));
    call.set_op_type(copy.name());
    by_name_[shapes::name_of(copy)] = &copy;
    callers_[&copy] = 1;
    count_calls(copy.node());
    return copy;
  }

 private:
  void count_calls(const Nodes& nodes) {
    for_each_node(nodes, [&](const NodeProto& node) {
      const auto found = by_name_.find(shapes::callee_of(node));
      if (found != by_name_.end()) ++callers_[found->second];
    });
  }

  ModelProto& model_;
  std::string suffix_;
  std::map<shapes::FunctionName, FunctionProto*> by_name_;
  std::map<const FunctionProto*, int> callers_;
  std::size_t copied_ = 0;
};

}  // namespace

std::string unused_prefix(const ModelProto& model) {
  std::set<std::string, std::less<>> taken;
  const auto note = [&](std::string_view name) {
    const std::size_t mark = name.rfind(our_mark);
    if (mark == std::string_view::npos) return;
    name.remove_prefix(mark);
    taken.emplace(name.substr(0, name.find('_', our_mark.size() + 1) + 1));
  };
  for (const std::string& name : names_in(model.graph())) note(name);
  for (const FunctionProto& function : model.functions()) {
    note(function.name());
    for_each_node(function.node(), [&](const NodeProto& node) {
      note(node.name());
      for (const std::string& name : node.output()) note(name);
    });
  }
  for (int number = 1;; ++number) {
    std::string prefix = concat(our_mark, "_fix", number, "_");
    if (!taken.contains(prefix)) return prefix;
  }
}

void apply_edits(ModelProto& model, std::vector<Edit> edits, const std::string& prefix) {
  Functions functions(model, "_" + prefix);
  std::map<Nodes*, std::map<int, std::vector<NodeProto>>> by_graph;
  for (Edit& edit : edits) {
    Nodes* nodes = model.mutable_graph()->mutable_node();
    for (const shapes::Hop& hop : std::span(edit.path).first(edit.path.size() - 1)) {
      NodeProto& node = *nodes->Mutable(hop.position);
      nodes = hop.attribute == shapes::Hop::into_function
                  ? functions.only_for(node).mutable_node()
                  : node.mutable_attribute(hop.attribute)->mutable_g()->mutable_node();
    }
    by_graph[nodes][edit.path.back().position] = std::move(edit.nodes);
  }
  // Moving a node leaves its subgraphs where they are.
  for (auto& [nodes, replaced] : by_graph) {
    Nodes all;
    for (int position = 0; position < nodes->size(); ++position) {
      const auto found = replaced.find(position);
      if (found == replaced.end()) {
        all.Add()->Swap(nodes->Mutable(position));
        continue;
      }
      for (NodeProto& node : found->second) all.Add()->Swap(&node);
    }
    nodes->Swap(&all);
  }
}

}  // namespace halfpixel::onnx::auditing
