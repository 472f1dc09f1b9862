#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "halfpixel/tensor.hpp"
#include "io/descriptor.hpp"

namespace halfpixel::io {

/// A file or pipe, read only as far as needed: an unknown file is refused from its first bytes,
/// and an array goes straight to its place.
class Source {
 public:
  Source(const std::string& path, std::int64_t max_bytes);

  /// The first `count` bytes, or all if there are fewer. Valid until the next call.
  std::string_view head(std::int64_t count);
  std::string_view whole();
  /// Fills `to` from `offset`, which `head` has reached. False if the file ends first.
  bool read_last(std::int64_t offset, std::byte* to, std::int64_t count);

  /// Unknown for a pipe.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }

 private:
  std::int64_t read(std::byte* to, std::int64_t count);

  Descriptor file_;
  std::int64_t max_bytes_;
  std::optional<std::int64_t> size_;
  /// A tensor, since a string would be filled with zeros first.
  Tensor buffer_;
  std::int64_t filled_ = 0;
  bool ended_ = false;
};

}  // namespace halfpixel::io
