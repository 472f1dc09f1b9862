#include "core/strided.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "halfpixel/tensor.hpp"

namespace halfpixel {
namespace {

constexpr std::array pixel_sizes{1, 2, 3, 4, 6, 8, 12, 16};

struct Axis {
  std::int64_t length = 1;
  std::int64_t from_stride = 0;
  std::int64_t to_stride = 0;
};

/// Takes pixels of three 4-byte channels apart into planes, as nearly every model's input needs.
/// Returns how many it did, which leaves fewer than four.
std::int64_t split_channels(const std::byte* from, std::byte* to, std::int64_t pixels,
                            std::int64_t plane) noexcept {
  using Four = float __attribute__((vector_size(16)));
  const auto store = [&](int channel, Four four) {
    std::memcpy(to + (channel * plane), &four, 16);
  };
  for (std::int64_t done = 0; done + 4 <= pixels; done += 4, from += 48, to += 16) {
    Four a;  // r0 g0 b0 r1
    Four b;  // g1 b1 r2 g2
    Four c;  // b2 r3 g3 b3
    std::memcpy(&a, from, 16);
    std::memcpy(&b, from + 16, 16);
    std::memcpy(&c, from + 32, 16);
    const Four early = __builtin_shufflevector(a, b, 1, 2, 4, 5);  // g0 b0 g1 b1
    const Four late = __builtin_shufflevector(b, c, 2, 3, 5, 6);   // r2 g2 r3 g3
    store(0, __builtin_shufflevector(a, late, 0, 3, 4, 6));
    store(1, __builtin_shufflevector(early, late, 0, 2, 5, 7));
    store(2, __builtin_shufflevector(early, c, 1, 3, 4, 7));
  }
  return pixels / 4 * 4;
}

/// A call would cost more than a short run, such as a patch's row, does.
void copy_run(const std::byte* from, std::byte* to, std::size_t bytes) noexcept {
  if (bytes < 8 || bytes > 16) {
    std::memcpy(to, from, bytes);
    return;
  }
  std::memcpy(to, from, 8);
  std::memcpy(to + bytes - 8, from + bytes - 8, 8);
}

template <std::size_t size>
void copy_plane(const std::byte* from, std::byte* to, Axis outer, Axis inner) noexcept {
  const bool contiguous = inner.from_stride == size && inner.to_stride == size;
  if (size == 4 && inner.length == 3 && inner.from_stride == 4 && outer.from_stride == 12 &&
      outer.to_stride == 4) {
    const std::int64_t done = split_channels(from, to, outer.length, inner.to_stride);
    from += done * outer.from_stride;
    to += done * outer.to_stride;
    outer.length -= done;
  }
  // Three channels make a poor inner loop.
  if (!contiguous && inner.length <= 4) std::swap(outer, inner);
  // A transposition goes in narrow bands, so that the rows that it crosses stay in the cache.
  const bool crosses_rows = std::max(std::abs(inner.from_stride), std::abs(inner.to_stride)) >= 256;
  const std::int64_t band = crosses_rows ? 64 : inner.length;
  for (std::int64_t first = 0; first < inner.length; first += band) {
    const std::int64_t count = std::min(band, inner.length - first);
    for (std::int64_t i = 0; i < outer.length; ++i) {
      const std::byte* source = from + (i * outer.from_stride) + (first * inner.from_stride);
      std::byte* const target = to + (i * outer.to_stride) + (first * inner.to_stride);
      if (contiguous) {
        copy_run(source, target, count * size);
        continue;
      }
      for (std::int64_t j = 0; j < count; ++j)
        std::memcpy(target + (j * inner.to_stride), source + (j * inner.from_stride), size);
    }
  }
}

}  // namespace

void copy_strided(const std::byte* from, Lengths from_strides, std::byte* to, Lengths to_strides,
                  Lengths shape, std::int64_t element_size) noexcept {
  // The channels of a pixel move as one element.
  const std::int64_t pixel = shape.size() < 2 ? 0 : shape.back() * element_size;
  if (std::ranges::count(pixel_sizes, pixel) != 0 &&
      (shape.back() == 1 || (from_strides[shape.size() - 1] == element_size &&
                             to_strides[shape.size() - 1] == element_size))) {
    return copy_strided(from, from_strides, to, to_strides, shape.first(shape.size() - 1), pixel);
  }
  if (shape.size() > 2) {
    for (std::int64_t i = 0; i < shape[0]; ++i) {
      copy_strided(from + (i * from_strides[0]), from_strides.subspan(1), to + (i * to_strides[0]),
                   to_strides.subspan(1), shape.subspan(1), element_size);
    }
    return;
  }
  const auto axis_from_end = [&](std::size_t back) {
    if (shape.size() < back) return Axis{};
    const std::size_t axis = shape.size() - back;
    return Axis{shape[axis], from_strides[axis], to_strides[axis]};
  };
  Axis outer = axis_from_end(2);
  Axis inner = axis_from_end(1);
  if (outer.from_stride == inner.length * inner.from_stride &&
      outer.to_stride == inner.length * inner.to_stride) {
    inner.length *= outer.length;
    outer = {};
  }
  switch (element_size) {
    case 1: copy_plane<1>(from, to, outer, inner); break;
    case 2: copy_plane<2>(from, to, outer, inner); break;
    case 3: copy_plane<3>(from, to, outer, inner); break;
    case 4: copy_plane<4>(from, to, outer, inner); break;
    case 6: copy_plane<6>(from, to, outer, inner); break;
    case 8: copy_plane<8>(from, to, outer, inner); break;
    case 12: copy_plane<12>(from, to, outer, inner); break;
    default: copy_plane<16>(from, to, outer, inner);
  }
}

AxisSplit split_at(Lengths shape, int axis) {
  return {element_count(shape.first(axis)), shape[axis], element_count(shape.subspan(axis + 1))};
}

}  // namespace halfpixel
