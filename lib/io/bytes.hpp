// Binary fields, read with their bounds checked.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/text.hpp"

namespace halfpixel::io {

[[noreturn]] inline void fail_truncated() { fail("the file is truncated"); }

/// Reading past the end throws.
class Cursor {
 public:
  Cursor(std::string_view bytes, std::endian order) : bytes_(bytes), order_(order) {}

  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::string_view rest() const { return bytes_.substr(position_); }

  Cursor& seek(std::size_t position) {
    if (position > bytes_.size()) fail_truncated();
    position_ = position;
    return *this;
  }

  std::string_view take(std::size_t count) {
    if (count > rest().size()) fail_truncated();
    position_ += count;
    return bytes_.substr(position_ - count, count);
  }

  /// An unsigned number of up to four bytes.
  std::uint32_t number(std::size_t size) {
    const std::string_view field = take(size);
    std::uint32_t value = 0;
    for (std::size_t k = 0; k < size; ++k) {
      const std::size_t at = order_ == std::endian::big ? k : size - 1 - k;
      value = value << 8U | static_cast<std::uint8_t>(field[at]);
    }
    return value;
  }

 private:
  std::string_view bytes_;
  std::endian order_;
  std::size_t position_ = 0;
};

inline bool has_at(std::string_view bytes, std::size_t offset, std::string_view signature) {
  return bytes.size() >= offset && bytes.substr(offset).starts_with(signature);
}

inline void append_little_endian(std::string& bytes, std::uint64_t value, int size) {
  for (int k = 0; k < size; ++k) bytes += static_cast<char>(value >> (8 * k));
}

inline std::string_view bytes_of(const Tensor& tensor) {
  return {tensor.data<char>(), static_cast<std::size_t>(tensor.byte_size())};
}

/// Sample `index` of a row that packs `bits` for each, high bits first.
inline unsigned packed_sample(const void* row, std::int64_t index, int bits) {
  const std::int64_t end = (index + 1) * bits;
  std::uint32_t window = 0;
  for (std::int64_t byte = index * bits / 8; byte * 8 < end; ++byte) {
    window = window << 8U | static_cast<const std::uint8_t*>(row)[byte];
  }
  return (window >> (-end & 7)) & ((1U << bits) - 1);
}

/// Converts each element between `order` and the machine's own.
void convert_byte_order(std::byte* elements, std::int64_t bytes, DType dtype, std::endian order);

/// Inverts every bit.
void complement(std::byte* bytes, std::int64_t count);

/// For the callbacks of C libraries, which an exception must not cross.
bool try_append(std::string& bytes, const void* data, std::size_t count) noexcept;

}  // namespace halfpixel::io
