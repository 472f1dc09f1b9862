// Reading and making the parts of a model.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_set>
#include <variant>
#include <vector>

#include "halfpixel/tensor.hpp"
#include "onnx/file/messages.pb.h"

namespace halfpixel::onnx {

using Nodes = google::protobuf::RepeatedPtrField<NodeProto>;

/// A TensorProto::DataType.
int element_type(DType dtype);
std::optional<DType> dtype_of(int element_type);

TensorProto tensor_proto(const View& values, const std::string& name = {});

/// A length, or the name of one that varies. An empty name is an unknown length.
using Dimension = std::variant<std::int64_t, std::string>;
ValueInfoProto value_info(const std::string& name, DType dtype,
                          const std::vector<Dimension>& shape);
/// With -1 for each length that is not fixed. Nothing if even the rank is unknown.
std::optional<Shape> shape_of(const ValueInfoProto& value);

using AttributeValue = std::variant<std::int64_t, float, std::string, std::vector<std::int64_t>,
                                    std::vector<float>, TensorProto, GraphProto>;
/// Null if it has none of that name.
const AttributeProto* find_attribute(const NodeProto& node, std::string_view name);
void set_attribute(NodeProto& node, const std::string& name, AttributeValue value);
void remove_attribute(NodeProto& node, std::string_view name);

/// Whether its operator is one of ONNX's own.
bool is_standard(const NodeProto& node);
/// The version of those operators, or 0 if none is imported.
std::int64_t opset_of(const ModelProto& model);
std::int64_t opset_of(const FunctionProto& function);

/// Visits the nodes of their subgraphs too.
void for_each_node(const Nodes& nodes, const std::function<void(const NodeProto&)>& visit);
/// Visits the graph, and then its subgraphs at any depth.
void for_each_graph(const GraphProto& graph, const std::function<void(const GraphProto&)>& visit);
/// Those of all its values and nodes, in subgraphs too.
std::unordered_set<std::string> names_in(const GraphProto& graph);
/// `stem`, with a number if that is taken.
std::string unused_name(const std::string& stem, const std::unordered_set<std::string>& taken);

/// A name from a model, made fit for a message: short, and in printable ASCII.
std::string one_line(std::string_view name);

}  // namespace halfpixel::onnx
