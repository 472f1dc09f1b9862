#include "io/mask_sample.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/content.hpp"
#include "io/exif.hpp"

namespace halfpixel::io {

MaskSample::MaskSample(TensorType upright, Orientation turn)
    : type_(std::move(upright)),
      turn_(turn),
      height_(type_.shape[0]),
      pixel_bytes_(channels_of(type_.shape) * size_of(type_.dtype)),
      order_(height_),
      rows_(turn.turns() ? 0 : height_),
      last_(order_.before(order_.first())) {
  std::int64_t row = order_.first();
  for (std::int32_t rank = 0; rank < std::ssize(rows_); ++rank, row = order_.after(row))
    rows_[row].rank = rank;
  for (int k = 0; turn.turns() && k < SurveyOrder::enough_rows; ++k, row = order_.after(row)) {
    for (std::int64_t y = std::max<std::int64_t>(row - 1, 0); y <= row + 1 && y < height_; ++y)
      turned_rows_.try_emplace(y, DType::uint8, Shape{type_.shape[1], pixel_bytes_});
  }
}

bool MaskSample::is_wanted(std::int64_t row) const {
  for (std::int64_t y = std::max<std::int64_t>(row - 1, 0); y <= row + 1 && y < height_; ++y) {
    if (rows_[y].rank <= rows_[last_].rank) return true;
  }
  return false;
}

void MaskSample::add_upright(const std::byte* row) {
  constexpr std::int64_t longest_run = 255;
  if (!is_wanted(next_)) return;
  Row& own = rows_[next_];
  const auto repeats = [&](std::int64_t x, std::int64_t count) {
    return std::memcmp(row + (x * pixel_bytes_), row + ((x + 1) * pixel_bytes_),
                       count * pixel_bytes_) == 0;
  };
  for (std::int64_t x = 0, run = 0; x < type_.shape[1]; x += run) {
    const std::int64_t most = std::min(longest_run, type_.shape[1] - x);
    run = repeats(x, most - 1) ? most : 1;
    while (run < most && repeats(x + run - 1, 1)) ++run;
    own.runs += static_cast<char>(run);
    own.runs.append(reinterpret_cast<const char*>(row + (x * pixel_bytes_)), pixel_bytes_);
    if (run < most) ++own.edges;
  }
  if (own.rank <= rows_[last_].rank) edges_ += own.edges;
  while (rows_[last_].rank >= SurveyOrder::enough_rows &&
         edges_ - rows_[last_].edges >= SurveyOrder::enough_edges) {
    edges_ -= rows_[last_].edges;
    const std::int64_t dropped = std::exchange(last_, order_.before(last_));
    for (std::int64_t y = std::max<std::int64_t>(dropped - 1, 0); y <= dropped + 1; ++y) {
      if (y < height_ && !is_wanted(y)) std::string().swap(rows_[y].runs);
    }
  }
}

void MaskSample::add_turned(std::int64_t count, const std::byte* rows) {
  const std::int64_t width = type_.shape[1];
  const bool transposes = turn_.transposes();
  const View part = seen_upright(
      {rows, DType::uint8, {count, transposes ? height_ : width, pixel_bytes_}}, turn_);
  // Where the part lies in the upright image.
  const auto start = [&](bool mirrors, std::int64_t length) {
    return mirrors ? length - next_ - count : next_;
  };
  const std::int64_t left = transposes ? start(turn_.mirrors_x(), width) : 0;
  const std::int64_t top = transposes ? 0 : start(turn_.mirrors_y(), height_);
  const Shape shape{part.shape[1], pixel_bytes_};
  for (auto& [y, row] : turned_rows_) {
    if (y < top || y >= top + part.shape[0]) continue;
    copy({static_cast<const std::byte*>(part.data) + ((y - top) * part.strides[0]),
          DType::uint8,
          shape,
          {part.strides[1], 1}},
         {row.data() + (left * pixel_bytes_), DType::uint8, shape});
  }
  next_ += count;
}

void MaskSample::add(std::int64_t count, const std::byte* rows) {
  if (turn_.turns()) return add_turned(count, rows);
  for (std::int64_t k = 0; k < count; ++k, ++next_)
    add_upright(rows + (k * type_.shape[1] * pixel_bytes_));
}

std::optional<bool> MaskSample::holds_labels() const {
  Tensor slots(DType::uint8, {3, type_.shape[1] * pixel_bytes_});
  return halfpixel::holds_labels(type_, [&](std::int64_t row, int slot) -> const std::byte* {
    if (turn_.turns()) return turned_rows_.contains(row) ? turned_rows_.at(row).data() : nullptr;
    char* const start = slots.data<char>() + (slot * slots.shape()[1]);
    char* to = start;
    for (std::string_view runs = rows_[row].runs; !runs.empty();
         runs.remove_prefix(1 + pixel_bytes_)) {
      // Each copy doubles what is there.
      const std::int64_t bytes = static_cast<std::uint8_t>(runs[0]) * pixel_bytes_;
      runs.copy(to, pixel_bytes_, 1);
      for (std::int64_t done = pixel_bytes_; done < bytes; done *= 2)
        std::memcpy(to + done, to, std::min(done, bytes - done));
      to += bytes;
    }
    return to == start ? nullptr : reinterpret_cast<const std::byte*>(start);
  });
}

}  // namespace halfpixel::io
