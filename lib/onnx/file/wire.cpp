#include "onnx/file/wire.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <array>
#include <limits>
#include <optional>

#include "core/text.hpp"
#include "onnx/file/messages.pb.h"

namespace halfpixel::onnx {
namespace {

using WireFormat = google::protobuf::internal::WireFormatLite;

/// Each subgraph takes three. Protobuf itself stops at 100.
constexpr int deepest_message = 96;
/// What the parsed model may take without its weights, and about what its parts take.
constexpr std::size_t most_structure_bytes = std::size_t{1} << 30;
constexpr std::size_t bytes_of_a_message = 192;
constexpr std::size_t bytes_of_a_field = 48;
/// A tensor of up to so many bytes is parsed with its values.
constexpr std::size_t small_tensor_bytes = 512;

enum class Message : std::uint8_t {
  model,
  training,
  function,
  graph,
  node,
  attribute,
  value_info,
  type,
  tensor_type,
  shape,
  sparse,
  tensor,
  leaf,
};

struct Nested {
  Message parent;
  int number;
  Message child;
};

/// The fields of messages.proto that hold a message.
constexpr auto nested_messages = [] {
  using enum Message;
  return std::to_array<Nested>({
      {node, NodeProto::kAttributeFieldNumber, attribute},
      {node, NodeProto::kMetadataPropsFieldNumber, leaf},
      {graph, GraphProto::kNodeFieldNumber, node},
      {graph, GraphProto::kInitializerFieldNumber, tensor},
      {graph, GraphProto::kInputFieldNumber, value_info},
      {graph, GraphProto::kOutputFieldNumber, value_info},
      {graph, GraphProto::kValueInfoFieldNumber, value_info},
      {graph, GraphProto::kSparseInitializerFieldNumber, sparse},
      {attribute, AttributeProto::kTFieldNumber, tensor},
      {attribute, AttributeProto::kTensorsFieldNumber, tensor},
      {attribute, AttributeProto::kGFieldNumber, graph},
      {attribute, AttributeProto::kGraphsFieldNumber, graph},
      {attribute, AttributeProto::kSparseTensorFieldNumber, sparse},
      {attribute, AttributeProto::kSparseTensorsFieldNumber, sparse},
      {value_info, ValueInfoProto::kTypeFieldNumber, type},
      {type, TypeProto::kTensorTypeFieldNumber, tensor_type},
      {tensor_type, TypeProto::Tensor::kShapeFieldNumber, shape},
      {shape, TensorShapeProto::kDimFieldNumber, leaf},
      {sparse, SparseTensorProto::kValuesFieldNumber, tensor},
      {sparse, SparseTensorProto::kIndicesFieldNumber, tensor},
      {tensor, TensorProto::kExternalDataFieldNumber, leaf},
      {function, FunctionProto::kNodeFieldNumber, node},
      {function, FunctionProto::kOpsetImportFieldNumber, leaf},
      {function, FunctionProto::kAttributeProtoFieldNumber, attribute},
      {function, FunctionProto::kValueInfoFieldNumber, value_info},
      {training, TrainingInfoProto::kInitializationFieldNumber, graph},
      {training, TrainingInfoProto::kAlgorithmFieldNumber, graph},
      {model, ModelProto::kGraphFieldNumber, graph},
      {model, ModelProto::kOpsetImportFieldNumber, leaf},
      {model, ModelProto::kMetadataPropsFieldNumber, leaf},
      {model, ModelProto::kTrainingInfoFieldNumber, training},
      {model, ModelProto::kFunctionsFieldNumber, function},
  });
}();

struct WireField {
  int number;
  /// With its tag.
  std::string_view whole;
  /// Absent for a number.
  std::optional<std::string_view> content;
};

template <class Visit>
void for_each_field(std::string_view message, const Visit& visit) {
  google::protobuf::io::CodedInputStream stream(
      reinterpret_cast<const std::uint8_t*>(message.data()), static_cast<int>(message.size()));
  while (stream.CurrentPosition() < std::ssize(message)) {
    const int start = stream.CurrentPosition();
    const std::uint32_t tag = stream.ReadTag();
    const int number = WireFormat::GetTagFieldNumber(tag);
    std::optional<std::string_view> content;
    if (WireFormat::GetTagWireType(tag) == WireFormat::WIRETYPE_LENGTH_DELIMITED) {
      int length = 0;
      if (!stream.ReadVarintSizeAsInt(&length) || !stream.Skip(length)) fail_damaged();
      content = message.substr(stream.CurrentPosition() - length, length);
    } else if (!WireFormat::SkipField(&stream, tag)) {
      fail_damaged();
    }
    if (number == 0) fail_damaged();
    visit(WireField{number, message.substr(start, stream.CurrentPosition() - start), content});
  }
}

std::string as_varint(std::uint64_t number) {
  std::array<std::uint8_t, 10> bytes{};
  return {bytes.data(),
          google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(number, bytes.data())};
}

/// From float_data to uint64_data, but for the name among them.
bool holds_values(int tensor_field) {
  return tensor_field >= 4 && tensor_field <= 11 && tensor_field != TensorProto::kNameFieldNumber;
}

std::optional<Message> child_of(Message parent, const WireField& field) {
  if (!field.content) return std::nullopt;
  for (const Nested& nested : nested_messages) {
    if (nested.parent == parent && nested.number == field.number) return nested.child;
  }
  return std::nullopt;
}

/// Takes the model's measure before anything is allocated for it.
class Survey {
 public:
  void add(std::string_view bytes, Message kind, int depth) {
    if (depth > deepest_message) {
      fail("has subgraphs nested over ", (deepest_message / 3) - 2, " levels deep");
    }
    charge(bytes_of_a_message);
    bool among_values = false;
    for_each_field(bytes, [&](const WireField& field) {
      const bool is_value = kind == Message::tensor && holds_values(field.number);
      if (const auto child = child_of(kind, field)) {
        add(*field.content, *child, depth + 1);
      } else if (!is_value) {
        charge(bytes_of_a_field + (field.whole.size() * (is_list(kind, field.number) ? 8 : 1)));
      } else if (!among_values) {
        charge(bytes_of_a_field + std::min(bytes.size(), small_tensor_bytes));
      }
      among_values = is_value;
    });
  }

 private:
  /// Of integers that may be packed in a byte each.
  static bool is_list(Message kind, int number) {
    return (kind == Message::attribute && number == AttributeProto::kIntsFieldNumber) ||
           (kind == Message::tensor && number == TensorProto::kDimsFieldNumber) ||
           (kind == Message::sparse && number == SparseTensorProto::kDimsFieldNumber);
  }

  void charge(std::size_t bytes) {
    total_ += bytes;
    if (total_ > most_structure_bytes) {
      fail("is too large: without its weights it would take over 1 GiB of memory");
    }
  }

  std::size_t total_ = 0;
};

void check_file_size(std::size_t bytes) {
  if (bytes > std::numeric_limits<int>::max()) {
    fail("is too large: an ONNX file holds under 2 GiB, and larger weights as external data");
  }
}

bool may_hold_tensors(Message kind) { return kind != Message::value_info && kind != Message::leaf; }

void exchange_in(std::string_view bytes, Message kind, const TensorExchange& exchange, Pieces& to) {
  if (kind == Message::tensor) {
    exchange(bytes, to);
    return;
  }
  for_each_field(bytes, [&](const WireField& field) {
    const auto child = child_of(kind, field);
    if (!child || !may_hold_tensors(*child)) {
      to.refer_to(field.whole);
      return;
    }
    const std::size_t head = to.add({});
    const std::size_t start = to.size();
    exchange_in(*field.content, *child, exchange, to);
    to.replace(head,
               as_varint(WireFormat::MakeTag(field.number, WireFormat::WIRETYPE_LENGTH_DELIMITED)) +
                   as_varint(to.size() - start));
  });
}

}  // namespace

void fail_damaged() { fail("is not an ONNX model, or is damaged or cut short"); }

void Pieces::refer_to(std::string_view bytes) {
  size_ += bytes.size();
  if (extends_ && views_.back().end() == bytes.begin()) {
    views_.back() = {views_.back().begin(), bytes.end()};
  } else {
    views_.push_back(bytes);
  }
  extends_ = true;
}

std::size_t Pieces::add(std::string bytes) {
  views_.emplace_back();
  extends_ = false;
  if (!bytes.empty()) replace(views_.size() - 1, std::move(bytes));
  return views_.size() - 1;
}

void Pieces::replace(std::size_t index, std::string bytes) {
  size_ += bytes.size() - views_[index].size();
  owned_.push_back(std::move(bytes));
  views_[index] = owned_.back();
}

std::string Pieces::joined() const {
  std::string bytes;
  bytes.reserve(size_);
  for (const std::string_view view : views_) bytes += view;
  return bytes;
}

Pieces with_tensors_exchanged(std::string_view model, const TensorExchange& exchange) {
  check_file_size(model.size());
  Survey().add(model, Message::model, 0);
  Pieces pieces;
  exchange_in(model, Message::model, exchange, pieces);
  check_file_size(pieces.size());
  return pieces;
}

std::string without_values(std::string_view tensor, std::string_view file) {
  std::string kept;
  TensorProto places;
  auto& spans = *places.mutable_left_in_file();
  for_each_field(tensor, [&](const WireField& field) {
    if (field.number == TensorProto::kLeftInFileFieldNumber) fail_damaged();
    if (tensor.size() <= small_tensor_bytes || !holds_values(field.number)) {
      kept += field.whole;
      return;
    }
    const std::uint64_t offset = field.whole.data() - file.data();
    if (spans.empty() || spans[spans.size() - 2] + spans[spans.size() - 1] != offset) {
      spans.Add(offset);
      spans.Add(0);
    }
    spans[spans.size() - 1] += field.whole.size();
  });
  return kept + places.SerializeAsString();
}

}  // namespace halfpixel::onnx
