#include "io/bytes.hpp"

#include <algorithm>

namespace halfpixel::io {

void convert_byte_order(Tensor& tensor, std::endian order) {
  const std::int64_t size = size_of(tensor.dtype());
  if (order == std::endian::native || size == 1) return;
  std::byte* const end = tensor.data() + tensor.byte_size();
  for (std::byte* at = tensor.data(); at != end; at += size) std::reverse(at, at + size);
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
