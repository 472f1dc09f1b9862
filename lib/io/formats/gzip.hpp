#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/formats/inflater.hpp"
#include "io/source.hpp"

namespace halfpixel::io {

inline bool is_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }

/// Unpacks a gzip file as it is read. It may have several members, as bgzip writes it.
class GzipReader {
 public:
  explicit GzipReader(Source& source) : source_(source) {}

  /// Returns how many bytes there were. They are fewer only where the file has ended properly.
  std::int64_t read(std::byte* to, std::int64_t count);

 private:
  Source& source_;
  std::int64_t offset_ = 0;
  std::optional<Inflater> member_;
};

/// A gzip file of one member. Its bytes do not depend on the number of threads.
std::string gzipped(std::span<const std::string_view> parts, int threads);

}  // namespace halfpixel::io
