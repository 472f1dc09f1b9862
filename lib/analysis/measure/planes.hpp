// An array of any rank and layout, seen as a stack of pictures.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

/// One channel of one picture.
struct Grid {
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::vector<double> values;

  [[nodiscard]] const double* row(std::int64_t y) const { return values.data() + (y * width); }
};

/// The same channel of the two arrays that are compared.
struct GridPair {
  Grid a;
  Grid b;
};

struct Rect {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t height = 0;
  std::int64_t width = 0;
};

/// Cuts a rectangle into pieces that stay in the cache, however thin it is.
std::vector<Rect> pieces_of(const Rect& whole);

class Planes {
 public:
  /// Axes other than C, H and W count slices. The view's memory must outlive this.
  Planes(const View& view, std::string_view layout);

  [[nodiscard]] DType dtype() const { return view_.dtype; }
  [[nodiscard]] std::int64_t width() const { return view_.shape.back(); }
  [[nodiscard]] std::int64_t height() const { return view_.shape[view_.rank() - 2]; }
  [[nodiscard]] std::int64_t channels() const { return view_.shape[view_.rank() - 3]; }
  /// Slices times channels. Plane `p` holds channel `p % channels()`.
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// That channel of every slice.
  [[nodiscard]] View channel(std::int64_t index) const;
  [[nodiscard]] View plane(std::int64_t index) const;
  [[nodiscard]] Rect whole() const { return {0, 0, height(), width()}; }
  [[nodiscard]] Grid grid(std::int64_t index) const;
  /// Fills `grid` with a part of a plane, and reuses its memory.
  void read(std::int64_t plane, const Rect& rect, Grid& grid) const;
  /// The address of an element.
  [[nodiscard]] const std::byte* at(std::int64_t plane, std::int64_t y, std::int64_t x) const;
  /// The index in the original array of a plane's element, which is counted row by row.
  [[nodiscard]] Shape index_of(std::int64_t plane, std::int64_t element) const;

 private:
  /// Slices first, then C, H and W, with length 1 for those that the array lacks.
  View view_;
  /// The original axis behind each of those, or -1.
  std::vector<int> origins_;
  std::int64_t count_ = 0;
};

/// Calls `visit(plane, rect)` for every piece of every plane. A piece's channels come together.
template <class Visit>
void for_each_piece(const Planes& planes, const Visit& visit) {
  const std::vector<Rect> pieces = pieces_of(planes.whole());
  for (std::int64_t first = 0; first < planes.count(); first += planes.channels()) {
    for (const Rect& rect : pieces) {
      for (std::int64_t k = 0; k < planes.channels(); ++k) visit(first + k, rect);
    }
  }
}

/// `length` places of an axis, from `first` on.
View sliced(View view, std::size_t axis, std::int64_t first, std::int64_t length);

}  // namespace halfpixel
