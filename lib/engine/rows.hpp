// How one thread reaches the rows of a view, and its working memory.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/strided.hpp"
#include "engine/chain.hpp"
#include "engine/stage.hpp"

namespace halfpixel {

/// Where consecutive parts of these sizes end, with each starting on a cache line.
template <class... Sizes>
auto ends_of(Sizes... sizes) {
  std::int64_t end = 0;
  return std::array{(end += (sizes + 63) / 64 * 64)...};
}

/// Followed by `read_slack` readable bytes. Up to a limit the thread keeps it for its next use,
/// which spares the page faults.
class WorkingMemory {
 public:
  explicit WorkingMemory(std::int64_t bytes);
  WorkingMemory(const WorkingMemory&) = delete;
  WorkingMemory& operator=(const WorkingMemory&) = delete;
  ~WorkingMemory();

  [[nodiscard]] std::byte* data() { return memory_.data(); }

 private:
  Tensor memory_;
};

/// Working memory in parts of these sizes.
template <std::size_t count>
class WorkingParts {
 public:
  template <class... Sizes>
  explicit WorkingParts(Sizes... sizes) : ends_(ends_of(sizes...)), memory_(ends_.back()) {}

  std::array<std::byte*, count> starts() {
    std::array<std::byte*, count> parts{memory_.data()};
    for (std::size_t k = 1; k < count; ++k) parts[k] = parts[0] + ends_[k - 1];
    return parts;
  }

 private:
  std::array<std::int64_t, count> ends_;
  WorkingMemory memory_;
};

/// A view as planes of rows: the axes from `first_axis` on are a row, and the one before counts
/// the rows of a plane.
template <class Void>
class RowsOf {
 public:
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;

  /// The view's memory starts `skip` bytes after its first row.
  RowsOf(const BasicView<Void>& view, int first_axis, std::int64_t skip = 0)
      : view_(view),
        skip_(skip),
        first_axis_(first_axis),
        row_stride_(first_axis == 0 ? 0 : view.strides[first_axis - 1]),
        row_bytes_(element_count(row_shape()) * size_of(view.dtype)),
        is_dense_(view.is_dense(first_axis)) {
    if (!is_dense_)
      dense_strides_ = dense_strides({row_shape().begin(), row_shape().end()}, view.dtype);
  }

  [[nodiscard]] bool is_dense() const { return is_dense_; }
  [[nodiscard]] std::int64_t row_stride() const { return row_stride_; }
  [[nodiscard]] std::int64_t row_bytes() const { return row_bytes_; }

  std::int64_t offset(std::int64_t plane, std::int64_t row) {
    if (plane != plane_) {
      const std::size_t axes = std::max(first_axis_ - 1, 0);
      plane_ = plane;
      plane_offset_ = strided_offset(plane, std::span(view_.shape).first(axes), view_.strides);
    }
    return plane_offset_ + (row * row_stride_);
  }

  Byte* address(std::int64_t plane, std::int64_t row) {
    return static_cast<Byte*>(view_.data) + (offset(plane, row) - skip_);
  }

  void read(const std::byte* row, std::byte* dense) const {
    copy_strided(row, row_strides(), dense, dense_strides_, row_shape(), size_of(view_.dtype));
  }

  void write(const std::byte* dense, std::byte* row) const {
    if (is_dense_) {
      std::memcpy(row, dense, row_bytes_);
    } else {
      copy_strided(dense, dense_strides_, row, row_strides(), row_shape(), size_of(view_.dtype));
    }
  }

 private:
  [[nodiscard]] Lengths row_shape() const { return std::span(view_.shape).subspan(first_axis_); }
  [[nodiscard]] Lengths row_strides() const {
    return std::span(view_.strides).subspan(first_axis_);
  }

  const BasicView<Void>& view_;
  std::int64_t skip_;
  int first_axis_;
  std::int64_t row_stride_;
  std::int64_t row_bytes_;
  bool is_dense_;
  Shape dense_strides_;
  std::int64_t plane_ = 0;
  std::int64_t plane_offset_ = 0;
};

/// From the lowest byte of a view to just past its highest.
std::span<const std::byte> extent_of(const View& view);

/// Gives the rows of an input dense, and with `read_slack` bytes after them.
class SourceRows : public RowsOf<const void> {
 public:
  SourceRows(const Sweep& sweep, int first_axis)
      : RowsOf(sweep.input, first_axis), feed_(sweep.feed) {
    if (feed_ == nullptr) extent_ = extent_of(sweep.input);
    end_ = extent_.last(std::min(scratch_bytes(), std::ssize(extent_)));
  }

  /// Whether rows are read where they lie, and need no buffer.
  [[nodiscard]] bool is_in_place() const { return feed_ == nullptr && is_dense(); }

  [[nodiscard]] std::int64_t scratch_bytes() const { return row_bytes() + read_slack; }
  void use_scratch(std::byte* scratch) { end_copy_ = scratch; }

  /// The row itself where that is safe. `buffer` receives one that is not in place.
  const std::byte* get(std::int64_t plane, std::int64_t row, std::byte* buffer) {
    if (!is_in_place()) return fetch(plane, row, buffer);
    const std::byte* const place = address(plane, row);
    return place < end_.data() ? place : in_end_copy(place);
  }

  /// Whether `get` gives the first so many rows of a plane where they lie.
  bool is_safe_in_place(std::int64_t plane, std::int64_t rows) {
    return is_in_place() && std::max(address(plane, 0), address(plane, rows - 1)) < end_.data();
  }

  /// The memory of `count` rows, if they lie about side by side.
  Upcoming rows_from(std::int64_t plane, std::int64_t row, std::int64_t count);

 private:
  const std::byte* fetch(std::int64_t plane, std::int64_t row, std::byte* buffer);
  const std::byte* in_end_copy(const std::byte* place);

  Feed* feed_;
  std::span<const std::byte> extent_;
  /// The end of the input, whose own rows have too little memory after them.
  std::span<const std::byte> end_;
  std::byte* end_copy_ = nullptr;
  bool end_is_copied_ = false;
};

}  // namespace halfpixel
