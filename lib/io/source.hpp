#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/share.hpp"
#include "halfpixel/files.hpp"
#include "io/descriptor.hpp"

namespace halfpixel::io {

/// A file, a pipe or bytes in memory, read only as far as needed: an unknown file is refused from
/// its first bytes, and an array goes straight to its place.
class Source {
 public:
  Source(const File& file, std::int64_t max_bytes);
  /// Gives up to so many of the next bytes, and none only at the end.
  using Pull = std::function<std::int64_t(std::byte* to, std::int64_t count)>;
  /// A pipe of known size.
  Source(Pull pull, std::int64_t size, std::int64_t max_bytes);

  /// The first `count` bytes, or all if there are fewer. Valid until the next call.
  std::string_view head(std::int64_t count);
  std::string_view whole();
  /// Fills `to` from `offset`, which is where `head` or the last such call stopped, or before
  /// `head`'s end. Nothing else may be read afterwards. False if the file ends first.
  bool read_on(std::int64_t offset, std::byte* to, std::int64_t count);

  // These read from anywhere, so a pipe is first read whole.

  /// Returns how much there was.
  std::int64_t read_at(std::int64_t offset, void* to, std::int64_t count);
  /// As much as is at hand, and at least `least` bytes unless the file ends. Valid until the next
  /// call of this or of `exactly`.
  std::string_view from(std::int64_t offset, std::int64_t least = 1);
  /// Throws if the file ends first.
  std::string_view exactly(std::int64_t offset, std::int64_t count);
  /// Throws if it is over the limit.
  std::int64_t length();

  /// Unknown for a pipe.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }

 private:
  std::int64_t read(std::byte* to, std::int64_t count);

  Descriptor file_;
  Pull pull_;
  std::int64_t max_bytes_;
  std::optional<std::int64_t> size_;
  /// The file's first bytes, in `buffer_` or in the caller's memory.
  std::string_view head_;
  /// Tensors, since a string would be filled with zeros first.
  Tensor buffer_;
  Tensor piece_;
  Span in_piece_;
  /// Standard input need not start at the beginning of its file.
  bool seeks_ = false;
  bool ended_ = false;
};

}  // namespace halfpixel::io
