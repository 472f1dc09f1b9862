#include "io/bytes.hpp"

#include <algorithm>

namespace halfpixel::io {

void convert_byte_order(std::byte* elements, std::int64_t bytes, DType dtype, std::endian order) {
  const std::int64_t size = size_of(dtype);
  if (order == std::endian::native || size == 1) return;
  if (size == 2) {
    auto* const pairs = reinterpret_cast<std::uint8_t*>(elements);
    for (std::int64_t k = 0; k < bytes; k += 2) std::swap(pairs[k], pairs[k + 1]);
    return;
  }
  for (std::byte* at = elements; at != elements + bytes; at += size) std::reverse(at, at + size);
}

void complement(std::byte* bytes, std::int64_t count) {
  for (std::int64_t k = 0; k < count; ++k) bytes[k] = ~bytes[k];
}

bool try_append(std::string& bytes, const void* data, std::size_t count) noexcept {
  try {
    bytes.append(static_cast<const char*>(data), count);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace halfpixel::io
