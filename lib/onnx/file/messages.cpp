#include "onnx/file/messages.hpp"

#include <algorithm>
#include <array>

#include "core/overloaded.hpp"

namespace halfpixel::onnx {
namespace {

/// In the order of DType.
constexpr std::array element_types{TensorProto::BOOL,  TensorProto::INT8,    TensorProto::UINT8,
                                   TensorProto::INT16, TensorProto::UINT16,  TensorProto::INT32,
                                   TensorProto::INT64, TensorProto::FLOAT16, TensorProto::FLOAT,
                                   TensorProto::DOUBLE};

bool is_standard_domain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

std::int64_t standard_version(const google::protobuf::RepeatedPtrField<OperatorSetIdProto>& sets) {
  for (const OperatorSetIdProto& set : sets) {
    if (is_standard_domain(set.domain())) return set.version();
  }
  return 0;
}

void for_each_body(const NodeProto& node, const std::function<void(const GraphProto&)>& visit) {
  for (const AttributeProto& attribute : node.attribute()) {
    if (attribute.has_g()) visit(attribute.g());
    for (const GraphProto& graph : attribute.graphs()) visit(graph);
  }
}

}  // namespace

int element_type(DType dtype) { return element_types[static_cast<std::size_t>(dtype)]; }

std::optional<DType> dtype_of(int element_type) {
  const auto* const found = std::ranges::find(element_types, element_type);
  if (found == element_types.end()) return std::nullopt;
  return static_cast<DType>(found - element_types.begin());
}

TensorProto tensor_proto(const View& values, const std::string& name) {
  const Tensor dense(values);
  TensorProto tensor;
  if (!name.empty()) tensor.set_name(name);
  tensor.set_data_type(element_type(values.dtype));
  tensor.mutable_dims()->Add(values.shape.begin(), values.shape.end());
  tensor.mutable_raw_data()->append(dense.data<char>(), dense.byte_size());
  return tensor;
}

ValueInfoProto value_info(const std::string& name, DType dtype,
                          const std::vector<Dimension>& shape) {
  ValueInfoProto value;
  value.set_name(name);
  TypeProto::Tensor& type = *value.mutable_type()->mutable_tensor_type();
  type.set_elem_type(element_type(dtype));
  TensorShapeProto& lengths = *type.mutable_shape();
  for (const Dimension& dimension : shape) {
    auto& length = *lengths.add_dim();
    if (const auto* const fixed = std::get_if<std::int64_t>(&dimension)) {
      length.set_dim_value(*fixed);
    } else if (const auto& symbol = std::get<std::string>(dimension); !symbol.empty()) {
      length.set_dim_param(symbol);
    }
  }
  return value;
}

std::optional<Shape> shape_of(const ValueInfoProto& value) {
  const TypeProto::Tensor& type = value.type().tensor_type();
  if (!type.has_shape()) return std::nullopt;
  Shape shape;
  for (const auto& length : type.shape().dim()) {
    shape.push_back(length.has_dim_value() && length.dim_value() >= 0 ? length.dim_value() : -1);
  }
  return shape;
}

const AttributeProto* find_attribute(const NodeProto& node, std::string_view name) {
  for (const AttributeProto& attribute : node.attribute()) {
    if (attribute.name() == name) return &attribute;
  }
  return nullptr;
}

void remove_attribute(NodeProto& node, std::string_view name) {
  for (int k = node.attribute_size() - 1; k >= 0; --k) {
    if (node.attribute(k).name() == name) node.mutable_attribute()->DeleteSubrange(k, 1);
  }
}

void set_attribute(NodeProto& node, const std::string& name, AttributeValue value) {
  remove_attribute(node, name);
  AttributeProto& attribute = *node.add_attribute();
  attribute.set_name(name);
  attribute.set_type(std::visit(Overloaded{
                                    [&](std::int64_t& number) {
                                      attribute.set_i(number);
                                      return AttributeProto::INT;
                                    },
                                    [&](float& number) {
                                      attribute.set_f(number);
                                      return AttributeProto::FLOAT;
                                    },
                                    [&](std::string& text) {
                                      attribute.set_s(text);
                                      return AttributeProto::STRING;
                                    },
                                    [&](std::vector<std::int64_t>& numbers) {
                                      attribute.mutable_ints()->Add(numbers.begin(), numbers.end());
                                      return AttributeProto::INTS;
                                    },
                                    [&](std::vector<float>& numbers) {
                                      attribute.mutable_floats()->Add(numbers.begin(),
                                                                      numbers.end());
                                      return AttributeProto::FLOATS;
                                    },
                                    [&](TensorProto& tensor) {
                                      *attribute.mutable_t() = std::move(tensor);
                                      return AttributeProto::TENSOR;
                                    },
                                    [&](GraphProto& graph) {
                                      *attribute.mutable_g() = std::move(graph);
                                      return AttributeProto::GRAPH;
                                    },
                                },
                                value));
}

bool is_standard(const NodeProto& node) { return is_standard_domain(node.domain()); }

std::int64_t opset_of(const ModelProto& model) { return standard_version(model.opset_import()); }

std::int64_t opset_of(const FunctionProto& function) {
  return standard_version(function.opset_import());
}

void for_each_node(const Nodes& nodes, const std::function<void(const NodeProto&)>& visit) {
  for (const NodeProto& node : nodes) {
    visit(node);
    for_each_body(node, [&](const GraphProto& body) { for_each_node(body.node(), visit); });
  }
}

void for_each_graph(const GraphProto& graph, const std::function<void(const GraphProto&)>& visit) {
  visit(graph);
  for_each_node(graph.node(), [&](const NodeProto& node) { for_each_body(node, visit); });
}

std::unordered_set<std::string> names_in(const GraphProto& graph) {
  std::unordered_set<std::string> names;
  for_each_graph(graph, [&](const GraphProto& part) {
    for (const auto* values : {&part.input(), &part.output(), &part.value_info()}) {
      for (const ValueInfoProto& value : *values) names.insert(value.name());
    }
    for (const TensorProto& tensor : part.initializer()) names.insert(tensor.name());
    for (const auto& tensor : part.sparse_initializer()) names.insert(tensor.values().name());
    for (const NodeProto& node : part.node()) {
      names.insert(node.name());
      names.insert(node.output().begin(), node.output().end());
    }
  });
  return names;
}

std::string unused_name(const std::string& stem, const std::unordered_set<std::string>& taken) {
  std::string name = stem;
  for (int number = 2; taken.contains(name); ++number) name = stem + "_" + std::to_string(number);
  return name;
}

std::string one_line(std::string_view name) {
  constexpr std::size_t longest = 120;
  std::string line(name.substr(0, longest));
  std::ranges::replace_if(line, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return name.size() > longest ? line + "..." : line;
}

}  // namespace halfpixel::onnx
