#include "engine/feed.hpp"

#include <algorithm>

namespace halfpixel {

std::int64_t StageFeed::strip_rows(std::int64_t row_bytes) {
  constexpr std::int64_t within_cache = 256 * 1024;
  return std::max<std::int64_t>(within_cache / row_bytes, 64);
}

StageFeed::StageFeed(const Stage& stage, View input, Feed* upstream, const TensorType& output,
                     Share share)
    : stage_(stage),
      input_(std::move(input)),
      upstream_(upstream),
      row_bytes_(element_count(output.shape) * size_of(output.dtype) / stage.rows()),
      likely_end_(share.of(stage.rows()).end),
      memory_(strip_rows(row_bytes_) * row_bytes_),
      strip_(memory_.data(), output.dtype, output.shape) {}

void StageFeed::read(std::int64_t offset, std::int64_t bytes, std::byte* to) {
  for (const std::int64_t end = offset + bytes; offset < end;) {
    const std::int64_t row = offset / row_bytes_;
    if (row < held_.begin || row >= held_.end) make_strip_with(row);
    const std::int64_t count = std::min(end, held_.end * row_bytes_) - offset;
    to = std::copy_n(memory_.data() + (offset - (held_.begin * row_bytes_)), count, to);
    offset += count;
  }
}

void StageFeed::make_strip_with(std::int64_t row) {
  // Rows past this thread's share are another's too, so they are made only a few at a time.
  constexpr std::int64_t few = 16;
  const std::int64_t count = strip_rows(row_bytes_);
  const bool goes_back = row < held_.begin;
  const std::int64_t end = std::min({row + count, std::max(row, likely_end_) + few, stage_.rows()});
  held_ = goes_back ? Span{std::max<std::int64_t>(row + 1 - count, 0), row + 1} : Span{row, end};
  stage_.run({input_, upstream_, strip_, held_.begin * row_bytes_, held_});
}

}  // namespace halfpixel
