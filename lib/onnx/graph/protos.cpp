#include "onnx/graph/protos.hpp"

namespace halfpixel::graph {
namespace {

onnx::NodeProto proto_of(const Operation& operation, const std::string& prefix) {
  onnx::NodeProto node;
  node.set_name(operation.output.starts_with(prefix) ? operation.output
                                                     : prefix + operation.output);
  node.set_op_type(operation.op);
  for (const std::string& name : operation.inputs) node.add_input(name);
  node.add_output(operation.output);
  for (const Attribute& attribute : operation.attributes) {
    std::visit([&](const auto& value) { onnx::set_attribute(node, attribute.name, value); },
               attribute.value);
  }
  if (operation.op == "Cast")
    onnx::set_attribute(node, "to", std::int64_t{onnx::element_type(operation.dtype)});
  if (operation.value)
    onnx::set_attribute(node, "value", onnx::tensor_proto(operation.value->view()));
  for (const Branch& branch : operation.branches) {
    const std::string side = &branch == operation.branches.data() ? "then_branch" : "else_branch";
    onnx::GraphProto graph;
    graph.set_name(node.name() + "_" + side);
    for (const Operation& inner : branch.operations) *graph.add_node() = proto_of(inner, prefix);
    *graph.add_output() = onnx::value_info(
        branch.output, branch.dtype, std::vector<onnx::Dimension>(branch.rank, std::string()));
    onnx::set_attribute(node, side, std::move(graph));
  }
  return node;
}

}  // namespace

std::vector<onnx::NodeProto> nodes_of(std::span<const Output> outputs, const Target& target,
                                      std::string_view prefix) {
  std::vector<onnx::NodeProto> nodes;
  for (const Operation& operation : list_operations(outputs, target, prefix))
    nodes.push_back(proto_of(operation, std::string(prefix)));
  return nodes;
}

}  // namespace halfpixel::graph
