#include "analysis/measure/planes.hpp"

#include <algorithm>
#include <array>

#include "core/element.hpp"
#include "core/strided.hpp"

namespace halfpixel {
namespace {

/// A stride that the compiler knows lets it use vectors. Zero stands for any other.
template <DType Type, std::int64_t Step>
void read_row(const std::byte* first, std::int64_t stride, std::int64_t count, double* values) {
  const std::int64_t bytes = Step == 0 ? stride : Step * size_of(Type);
#pragma omp simd
  for (std::int64_t x = 0; x < count; ++x) values[x] = load_element(first + (x * bytes), Type, 0);
}

template <DType Type>
constexpr std::array row_readers{read_row<Type, 0>, read_row<Type, 1>};

}  // namespace

std::vector<Rect> pieces_of(const Rect& whole) {
  constexpr std::int64_t area = 64 * 256;
  if (whole.height <= 0 || whole.width <= 0) return {};
  const std::int64_t width = std::min(whole.width, area / std::min<std::int64_t>(whole.height, 64));
  const std::int64_t height = area / width;
  std::vector<Rect> pieces;
  for (std::int64_t y = 0; y < whole.height; y += height) {
    for (std::int64_t x = 0; x < whole.width; x += width) {
      pieces.push_back({whole.top + y, whole.left + x, std::min(height, whole.height - y),
                        std::min(width, whole.width - x)});
    }
  }
  return pieces;
}

View sliced(View view, std::size_t axis, std::int64_t first, std::int64_t length) {
  view.data = static_cast<const std::byte*>(view.data) + (first * view.strides[axis]);
  view.shape[axis] = length;
  return view;
}

Planes::Planes(const View& view, std::string_view layout) : view_(view) {
  constexpr std::string_view own_axes = "CHW";
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (own_axes.find(layout[axis]) == std::string_view::npos) origins_.push_back(axis);
  }
  for (const char letter : own_axes) origins_.push_back(static_cast<int>(layout.find(letter)));
  view_.shape.clear();
  view_.strides.clear();
  for (const int axis : origins_) {
    view_.shape.push_back(axis < 0 ? 1 : view.shape[axis]);
    view_.strides.push_back(axis < 0 ? 0 : view.strides[axis]);
  }
  if (width() * height() > 0) count_ = element_count(view_.shape) / (width() * height());
}

View Planes::channel(std::int64_t index) const { return sliced(view_, view_.rank() - 3, index, 1); }

const std::byte* Planes::at(std::int64_t plane, std::int64_t y, std::int64_t x) const {
  const std::size_t outer = view_.shape.size() - 2;
  return static_cast<const std::byte*>(view_.data) + (y * view_.strides[outer]) +
         (x * view_.strides[outer + 1]) +
         strided_offset(plane, Lengths(view_.shape).first(outer),
                        Lengths(view_.strides).first(outer));
}

View Planes::plane(std::int64_t index) const {
  return {at(index, 0, 0),
          dtype(),
          {height(), width()},
          {view_.strides[view_.rank() - 2], view_.strides.back()}};
}

void Planes::read(std::int64_t plane, const Rect& rect, Grid& grid) const {
  using enum DType;
  static constexpr std::array readers{
      row_readers<boolean>, row_readers<int8>,   row_readers<uint8>, row_readers<int16>,
      row_readers<uint16>,  row_readers<int32>,  row_readers<int64>, row_readers<float16>,
      row_readers<float32>, row_readers<float64>};
  const std::int64_t stride = view_.strides.back();
  const std::int64_t row_stride = view_.strides[view_.rank() - 2];
  const auto reader =
      readers.at(static_cast<std::size_t>(dtype())).at(stride == size_of(dtype()) ? 1 : 0);
  grid.height = rect.height;
  grid.width = rect.width;
  grid.values.resize(rect.height * rect.width);
  const std::byte* first = at(plane, rect.top, rect.left);
  for (std::int64_t y = 0; y < rect.height; ++y) {
    reader(first + (y * row_stride), stride, rect.width, grid.values.data() + (y * rect.width));
  }
}

Grid Planes::grid(std::int64_t index) const {
  Grid grid;
  read(index, whole(), grid);
  return grid;
}

Shape Planes::index_of(std::int64_t plane, std::int64_t element) const {
  Shape index(std::ranges::max(origins_) + 1);
  std::int64_t flat = (plane * height() * width()) + element;
  for (int axis = view_.rank() - 1; axis >= 0; --axis) {
    if (origins_[axis] >= 0) index[origins_[axis]] = flat % view_.shape[axis];
    flat /= view_.shape[axis];
  }
  return index;
}

}  // namespace halfpixel
