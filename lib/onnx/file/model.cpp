#include "onnx/file/model.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "core/text.hpp"
#include "io/about.hpp"
#include "io/held_pieces.hpp"
#include "io/write_pieces.hpp"
#include "onnx/file/messages.hpp"

namespace halfpixel::onnx {
namespace {

void merge_bytes(std::string_view bytes, google::protobuf::MessageLite& message) {
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
  if (!message.MergeFromCodedStream(&stream)) fail_damaged();
}

/// Each number's first bytes are an element: that is how int32_data holds the narrower types.
template <class Number>
std::string as_raw_data(const google::protobuf::RepeatedField<Number>& numbers, DType dtype) {
  std::string bytes;
  for (const Number& number : numbers) {
    bytes.append(reinterpret_cast<const char*>(&number), size_of(dtype));
  }
  return bytes;
}

std::string raw_data_of(const TensorProto& tensor, DType dtype) {
  if (tensor.has_raw_data()) return tensor.raw_data();
  switch (dtype) {
    case DType::float32: return as_raw_data(tensor.float_data(), dtype);
    case DType::float64: return as_raw_data(tensor.double_data(), dtype);
    case DType::int64: return as_raw_data(tensor.int64_data(), dtype);
    default: return as_raw_data(tensor.int32_data(), dtype);
  }
}

bool is_marked(const ModelProto& model) {
  return std::any_of(model.metadata_props().begin(), model.metadata_props().end(),
                     [](const auto& entry) { return entry.key() == our_mark; });
}

bool has_our_mark(const std::string& path) {
  try {
    const Model model(path);
    bool found = is_marked(model.proto);
    const auto look = [&](const NodeProto& node) {
      found = found || node.name().find(our_mark) != std::string::npos;
    };
    for_each_node(model.proto.graph().node(), look);
    for (const FunctionProto& function : model.proto.functions()) {
      for_each_node(function.node(), look);
    }
    return found;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void add_mark(ModelProto& model, const std::string& command) {
  if (is_marked(model)) return;
  StringStringEntryProto& entry = *model.add_metadata_props();
  entry.set_key(std::string(our_mark));
  entry.set_value(command);
}

MappedFile map_model(const std::string& path) {
  return io::about(io::input_name(path), [&] { return MappedFile(path); });
}

Model::Model(const std::string& path) : Model(path, map_model(path)) {}

Model::Model(const std::string& path, MappedFile file) : path_(path), file_(std::move(file)) {
  io::about(io::input_name(path), [&] {
    external_ = ExternalData(path);
    const auto lighten = [&](std::string_view tensor, Pieces& to) {
      const std::string light = without_values(tensor, file_.bytes());
      TensorProto parsed;
      merge_bytes(light, parsed);
      if (is_external(parsed)) external_.add(parsed);
      to.add(light);
    };
    merge_bytes(with_tensors_exchanged(file_.bytes(), lighten).joined(), proto);
    if (!proto.has_graph() || proto.ir_version() < 1) fail_damaged();
  });
}

std::vector<std::string_view> Model::left_in_file(const TensorProto& tensor) const {
  std::vector<std::string_view> fields;
  for (int k = 0; k < tensor.left_in_file_size(); k += 2) {
    fields.push_back(file_.bytes().substr(tensor.left_in_file(k), tensor.left_in_file(k + 1)));
  }
  return fields;
}

std::optional<Tensor> Model::values_of(const TensorProto& tensor, std::int64_t max_elements) const {
  const std::optional<DType> dtype = dtype_of(tensor.data_type());
  double elements = 1;
  for (const std::int64_t length : tensor.dims()) elements *= static_cast<double>(length);
  if (!dtype || tensor.dims_size() > max_rank || elements > static_cast<double>(max_elements)) {
    return std::nullopt;
  }
  return io::about(io::input_name(path_), [&] {
    const auto fail_unfit = [&] {
      fail("the values of tensor '", one_line(tensor.name()), "' do not fit its shape");
    };
    if (std::ranges::any_of(tensor.dims(), [](auto length) { return length < 0; })) fail_unfit();
    Tensor values(*dtype, {tensor.dims().begin(), tensor.dims().end()});
    const auto size = static_cast<std::size_t>(values.byte_size());
    std::string bytes;
    if (is_external(tensor)) {
      bytes = external_.bytes_of(tensor).substr(0, size);
    } else {
      TensorProto whole = tensor;
      std::size_t read = 0;
      for (const std::string_view fields : left_in_file(tensor)) {
        // An element of one byte takes at most eleven, with its tag.
        if (read += fields.size(); read > 16 * (size + 1)) fail_unfit();
        merge_bytes(fields, whole);
      }
      bytes = raw_data_of(whole, *dtype);
    }
    if (bytes.size() != size) fail_unfit();
    if (dtype == DType::boolean) {
      for (char& byte : bytes) byte = static_cast<char>(byte != 0);
    }
    bytes.copy(values.data<char>(), size);
    return values;
  });
}

Pieces Model::with_weights(const std::string& structure, ExternalData::Joined& weights) const {
  return io::about(path_.empty() ? "the graph" : io::input_name(path_), [&] {
    return with_tensors_exchanged(structure, [&](std::string_view light, Pieces& to) {
      TensorProto tensor;
      merge_bytes(light, tensor);
      const std::vector<std::string_view> values = left_in_file(tensor);
      tensor.clear_left_in_file();
      if (is_external(tensor)) weights.move_here(tensor);
      to.add(tensor.SerializeAsString());
      for (const std::string_view fields : values) to.refer_to(fields);
    });
  });
}

std::vector<std::string> Model::write(const Destination& destination) const {
  namespace fs = std::filesystem;
  const std::string& path = destination.path;
  const std::string weights_path = path + ".data";
  const std::string structure = proto.SerializeAsString();
  ExternalData::Joined weights(external_, fs::path(weights_path).filename());
  const Pieces model = with_weights(structure, weights);

  // The weights come first, so that no model points at missing ones.
  std::vector<std::pair<std::string, const Pieces*>> files{{path, &model}};
  if (weights.is_used()) {
    if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
      fail(path_, ": has external weights, so the result must go to a file");
    }
    files.emplace(files.begin(), weights_path, &weights.pieces());
  }
  std::vector<std::string> inputs = external_.paths();
  inputs.push_back(path_);
  for (const auto& file : files) {
    for (const std::string& input : inputs) {
      std::error_code absent;
      if (fs::equivalent(fs::weakly_canonical(file.first, absent), input, absent)) {
        fail(file.first, ": is also an input, which is never replaced; write somewhere else");
      }
    }
    if (!destination.check) continue;
    destination.check(file.first, [&] {
      const bool is_ours = io::holds_pieces(file.first, file.second->views()) || has_our_mark(path);
      return is_ours ? "" : "was not written by halfpixel";
    });
  }
  std::vector<std::string> written;
  for (const auto& [name, pieces] : files) {
    io::write_pieces(name, pieces->views());
    written.insert(written.begin(), name);
  }
  return written;
}

}  // namespace halfpixel::onnx
