#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halfpixel/tensor.hpp"
#include "onnx/file/destination.hpp"
#include "onnx/file/external_data.hpp"
#include "onnx/file/mapped_file.hpp"
#include "onnx/file/messages.pb.h"

namespace halfpixel::onnx {

/// Part of the name of every node that we make. It tells an earlier output from an original.
inline constexpr std::string_view our_mark = "halfpixel";

/// Does the same in the metadata, for an output that may have no node of ours.
void add_mark(ModelProto& model, const std::string& command);

/// Errors start with the path.
MappedFile map_model(const std::string& path);

/// An ONNX file without its weights, which stay where they lie until it is written.
/// Errors start with the path.
class Model {
 public:
  Model() = default;
  explicit Model(const std::string& path);
  Model(const std::string& path, MappedFile file);

  /// May be changed freely. A tensor that was read must stay within this model.
  ModelProto proto;

  /// Nothing if there are more, or if their type is no DType.
  [[nodiscard]] std::optional<Tensor> values_of(const TensorProto& tensor,
                                                std::int64_t max_elements = 1 << 16) const;

  /// Copies external weights too, so that the result stands by itself. Returns the files written.
  std::vector<std::string> write(const Destination& destination) const;

 private:
  /// `structure` is the serialized `proto`.
  Pieces with_weights(const std::string& structure, ExternalData::Joined& weights) const;
  [[nodiscard]] std::vector<std::string_view> left_in_file(const TensorProto& tensor) const;

  std::string path_;
  MappedFile file_;
  ExternalData external_;
};

}  // namespace halfpixel::onnx
