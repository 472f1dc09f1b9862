#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace halfpixel {

enum class DType : std::uint8_t {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  int64,
  float16,
  float32,
  float64,
};

/// NumPy's name for the type.
std::string_view name_of(DType dtype);
DType parse_dtype(std::string_view name);

constexpr std::int64_t size_of(DType dtype) {
  switch (dtype) {
    case DType::boolean:
    case DType::int8:
    case DType::uint8: return 1;
    case DType::int16:
    case DType::uint16:
    case DType::float16: return 2;
    case DType::int32:
    case DType::float32: return 4;
    default: return 8;
  }
}

constexpr bool is_float(DType dtype) { return dtype >= DType::float16; }

inline constexpr int max_rank = 8;

using Shape = std::vector<std::int64_t>;

struct TensorType {
  DType dtype = DType::uint8;
  Shape shape;
  bool operator==(const TensorType&) const = default;
};

/// The product of the lengths. Throws if it overflows.
std::int64_t element_count(std::span<const std::int64_t> shape);

/// Strides in bytes of a C-ordered array.
Shape dense_strides(const Shape& shape, DType dtype);

/// Someone else's memory, seen as an array. Strides are in bytes and may be zero or negative.
template <class Void>
struct BasicView {
  Void* data = nullptr;
  DType dtype = DType::uint8;
  Shape shape;
  Shape strides;

  BasicView() = default;
  /// Without strides, the array is C-ordered.
  BasicView(Void* first, DType type, Shape lengths, Shape steps = {})
      : data(first), dtype(type), shape(std::move(lengths)), strides(std::move(steps)) {
    if (strides.empty()) strides = dense_strides(shape, dtype);
  }
  template <class Other>
  BasicView(const BasicView<Other>& other)
      : BasicView(other.data, other.dtype, other.shape, other.strides) {}

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }

  /// Whether the axes from `first` on are C-ordered with no gaps.
  [[nodiscard]] bool is_dense(int first = 0) const {
    std::int64_t expected = size_of(dtype);
    for (int axis = rank() - 1; axis >= first; --axis) {
      if (shape[axis] != 1 && strides[axis] != expected) return false;
      expected *= shape[axis];
    }
    return true;
  }

  /// Axis k of the result is axis order[k] of this view.
  [[nodiscard]] BasicView transposed(std::span<const int> order) const {
    BasicView result = *this;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
      result.shape[axis] = shape[order[axis]];
      result.strides[axis] = strides[order[axis]];
    }
    return result;
  }
};

using View = BasicView<const void>;
using MutableView = BasicView<void>;

/// Copies between views of the same shape and type.
void copy(const View& from, const MutableView& to);

/// A C-ordered array that owns its memory. A new one is not initialised.
class Tensor {
 public:
  Tensor() = default;
  Tensor(DType dtype, Shape shape);
  /// A dense copy.
  explicit Tensor(const View& view);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t byte_size() const { return size_ * size_of(dtype_); }

  template <class T = std::byte>
  [[nodiscard]] T* data() {
    return reinterpret_cast<T*>(bytes_.get());
  }
  template <class T = std::byte>
  [[nodiscard]] const T* data() const {
    return reinterpret_cast<const T*>(bytes_.get());
  }

  [[nodiscard]] View view() const { return {bytes_.get(), dtype_, shape_}; }
  [[nodiscard]] MutableView mutable_view() { return {bytes_.get(), dtype_, shape_}; }

  /// The element at a flat index, whatever its type.
  [[nodiscard]] double at(std::int64_t index) const;
  /// Rounds half to even and saturates.
  void set(std::int64_t index, double value);

 private:
  struct Release {
    void operator()(std::byte* bytes) const;
  };

  DType dtype_ = DType::uint8;
  Shape shape_;
  std::int64_t size_ = 0;
  std::unique_ptr<std::byte, Release> bytes_;
};

}  // namespace halfpixel
