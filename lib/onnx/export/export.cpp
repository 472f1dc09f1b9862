#include "onnx/export/export.hpp"

#include <array>

#include "io/about.hpp"
#include "onnx/export/joining.hpp"
#include "onnx/export/preprocessing.hpp"
#include "onnx/file/model.hpp"
#include "onnx/graph/protos.hpp"
#include "pipeline/text.hpp"
#include "plan/reading.hpp"
#include "profiles/reader.hpp"

namespace halfpixel::onnx {
namespace {

graph::Target export_target(const ExportOptions& options) {
  // In the order of graph::Runtime.
  constexpr auto names = std::to_array<std::string_view>({"onnxruntime", "openvino", "opencv-dnn"});
  if (options.on.empty()) fail("--on names no runtime");
  graph::Target target;
  target.feeds_model = !options.into.empty();
  target.runtimes.clear();
  for (const std::string& name : options.on) {
    target.runtimes.push_back(static_cast<graph::Runtime>(
        io::about("--on", [&] { return parse_choice("runtime", name, names); })));
  }
  return target;
}

Model model_without_nodes() {
  Model model;
  model.proto.set_ir_version(8);
  model.proto.set_producer_name(std::string(our_mark));
  model.proto.mutable_graph()->set_name("preprocessing");
  return model;
}

/// The model's own, since it can have only one.
int settle_opset(ModelProto& model, int preferred) {
  if (opset_of(model) == 0) model.add_opset_import()->set_version(preferred);
  const std::int64_t opset = opset_of(model);
  if (opset < graph::oldest_opset) {
    fail("has opset ", opset, ", and the steps need ", graph::oldest_opset,
         " or later; onnx.version_converter raises it");
  }
  return static_cast<int>(std::min<std::int64_t>(opset, std::numeric_limits<int>::max()));
}

/// `stem`, with a number if a name starts with it already.
std::string unused_prefix(const std::string& stem, const std::unordered_set<std::string>& names) {
  std::unordered_set<std::string> prefixes;
  for (const std::string& name : names) prefixes.insert(name.substr(0, name.find('/')));
  return unused_name(stem, prefixes) + "/";
}

/// Lengths of one name are taken to be equal.
std::unordered_set<std::string> names_of_lengths(const GraphProto& graph) {
  std::unordered_set<std::string> names;
  for_each_graph(graph, [&](const GraphProto& part) {
    for (const auto* values : {&part.input(), &part.output(), &part.value_info()}) {
      for (const ValueInfoProto& value : *values) {
        for (const auto& length : value.type().tensor_type().shape().dim())
          names.insert(length.dim_param());
      }
    }
  });
  return names;
}

ValueInfoProto image_info(const std::string& name, std::optional<Size> size,
                          const GraphProto& graph) {
  if (size) return value_info(name, DType::uint8, {size->height, size->width, 3});
  const auto taken = names_of_lengths(graph);
  return value_info(name, DType::uint8,
                    {unused_name("image_height", taken), unused_name("image_width", taken), 3});
}

ValueInfoProto output_info(const graph::Output& output) {
  std::vector<Dimension> lengths;
  for (const std::int64_t length : graph::known_shape(output.value))
    lengths.push_back(length == graph::unknown_length ? Dimension("") : Dimension(length));
  return value_info(output.name, output.value.dtype(), lengths);
}

template <class Message>
void put_first(google::protobuf::RepeatedPtrField<Message>& list, std::vector<Message> first) {
  const int old = list.size();
  for (Message& message : first) *list.Add() = std::move(message);
  std::rotate(list.pointer_begin(), list.pointer_begin() + old, list.pointer_end());
}

Exported::Value exported_value(const ValueInfoProto& value) {
  return {value.name(), dtype_of(value.type().tensor_type().elem_type()), shape_of(value)};
}

}  // namespace

std::string lengths_text(const Shape& shape) {
  std::vector<std::string> lengths;
  for (const std::int64_t length : shape) lengths.push_back(length < 0 ? "?" : to_text(length));
  return concat("(", join(lengths, ", "), ")");
}

std::optional<ExportOptions> workable_options(const Request& request, Size size) {
  for (const ExportOptions& options : {ExportOptions{}, ExportOptions{size}}) {
    try {
      graph::preprocessing_of(lower(request), "image", options, {});
      return options;
    } catch (const Error&) {
      continue;
    }
  }
  return std::nullopt;
}

void check_reader(std::string_view reader, const Request& request) {
  if (reader.empty() || find_reader(reader).rules.channels != ReadingRules::Channels::gray) return;
  if (first_conversion(lower(request)).value_or(Color::keep) != Color::keep) return;
  fail("--reader ", reader, " gives one channel, and the graph takes RGB; add --color gray");
}

Exported export_to(const Request& request, const Destination& destination,
                   const ExportOptions& options) {
  const bool joins = !options.into.empty();
  if (!joins && !options.into_input.empty()) fail("--into-input needs --into");
  graph::Target target = export_target(options);
  const Pipeline pipeline = lower(request);
  Model model = joins ? Model(options.into) : model_without_nodes();
  target.opset = io::about(options.into, [&] { return settle_opset(model.proto, target.opset); });
  GraphProto& graph = *model.proto.mutable_graph();

  std::unordered_set<std::string> names = names_in(graph);
  for (const step::Outputs* named : pipeline.all<step::Outputs>()) {
    for (const NamedOutput& output : named->list) names.insert(output.name);
  }
  ValueInfoProto image = image_info(unused_name("image", names), options.from_size, graph);
  image.set_doc_string("An RGB picture, for: " + join(arguments_of(pipeline), " "));
  graph::Preprocessing steps = graph::preprocessing_of(pipeline, image.name(), options, target);

  const graph::Output mapping{unused_name("mapping", names), steps.mapping};
  const bool has_mapping = options.mapping.value_or(!joins);
  std::vector<graph::Output> outputs = std::move(steps.outputs);
  if (joins) {
    outputs = io::about(options.into, [&] { return take_inputs(graph, outputs, options); });
    if (has_mapping) outputs.push_back(mapping);
    if (has_mapping) *graph.add_output() = output_info(mapping);
  } else {
    if (has_mapping) outputs.insert(outputs.begin() + 1, mapping);
    for (const graph::Output& output : outputs) *graph.add_output() = output_info(output);
  }
  put_first(*graph.mutable_node(),
            graph::nodes_of(outputs, target, unused_prefix(std::string(our_mark), names)));
  put_first(*graph.mutable_input(), {std::move(image)});

  Exported exported{.files = model.write(destination), .opset = target.opset, .fast = steps.fast};
  for (const int input : free_inputs(graph))
    exported.inputs.push_back(exported_value(graph.input(input)));
  for (const ValueInfoProto& output : graph.output())
    exported.outputs.push_back(exported_value(output));
  return exported;
}

}  // namespace halfpixel::onnx

namespace halfpixel {

Exported export_onnx(const Request& request, const std::string& path,
                     const ExportOptions& options) {
  return onnx::export_to(request, onnx::sparing_originals(path, options.overwrite), options);
}

}  // namespace halfpixel
