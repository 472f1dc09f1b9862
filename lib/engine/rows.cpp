#include "engine/rows.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "engine/feed.hpp"

namespace halfpixel {

namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::int64_t most_kept = 0;  // A larger buffer would hide reads past the end.
#else
constexpr std::int64_t most_kept = std::int64_t{8} << 20;
#endif

/// A stack, since one stage may run inside another.
struct Spare {
  std::array<Tensor, 6> blocks;
  std::size_t count = 0;
};

thread_local Spare spare;

}  // namespace

WorkingMemory::WorkingMemory(std::int64_t bytes) {
  check_limit("the memory for one thread's rows", static_cast<double>(bytes), working_limit());
  bytes += read_slack;
  if (spare.count > 0 && bytes <= most_kept) memory_ = std::move(spare.blocks[--spare.count]);
  if (memory_.size() < bytes) memory_ = Tensor(DType::uint8, {bytes});
}

WorkingMemory::~WorkingMemory() {
  if (memory_.size() <= most_kept && spare.count < spare.blocks.size())
    spare.blocks[spare.count++] = std::move(memory_);
}

std::span<const std::byte> extent_of(const View& view) {
  const auto* lowest = static_cast<const std::byte*>(view.data);
  const std::byte* highest = lowest;
  for (int axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t reach = (view.shape[axis] - 1) * view.strides[axis];
    (reach < 0 ? lowest : highest) += reach;
  }
  return {lowest, highest + size_of(view.dtype)};
}

Upcoming SourceRows::rows_from(std::int64_t plane, std::int64_t row, std::int64_t count) {
  if (!is_in_place() || row_stride() < row_bytes() || row_stride() > 2 * row_bytes()) return {};
  // More would push what is in use out of the L2 cache.
  if (count * row_stride() > 640 * 1024) return {};
  const std::int64_t first = address(plane, 0) - extent_.data() + (row * row_stride());
  const auto rest = extent_.subspan(std::min(first, std::ssize(extent_)));
  return rest.first(std::min(count * row_stride(), std::ssize(rest)));
}

const std::byte* SourceRows::fetch(std::int64_t plane, std::int64_t row, std::byte* buffer) {
  if (feed_ != nullptr) {
    feed_->read(offset(plane, row), row_bytes(), buffer);
  } else {
    read(address(plane, row), buffer);
  }
  return buffer;
}

const std::byte* SourceRows::in_end_copy(const std::byte* place) {
  if (!end_is_copied_) std::memcpy(end_copy_, end_.data(), end_.size());
  end_is_copied_ = true;
  return end_copy_ + (place - end_.data());
}

}  // namespace halfpixel
