// Weights that lie in files beside the model.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "onnx/file/mapped_file.hpp"
#include "onnx/file/messages.pb.h"
#include "onnx/file/wire.hpp"

namespace halfpixel::onnx {

inline bool is_external(const TensorProto& tensor) {
  return tensor.data_location() == TensorProto::EXTERNAL;
}

class ExternalData {
 public:
  ExternalData() = default;
  explicit ExternalData(const std::string& model_path);

  /// Notes a tensor's file without opening it. Refuses one outside the model's folder.
  void add(const TensorProto& tensor);
  [[nodiscard]] std::vector<std::string> paths() const;

  /// Throws if the file is missing or too short. Valid as long as this is.
  [[nodiscard]] std::string_view bytes_of(const TensorProto& tensor) const;

  /// The files one after another, as one that is called `name`.
  class Joined {
   public:
    Joined(const ExternalData& data, std::string name) : data_(data), name_(std::move(name)) {}
    /// Adds the tensor's file if it is new, and points the tensor at its place here.
    void move_here(TensorProto& tensor);
    [[nodiscard]] const Pieces& pieces() const { return pieces_; }
    [[nodiscard]] bool is_used() const { return !starts_.empty(); }

   private:
    const ExternalData& data_;
    std::string name_;
    Pieces pieces_;
    std::map<std::string, std::size_t> starts_;
  };

 private:
  [[nodiscard]] const std::string& path_of(const TensorProto& tensor) const;
  [[nodiscard]] std::string_view file_of(const TensorProto& tensor) const;

  /// As it is named, and where the model itself lies if it is a link, as in a download cache.
  std::vector<std::string> folders_;
  /// From each location to its path without links.
  std::map<std::string, std::string> paths_;
  mutable std::map<std::string, MappedFile> files_;
};

}  // namespace halfpixel::onnx
