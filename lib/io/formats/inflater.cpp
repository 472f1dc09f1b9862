#include "io/formats/inflater.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace halfpixel::io {

std::uint32_t crc_of(std::string_view bytes, std::uint32_t crc) {
  return bytes.empty() ? crc : libdeflate_crc32(crc, bytes.data(), bytes.size());
}

Inflater::Inflater(Wrapper wrapper, More more, const char* prefix)
    : state_(std::make_unique_for_overwrite<inflate_state>()),
      more_(std::move(more)),
      prefix_(prefix) {
  isal_inflate_init(state_.get());
  state_->crc_flag =
      std::array{ISAL_DEFLATE, ISAL_ZLIB, ISAL_GZIP}.at(static_cast<std::size_t>(wrapper));
}

Inflater::~Inflater() = default;

std::int64_t Inflater::unread() const { return state_->avail_in; }

std::int64_t Inflater::read(std::byte* to, std::int64_t count) {
  inflate_state& state = *state_;
  std::int64_t done = 0;
  while (done < count && state.block_state != ISAL_BLOCK_FINISH) {
    bool has_run_out = false;
    if (state.avail_in == 0) {
      const std::string_view piece = more_();
      has_run_out = piece.empty();
      // Its pointer is not const, though it only reads.
      if (!has_run_out)
        state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece.data()));
      state.avail_in = piece.size();
    }
    const std::int64_t room = std::min<std::int64_t>(count - done, 1 << 30);
    state.next_out = reinterpret_cast<std::uint8_t*>(to + done);
    state.avail_out = room;
    const int status = isal_inflate(&state);
    if (status == ISAL_INCORRECT_CHECKSUM) fail(prefix_, "the data's checksum is wrong");
    if (status != ISAL_DECOMP_OK) fail(prefix_, "the compressed data is invalid");
    done += room - state.avail_out;
    if (has_run_out && state.avail_out > 0 && state.block_state != ISAL_BLOCK_FINISH)
      fail(prefix_, "the compressed data is cut short");
  }
  return done;
}

}  // namespace halfpixel::io
