// The loops, packing and transposing that the kernels share.
#if defined(HALFPIXEL_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HALFPIXEL_LANES_HPP
#undef HALFPIXEL_LANES_HPP
#else
#define HALFPIXEL_LANES_HPP
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "kernels/kernel.hpp"
#include "kernels/vector/intrinsics.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {

/// In a short batch, the last line takes the spare places.
template <std::size_t count>
HWY_INLINE std::array<Line, count> filled_batch(const Batch& batch) {
  std::array<Line, count> lines;
  for (std::size_t k = 0; k < count; ++k)
    lines[k] = batch.lines[std::min(k, batch.lines.size() - 1)];
  return lines;
}

/// A copy that can stay in registers, which do not suffice for the outputs as well.
template <std::size_t count>
HWY_INLINE std::array<const std::byte*, count> inputs_of(const std::array<Line, count>& lines) {
  std::array<const std::byte*, count> inputs;
  for (std::size_t k = 0; k < count; ++k) inputs[k] = lines[k].input;
  return inputs;
}

/// Spreads the fetching of upcoming input over the steps of a loop.
class Prefetcher {
 public:
  HWY_INLINE Prefetcher(Upcoming upcoming, std::int64_t steps)
      : next_(upcoming.data()), end_(next_ + upcoming.size()) {
    if (!upcoming.empty())
      bytes_ =
          (static_cast<std::uint32_t>(upcoming.size()) / std::max<std::uint32_t>(steps, 1)) + 1;
  }

  HWY_INLINE void step() {
    if (next_ >= end_) return;
    for (std::int64_t offset = 0; offset < bytes_; offset += 64)
      __builtin_prefetch(next_ + offset, 0, 2);
    next_ += bytes_;
  }

 private:
  const std::byte* next_;
  const std::byte* end_;
  std::int64_t bytes_ = 0;
};

/// A store to memory that is not in the cache would wait for it. This far ahead hides DRAM too.
HWY_INLINE void prefetch_output(const std::byte* written) { __builtin_prefetch(written + 8192, 1); }

/// The same 16 bytes in every block.
HWY_INLINE Words every_block(const std::array<std::uint8_t, 16>& bytes) {
  return load_blocks([&](int) HALFPIXEL_LAMBDA { return bytes.data(); });
}

/// Packs two vectors into one of 16-bit elements, or four into one of bytes, block by block.
template <class Narrow>
HWY_INLINE Words pack_all(const Words* words) {
  if constexpr (sizeof(Narrow) == 4) {
    return words[0];
  } else if constexpr (sizeof(Narrow) == 2) {
    return pack<Narrow>(words[0], words[1]);
  } else {
    return pack<Narrow>(pack<std::int16_t>(words[0], words[1]),
                        pack<std::int16_t>(words[2], words[3]));
  }
}

/// Undoes the interleaving that packing `sources` vectors leaves between their blocks.
/// With two sources and two blocks, in quarters:  a0 b0 | a1 b1  ->  a0 a1 | b0 b1
template <int sources>
HWY_INLINE Words in_source_order(Words packed) {
  if constexpr (blocks == 1) return packed;
  alignas(64) static constexpr auto order = [] {
    constexpr int run = 4 / sources;
    std::array<std::int32_t, lanes> from{};
    for (int word = 0; word < lanes; ++word) {
      from[word] = (word / run % blocks * 4) + (word / run / blocks * run) + (word % run);
    }
    return from;
  }();
  return hn::TableLookupLanes(packed, hn::SetTableIndices(di32, order.data()));
}

/// In each block:  a0 a1 a2 a3      a0 b0 c0 d0
///                 b0 b1 b2 b3  ->  a1 b1 c1 d1
///                 c0 c1 c2 c3      a2 b2 c2 d2
///                 d0 d1 d2 d3      a3 b3 c3 d3
HWY_INLINE FourWords transpose_words(const FourWords& v) {
  const hn::ScalableTag<std::uint64_t> du64;
  const auto ab_low = hn::BitCast(du64, hn::InterleaveLower(di32, v[0], v[1]));
  const auto ab_high = hn::BitCast(du64, hn::InterleaveUpper(di32, v[0], v[1]));
  const auto cd_low = hn::BitCast(du64, hn::InterleaveLower(di32, v[2], v[3]));
  const auto cd_high = hn::BitCast(du64, hn::InterleaveUpper(di32, v[2], v[3]));
  return {as_words(hn::InterleaveLower(du64, ab_low, cd_low)),
          as_words(hn::InterleaveUpper(du64, ab_low, cd_low)),
          as_words(hn::InterleaveLower(du64, ab_high, cd_high)),
          as_words(hn::InterleaveUpper(du64, ab_high, cd_high))};
}

/// As memcpy, whose call would make the loops around it keep their vectors in memory.
HWY_INLINE void copy_short(const std::byte* from, std::byte* to, std::int64_t bytes) {
  if (bytes < 8) {
#pragma GCC unroll 1
    for (std::int64_t at = 0; at < bytes; ++at) to[at] = from[at];
    return;
  }
#pragma GCC unroll 1
  for (std::int64_t at = 0; at < bytes - 8; at += 8) std::memcpy(to + at, from + at, 8);
  std::memcpy(to + bytes - 8, from + bytes - 8, 8);
}

/// `writer(y)` gives a `write(first, to)` for that row of a tile. It is called for runs of `width`
/// samples that cover the tile exactly. The last run overlaps its neighbour, or if there is none
/// goes through a buffer. The second overlaps the first by `skew` samples, which can align it and
/// those that follow.
template <std::int64_t width, class Writer>
HWY_INLINE void for_each_run(const Tile& tile, std::int64_t sample_bytes, Writer writer,
                             std::int64_t skew = 0) {
  alignas(64) std::array<std::byte, width * 8> buffer;
  const auto [begin, end] = tile.samples;
  const bool is_short = end - begin < width;
  const std::int64_t last = is_short ? begin : end - width;
  const std::int64_t stride = tile.result_stride;
  std::byte* row = tile.result;
  Prefetcher prefetcher(tile.upcoming, tile.outputs.size() * ((end - begin + width - 1) / width));
  for (auto [y, stop] = tile.outputs; y < stop; ++y, row += stride) {
    auto write = writer(y);
    std::byte* const origin = is_short ? buffer.data() : row;
    for (std::int64_t first = begin, next = begin - skew;; first = std::min(next += width, last)) {
      std::byte* const to = origin + ((first - begin) * sample_bytes);
      prefetcher.step();
      for (std::int64_t byte = 0; byte < width * sample_bytes; byte += 64)
        prefetch_output(to + byte);
      write(first, to);
      if (first == last) break;
    }
    if (HWY_UNLIKELY(is_short)) copy_short(buffer.data(), row, (end - begin) * sample_bytes);
  }
}

/// The same for one row.
template <std::int64_t width, class Write>
HWY_INLINE void for_each_run(Span samples, std::int64_t sample_bytes, std::byte* row,
                             Upcoming upcoming, Write write) {
  for_each_run<width>({nullptr, {0, 1}, samples, row + (samples.begin * sample_bytes), 0, upcoming},
                      sample_bytes, [&](std::int64_t) HALFPIXEL_LAMBDA { return write; });
}

/// Calls `use` with a value of the C++ type of an 8-, 16- or 32-bit element.
template <class Use>
HWY_INLINE auto with_integer_type(DType dtype, Use use) {
  if (HWY_LIKELY(dtype == DType::uint8)) return use(std::uint8_t{});
  switch (dtype) {
    case DType::int8: return use(std::int8_t{});
    case DType::int16: return use(std::int16_t{});
    case DType::uint16: return use(std::uint16_t{});
    default: return use(std::int32_t{});
  }
}

constexpr bool is_small_integer(DType dtype) {
  return dtype >= DType::int8 && dtype <= DType::int32;
}

/// Saturates and stores four vectors of consecutive samples.
template <class Element>
HWY_INLINE void store_four(const FourWords& words, std::byte* to) {
  constexpr int sources = 4 / sizeof(Element);
  for (int k = 0; k < 4; k += sources, to += vector_bytes) {
    if constexpr (sources == 1) {
      store_words(words[k], to);
    } else {
      store_words(in_source_order<sources>(pack_all<Element>(&words[k])), to);
    }
  }
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
