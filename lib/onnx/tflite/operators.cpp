#include "onnx/tflite/operators.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/text.hpp"
#include "onnx/tflite/flat_table.hpp"

namespace halfpixel::onnx::tflite {
namespace {

// The numbers that TFLite's schema gives to the fields and values that are read here.
namespace field {
constexpr int model_codes = 1, model_subgraphs = 2, model_buffers = 4;
constexpr int old_code = 0, code = 3;
constexpr int subgraph_tensors = 0, subgraph_operators = 3, subgraph_name = 4;
constexpr int operator_code = 0, operator_inputs = 1, operator_outputs = 2, operator_options = 4;
constexpr int tensor_shape = 0, tensor_type = 1, tensor_buffer = 2, tensor_name = 3;
constexpr int tensor_signature = 7;
constexpr int buffer_data = 0, buffer_offset = 1, buffer_size = 2;
/// half_pixel_centers follows each.
constexpr int nearest_align_corners = 0, bilinear_align_corners = 2;
}  // namespace field
constexpr int resize_bilinear = 23;
constexpr int resize_nearest_neighbor = 97;

constexpr std::size_t longest_name = 1000;
constexpr std::uint32_t most_tables = 4'000'000;

std::optional<DType> dtype_of_tensor(const FlatTable& tensor) {
  using enum DType;
  switch (tensor.scalar<std::int8_t>(field::tensor_type)) {
    case 0: return float32;
    case 1: return float16;
    case 2: return int32;
    case 3: return uint8;
    case 4: return int64;
    case 6: return boolean;
    case 7: return int16;
    case 9: return int8;
    case 10: return float64;
    case 16: return uint16;
    default: return std::nullopt;
  }
}

std::string name_in(const FlatTable& table, int field, const std::string& otherwise) {
  const std::span<const char> name = table.list<char>(field);
  return name.empty() ? otherwise : std::string(name.data(), std::min(name.size(), longest_name));
}

/// Only a tensor whose lengths vary has a signature. One of unknown rank has no shape either.
Shape shape_of_tensor(const FlatTable& tensor) {
  auto lengths = tensor.list<std::int32_t>(field::tensor_signature);
  if (lengths.empty()) lengths = tensor.list<std::int32_t>(field::tensor_shape);
  if (lengths.empty()) return {-1, -1, -1, -1};
  FlatTable::require(lengths.size() == 4 && std::ranges::min(lengths) >= -1);
  return {lengths.begin(), lengths.end()};
}

/// Empty for a tensor that is computed. A large model keeps its constants after the FlatBuffer.
std::string_view constant_bytes(std::string_view file, const FlatTable& model,
                                const FlatTable& tensor) {
  const auto index = tensor.scalar<std::uint32_t>(field::tensor_buffer);
  if (index == 0) return {};
  const FlatTable buffer = model.table(field::model_buffers, index);
  const auto offset = buffer.scalar<std::uint64_t>(field::buffer_offset);
  FlatTable::require(offset <= file.size());
  if (offset > 1) return file.substr(offset, buffer.scalar<std::uint64_t>(field::buffer_size));
  const std::span<const char> data = buffer.list<char>(field::buffer_data);
  return {data.data(), data.size()};
}

Resize resize_of(std::string_view file, const FlatTable& model, const FlatTable& subgraph,
                 const FlatTable& call, bool is_nearest) {
  const auto inputs = call.list<std::int32_t>(field::operator_inputs);
  const auto outputs = call.list<std::int32_t>(field::operator_outputs);
  FlatTable::require(inputs.size() == 2 && outputs.size() == 1);
  const auto tensor = [&](int index) { return subgraph.table(field::subgraph_tensors, index); };
  const FlatTable options = call.table(field::operator_options);
  const int flags = is_nearest ? field::nearest_align_corners : field::bilinear_align_corners;
  Resize resize{
      .name = name_in(tensor(outputs[0]), field::tensor_name, concat("tensor ", outputs[0])),
      .is_nearest = is_nearest,
      .align_corners = options.scalar<std::uint8_t>(flags) != 0,
      .half_pixel_centers = options.scalar<std::uint8_t>(flags + 1) != 0,
      .dtype = dtype_of_tensor(tensor(inputs[0])),
      .input = shape_of_tensor(tensor(inputs[0]))};

  // What the output declares is only a placeholder where the size is computed.
  std::array<std::int32_t, 2> size{-1, -1};
  if (const auto bytes = constant_bytes(file, model, tensor(inputs[1])); !bytes.empty()) {
    FlatTable::require(bytes.size() == sizeof size);
    std::memcpy(size.data(), bytes.data(), sizeof size);
    FlatTable::require(std::ranges::min(size) > 0);
  }
  resize.output = {resize.input[0], size[0], size[1], resize.input[3]};
  return resize;
}

}  // namespace

bool is_tflite(std::string_view file) { return file.size() >= 8 && file.substr(4, 4) == "TFL3"; }

std::vector<Resize> resizes_in(std::string_view file, std::size_t most) try {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(file.data());
  constexpr std::size_t largest_flatbuffer = FLATBUFFERS_MAX_BUFFER_SIZE - 1;
  flatbuffers::Verifier verifier(bytes, std::min(file.size(), largest_flatbuffer),
                                 {.max_tables = most_tables});
  const FlatTable model = FlatTable::root(verifier, bytes);
  FlatTable::require(model.table_count(field::model_subgraphs) > 0);

  std::vector<Resize> resizes;
  for (std::int64_t s = 0; s < model.table_count(field::model_subgraphs); ++s) {
    const FlatTable subgraph = model.table(field::model_subgraphs, s);
    for (std::int64_t k = 0; k < subgraph.table_count(field::subgraph_operators); ++k) {
      const FlatTable call = subgraph.table(field::subgraph_operators, k);
      const FlatTable kind =
          model.table(field::model_codes, call.scalar<std::uint32_t>(field::operator_code));
      // Old converters wrote only the narrow field.
      const int code = std::max<int>(kind.scalar<std::int8_t>(field::old_code),
                                     kind.scalar<std::int32_t>(field::code));
      if (code != resize_bilinear && code != resize_nearest_neighbor) continue;
      if (resizes.size() == most) fail("is too large to audit: it has over ", most, " resizes");
      resizes.push_back(resize_of(file, model, subgraph, call, code == resize_nearest_neighbor));
      if (s > 0) {
        resizes.back().subgraph = name_in(subgraph, field::subgraph_name, concat("subgraph ", s));
      }
    }
  }
  return resizes;
} catch (const Damage&) {
  fail("is a TFLite model that is damaged or cut short, or has over a million operators");
}

}  // namespace halfpixel::onnx::tflite
