#include "core/strided.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

#include "halfpixel/tensor.hpp"

namespace halfpixel {
namespace {

constexpr std::array pixel_sizes{1, 2, 3, 4, 6, 8, 12, 16};

struct Axis {
  std::int64_t length = 1;
  std::int64_t from_stride = 0;
  std::int64_t to_stride = 0;
};

/// The elements of `a` and `b` in turn, from the one at `first` on.
template <std::size_t first, class Vector, std::size_t... k>
Vector zipped(Vector a, Vector b, std::index_sequence<k...> /*places*/) {
  return __builtin_shufflevector(a, b, (first + (k / 2) + (k % 2 * sizeof...(k)))...);
}

/// Takes pixels apart into planes, as nearly every model's input needs. Returns how many it did.
/// Riffling a block of 2^n pixels n times, like a deck of cards, sorts it by channel.
template <class Element, std::size_t channels>
std::int64_t split_channels(const std::byte* from, std::byte* to, std::int64_t pixels,
                            std::int64_t plane) noexcept {
  using Vector [[gnu::vector_size(16)]] = Element;
  constexpr std::int64_t lanes = 16 / sizeof(Element);
  constexpr std::make_index_sequence<lanes> places;
  std::int64_t done = 0;
  for (; done + (2 * lanes) <= pixels; done += 2 * lanes, from += 32 * channels, to += 32) {
    Vector deck[2 * channels];
#pragma GCC unroll 8
    for (std::size_t k = 0; k < 2 * channels; ++k) std::memcpy(&deck[k], from + (16 * k), 16);
#pragma GCC unroll 5
    for (std::int64_t sorted = 1; sorted < 2 * lanes; sorted *= 2) {
      Vector riffled[2 * channels];
#pragma GCC unroll 4
      for (std::size_t k = 0; k < channels; ++k) {
        riffled[2 * k] = zipped<0>(deck[k], deck[k + channels], places);
        riffled[(2 * k) + 1] = zipped<lanes / 2>(deck[k], deck[k + channels], places);
      }
#pragma GCC unroll 8
      for (std::size_t k = 0; k < 2 * channels; ++k) deck[k] = riffled[k];
    }
#pragma GCC unroll 8
    for (std::int64_t k = 0; k < std::int64_t{2 * channels}; ++k)
      std::memcpy(to + (k / 2 * plane) + (k % 2 * 16), &deck[k], 16);
  }
  return done;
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
  if constexpr (size == 1 || size == 2 || size == 4) {
    using Element = std::conditional_t<size == 1, std::uint8_t,
                                       std::conditional_t<size == 2, std::uint16_t, std::uint32_t>>;
    if ((inner.length == 3 || inner.length == 4) && inner.from_stride == size &&
        outer.from_stride == inner.length * inner.from_stride && outer.to_stride == size) {
      const auto split =
          inner.length == 3 ? split_channels<Element, 3> : split_channels<Element, 4>;
      const std::int64_t done = split(from, to, outer.length, inner.to_stride);
      from += done * outer.from_stride;
      to += done * outer.to_stride;
      outer.length -= done;
    }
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
