#include "recipe/constant.hpp"

#include <cstring>

#include "core/element.hpp"

namespace halfpixel {

void Constant::write(void* data) const {
  for (std::int64_t k = 0; k < std::ssize(values); ++k)
    store_element(data, {type.dtype}, k, values[k]);
  if (ones.empty()) return;

  const std::int64_t width = type.shape.back();
  const std::int64_t height = type.shape[type.shape.size() - 2];
  const std::int64_t row_bytes = width * size_of(type.dtype);
  for (std::int64_t plane = 0; plane < element_count(type.shape) / (width * height); ++plane) {
    const auto [rows, columns] = plane < std::ssize(ones) ? ones[plane] : Box{};
    Tensor row(type.dtype, {width});
    for (std::int64_t x = 0; x < width; ++x) row.set(x, x >= columns.begin && x < columns.end);
    for (std::int64_t y = 0; y < height; ++y) {
      std::byte* const place = static_cast<std::byte*>(data) + (((plane * height) + y) * row_bytes);
      if (y >= rows.begin && y < rows.end) {
        std::memcpy(place, row.data(), row_bytes);
      } else {
        std::memset(place, 0, row_bytes);
      }
    }
  }
}

}  // namespace halfpixel
