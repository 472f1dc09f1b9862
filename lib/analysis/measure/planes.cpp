#include "analysis/measure/planes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/element.hpp"
#include "core/strided.hpp"

namespace halfpixel {
namespace {

template <DType Type>
void read_rows(const View& plane, double* values) {
  for (std::int64_t y = 0; y < plane.shape[0]; ++y) {
    const auto* element = static_cast<const std::byte*>(plane.data) + (y * plane.strides[0]);
    for (std::int64_t x = 0; x < plane.shape[1]; ++x, element += plane.strides[1]) {
      *values++ = load_element(element, Type, 0);
    }
  }
}

}  // namespace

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

View Planes::channel(std::int64_t index) const {
  View one = view_;
  const int axis = one.rank() - 3;
  one.data = static_cast<const std::byte*>(one.data) + (index * one.strides[axis]);
  one.shape[axis] = 1;
  return one;
}

View Planes::plane(std::int64_t index) const {
  const std::size_t outer = view_.shape.size() - 2;
  const std::int64_t offset =
      strided_offset(index, Lengths(view_.shape).first(outer), Lengths(view_.strides).first(outer));
  return {static_cast<const std::byte*>(view_.data) + offset,
          dtype(),
          {height(), width()},
          {view_.strides[outer], view_.strides[outer + 1]}};
}

Grid Planes::grid(std::int64_t index) const {
  using enum DType;
  constexpr std::array readers{read_rows<boolean>, read_rows<int8>,    read_rows<uint8>,
                               read_rows<int16>,   read_rows<uint16>,  read_rows<int32>,
                               read_rows<int64>,   read_rows<float16>, read_rows<float32>,
                               read_rows<float64>};
  Grid grid{height(), width(), std::vector<double>(height() * width())};
  readers.at(static_cast<std::size_t>(dtype()))(plane(index), grid.values.data());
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

void clear_not_finite(GridPair& pair) {
  for (std::size_t k = 0; k < pair.a.values.size(); ++k) {
    if (!std::isfinite(pair.b.values[k] - pair.a.values[k])) {
      pair.a.values[k] = pair.b.values[k] = 0;
    }
  }
}

std::vector<GridPair> telling_planes(const Planes& a, const Planes& b) {
  constexpr std::int64_t enough_samples = 30000;
  constexpr std::int64_t most_planes = 16;
  if (a.count() == 0) return {};
  const auto read = [&](std::int64_t plane) {
    GridPair pair{a.grid(plane), b.grid(plane)};
    clear_not_finite(pair);
    return pair;
  };
  const std::int64_t wanted =
      std::min({a.count(), most_planes, 1 + (enough_samples / (a.height() * a.width()))});

  std::vector<double> energy(a.count());
  for (std::int64_t plane = 0; wanted < a.count() && plane < a.count(); ++plane) {
    const GridPair pair = read(plane);
    for (std::size_t k = 0; k < pair.a.values.size(); ++k) {
      energy[plane] += std::abs(pair.b.values[k] - pair.a.values[k]);
    }
  }
  std::vector<GridPair> pairs;
  while (std::ssize(pairs) < wanted) {
    const auto most = std::ranges::max_element(energy);
    pairs.push_back(read(most - energy.begin()));
    *most = -1;
  }
  return pairs;
}

}  // namespace halfpixel
