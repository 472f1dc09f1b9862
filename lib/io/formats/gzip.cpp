#include "io/formats/gzip.hpp"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>

#include "core/parallel.hpp"
#include "io/bytes.hpp"

namespace halfpixel::io {
namespace {

constexpr std::size_t gzip_piece_bytes = 1 << 20;

/// Deflate blocks that refer to nothing before them and end on a byte, so that pieces can be
/// packed side by side and then joined.
class PackedPiece {
 public:
  void pack(std::string_view piece) {
    isal_deflate_stateless_init(stream_.get());
    stream_->flush = FULL_FLUSH;
    stream_->level = 2;
    stream_->level_buf = tables_.data<std::uint8_t>();
    stream_->level_buf_size = tables_.size();
    // Its pointer is not const, though it only reads.
    stream_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece.data()));
    stream_->avail_in = piece.size();
    stream_->next_out = room_.data<std::uint8_t>();
    stream_->avail_out = room_.size();
    if (isal_deflate_stateless(stream_.get()) != COMP_OK) fail("cannot compress with gzip");
    checksum_ = crc_of(piece);
  }

  [[nodiscard]] std::string_view bytes() const {
    return bytes_of(room_).substr(0, stream_->total_out);
  }
  [[nodiscard]] std::uint32_t checksum() const { return checksum_; }

 private:
  std::unique_ptr<isal_zstream> stream_ = std::make_unique<isal_zstream>();
  Tensor tables_{DType::uint8, {ISAL_DEF_LVL2_DEFAULT}};
  Tensor room_{DType::uint8, {2 * gzip_piece_bytes}};
  std::uint32_t checksum_ = 0;
};

}  // namespace

std::int64_t GzipReader::read(std::byte* to, std::int64_t count) {
  // ISA-L wants a member's header in one piece.
  constexpr std::int64_t header_room = 1 << 12;
  const auto next_piece = [this] {
    const std::string_view piece = source_.from(offset_, header_room).substr(0, 1 << 30);
    offset_ += std::ssize(piece);
    return piece;
  };
  std::int64_t done = 0;
  while (done < count) {
    if (!member_) {
      if (!is_gzip(source_.from(offset_, header_room))) break;
      member_.emplace(Inflater::Wrapper::gzip, next_piece, "the file is truncated or damaged: ");
    }
    done += member_->read(to + done, count - done);
    if (done == count) break;
    offset_ -= member_->unread();
    member_.reset();
  }
  return done;
}

std::string gzipped(std::span<const std::string_view> parts, int threads) {
  std::vector<std::string_view> pieces;
  std::size_t total = 0;
  for (const std::string_view part : parts) {
    for (std::size_t at = 0; at < part.size(); at += gzip_piece_bytes)
      pieces.push_back(part.substr(at, gzip_piece_bytes));
    total += part.size();
  }
  // No name and no time, so that equal arrays give equal files.
  std::string file("\x1f\x8b\x08\0\0\0\0\0\0\xff", 10);
  // Growing would copy the file, while pages that stay untouched cost nothing.
  file.reserve((total / 64 * 65) + 1024);

  constexpr std::size_t most_held = 32;
  const std::size_t workers = std::min<std::size_t>(available_threads(threads), most_held);
  std::vector<PackedPiece> round(std::min({pieces.size(), 8 * workers, most_held}));
  uLong checksum = 0;
  for (std::size_t first = 0; first < pieces.size(); first += round.size()) {
    const std::size_t count = std::min(round.size(), pieces.size() - first);
    std::atomic<std::size_t> next = 0;
    run_in_parallel(total < gzip_piece_bytes ? 1 : static_cast<int>(workers), [&](Share) {
      for (std::size_t k = 0; (k = next++) < count;) round[k].pack(pieces[first + k]);
    });
    for (std::size_t k = 0; k < count; ++k) {
      file += round[k].bytes();
      checksum = crc32_combine(checksum, round[k].checksum(), std::ssize(pieces[first + k]));
    }
  }
  file.append("\x03\0", 2);  // The last block, which is empty.
  append_little_endian(file, checksum, 4);
  append_little_endian(file, total, 4);
  return file;
}

}  // namespace halfpixel::io
