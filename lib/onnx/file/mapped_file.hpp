#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace halfpixel::onnx {

/// A file's bytes, of which only those that are looked at take memory. Copies share them.
class MappedFile {
 public:
  MappedFile() = default;
  /// A pipe, or "-", is read whole. The message of a failure lacks the path.
  explicit MappedFile(const std::string& path);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

}  // namespace halfpixel::onnx
