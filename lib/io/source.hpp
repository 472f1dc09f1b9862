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
  /// Fills `to` from `offset`, which is where `head` or the last such call stopped, or before
  /// `head`'s end. Nothing else may be read afterwards. False if the file ends first.
  bool read_on(std::int64_t offset, std::byte* to, std::int64_t count);
  /// Reads from anywhere, and returns how much there was. A pipe is first read whole.
  std::int64_t read_at(std::int64_t offset, void* to, std::int64_t count);
  /// Throws if it is over the limit. A pipe is first read whole.
  std::int64_t length();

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
  /// Standard input need not start at the beginning of its file.
  bool seeks_ = false;
  bool ended_ = false;
};

}  // namespace halfpixel::io
