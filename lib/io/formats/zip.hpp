// Reading the members of a zip archive.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/formats/inflater.hpp"
#include "io/source.hpp"

namespace halfpixel::io {

inline constexpr std::string_view zip_entry_mark = "PK\3\4";
inline constexpr std::string_view zip_directory_mark = "PK\1\2";
inline constexpr std::string_view zip_end_mark = "PK\5\6";

struct ZipEntry {
  std::string name;
  unsigned method = 0;
  std::uint32_t crc = 0;
  std::int64_t size = 0;
  std::int64_t packed_size = 0;
  std::int64_t offset = 0;
};

/// Empty if the directory is missing, as it is from a truncated archive.
std::vector<ZipEntry> zip_entries(Source& archive);

/// Gives one member's bytes in order, and checks them once the last has been given.
class ZipMember {
 public:
  ZipMember(Source& archive, const ZipEntry& entry);

  /// As `Source::Pull`.
  std::int64_t pull(std::byte* to, std::int64_t count);

 private:
  std::string_view next_piece(std::int64_t most);

  Source& archive_;
  ZipEntry entry_;
  Span packed_;
  std::optional<Inflater> inflater_;
  std::int64_t given_ = 0;
  std::uint32_t crc_ = 0;
};

}  // namespace halfpixel::io
