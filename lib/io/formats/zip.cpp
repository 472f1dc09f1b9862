#include "io/formats/zip.hpp"

#include <algorithm>

#include "io/bytes.hpp"

namespace halfpixel::io {
namespace {

/// In a field of four bytes, it says that Zip64 has the number.
constexpr std::int64_t in_zip64 = 0xffffffff;

[[noreturn]] void refuse_archive() { fail("the zip archive is damaged"); }

std::int64_t long_number(Cursor& at) {
  const std::int64_t low = at.number(4);
  const std::int64_t high = at.number(4);
  if (high >= 1 << 24) refuse_archive();
  return (high << 32) | low;
}

/// Where the directory starts.
std::optional<std::int64_t> find_directory(Source& archive) {
  constexpr std::int64_t end_size = 22;
  constexpr std::int64_t longest_comment = 0xffff;
  constexpr std::size_t locator_size = 20;
  const std::int64_t size = std::min(archive.length(), end_size + longest_comment);
  if (size < end_size) return std::nullopt;
  const std::string_view tail = archive.exactly(archive.length() - size, size);
  const std::size_t end = tail.rfind(zip_end_mark, size - end_size);
  if (end == std::string_view::npos) return std::nullopt;
  Cursor at(tail, std::endian::little);
  if (end < locator_size || !has_at(tail, end - locator_size, "PK\6\7"))
    return at.seek(end + 16).number(4);
  const std::int64_t long_end = long_number(at.seek(end - locator_size + 8));
  Cursor start(archive.exactly(long_end + 48, 8), std::endian::little);
  return long_number(start);
}

void take_long_numbers(std::string_view extras, ZipEntry& entry) {
  for (Cursor at(extras, std::endian::little); at.rest().size() >= 4;) {
    const bool is_zip64 = at.number(2) == 1;
    Cursor field(at.take(at.number(2)), std::endian::little);
    for (std::int64_t* number : {&entry.size, &entry.packed_size, &entry.offset}) {
      if (is_zip64 && *number == in_zip64) *number = long_number(field);
    }
  }
}

}  // namespace

std::vector<ZipEntry> zip_entries(Source& archive) {
  constexpr std::int64_t fixed_size = 46;
  std::vector<ZipEntry> entries;
  std::optional<std::int64_t> offset = find_directory(archive);
  while (offset && archive.from(*offset, 4).starts_with(zip_directory_mark)) {
    Cursor at(archive.exactly(*offset, fixed_size), std::endian::little);
    ZipEntry entry{.method = at.seek(10).number(2),
                   .crc = at.seek(16).number(4),
                   .size = at.seek(24).number(4),
                   .packed_size = at.seek(20).number(4),
                   .offset = at.seek(42).number(4)};
    const std::int64_t name_size = at.seek(28).number(2);
    const std::int64_t extras_size = at.number(2);
    const std::int64_t comment_size = at.number(2);
    const std::string_view rest = archive.exactly(*offset + fixed_size, name_size + extras_size);
    entry.name = rest.substr(0, name_size);
    take_long_numbers(rest.substr(name_size), entry);
    entries.push_back(std::move(entry));
    *offset += fixed_size + name_size + extras_size + comment_size;
  }
  return entries;
}

ZipMember::ZipMember(Source& archive, const ZipEntry& entry) : archive_(archive), entry_(entry) {
  constexpr std::int64_t fixed_size = 30;
  constexpr unsigned deflate = 8;
  Cursor at(archive.exactly(entry.offset, fixed_size), std::endian::little);
  if (at.take(4) != zip_entry_mark) refuse_archive();
  const std::int64_t name_size = at.seek(26).number(2);
  packed_.begin = entry.offset + fixed_size + name_size + at.number(2);
  packed_.end = packed_.begin + entry.packed_size;
  if (entry.method == 0) return;
  if (entry.method != deflate) fail("the archive is packed by another method than Deflate");
  inflater_.emplace(
      Inflater::Wrapper::none, [this] { return next_piece(1 << 20); }, "damaged zip archive: ");
}

std::string_view ZipMember::next_piece(std::int64_t most) {
  const std::string_view piece =
      archive_.from(packed_.begin).substr(0, std::min(packed_.size(), most));
  packed_.begin += std::ssize(piece);
  return piece;
}

std::int64_t ZipMember::pull(std::byte* to, std::int64_t count) {
  count = std::min(count, entry_.size - given_);
  auto* const text = reinterpret_cast<char*>(to);
  const std::size_t got =
      inflater_ ? inflater_->read(to, count) : next_piece(count).copy(text, count);
  crc_ = crc_of({text, got}, crc_);
  given_ += static_cast<std::int64_t>(got);
  if (given_ == entry_.size && crc_ != entry_.crc) refuse_archive();
  return static_cast<std::int64_t>(got);
}

}  // namespace halfpixel::io
