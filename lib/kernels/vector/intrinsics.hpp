// Vectors, and the operations on them that Highway 1.0 lacks, for each instruction set.
// A vector is one, two or four blocks of 16 bytes, and most shuffles stay inside a block.
#if defined(HALFPIXEL_INTRINSICS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef HALFPIXEL_INTRINSICS_HPP
#undef HALFPIXEL_INTRINSICS_HPP
#else
#define HALFPIXEL_INTRINSICS_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<std::uint8_t> du8;
inline constexpr hn::ScalableTag<std::int16_t> di16;
inline constexpr hn::ScalableTag<std::uint16_t> du16;
inline constexpr hn::ScalableTag<std::int32_t> di32;
inline constexpr hn::ScalableTag<std::uint32_t> du32;
inline constexpr hn::ScalableTag<float> df32;
inline constexpr hn::ScalableTag<double> df64;

/// Integer vectors travel as 32-bit words, whatever they hold.
using Words = hn::Vec<decltype(di32)>;
using Floats = hn::Vec<decltype(df32)>;
using FourWords = std::array<Words, 4>;

inline constexpr std::int64_t vector_bytes = sizeof(Words);
inline constexpr std::int64_t lanes = vector_bytes / 4;
inline constexpr std::int64_t blocks = vector_bytes / 16;

template <class V>
HWY_INLINE Words as_words(V v) {
  return hn::BitCast(di32, v);
}

HWY_INLINE Words load_words(const void* from) {
  return as_words(hn::LoadU(du8, static_cast<const std::uint8_t*>(from)));
}

HWY_INLINE void store_words(Words words, void* to) {
  hn::StoreU(hn::BitCast(du8, words), du8, static_cast<std::uint8_t*>(to));
}

/// Keeps the compiler from loading a vector again for each of its uses.
template <class V>
HWY_INLINE V in_register(V v) {
#if HWY_ARCH_X86
  asm("" : "+v"(v.raw));
#endif
  return v;
}

#if HWY_ARCH_ARM_A64

/// Block b comes from address(b).
template <class Address>
HWY_INLINE Words load_blocks(Address address) {
  return load_words(address(0));
}

template <class Address>
HWY_INLINE void store_blocks(Words words, Address address) {
  store_words(words, address(0));
}

/// Each word of the result is a0 * b0 + a1 * b1 over the two int16 of that word.
HWY_INLINE Words multiply_pairs(Words a, Words b) {
  const int16x8_t x = vreinterpretq_s16_s32(a.raw);
  const int16x8_t y = vreinterpretq_s16_s32(b.raw);
  return Words(vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

/// Saturates to half the width. Each block of the result is that block of a, then of b.
template <class Narrow>
HWY_INLINE Words pack(Words a, Words b) {
  if constexpr (std::is_same_v<Narrow, std::int16_t>) {
    return Words(vreinterpretq_s32_s16(vqmovn_high_s32(vqmovn_s32(a.raw), b.raw)));
  } else if constexpr (std::is_same_v<Narrow, std::uint16_t>) {
    return Words(vreinterpretq_s32_u16(vqmovun_high_s32(vqmovun_s32(a.raw), b.raw)));
  } else {
    const int16x8_t x = vreinterpretq_s16_s32(a.raw);
    const int16x8_t y = vreinterpretq_s16_s32(b.raw);
    if constexpr (std::is_signed_v<Narrow>) {
      return Words(vreinterpretq_s32_s8(vqmovn_high_s16(vqmovn_s16(x), y)));
    } else {
      return Words(vreinterpretq_s32_u8(vqmovun_high_s16(vqmovun_s16(x), y)));
    }
  }
}

HWY_INLINE Words shift_right(Words words, Words bits) { return hn::Shr(words, bits); }

/// Ties go to even. What is out of range stays beyond 16 bits; NaN is zero or below.
HWY_INLINE Words nearest_words(Floats values) { return Words(vcvtnq_s32_f32(values.raw)); }

#else

#if HWY_TARGET == HWY_AVX3
#define HALFPIXEL_MM(name) _mm512_##name
#else
#define HALFPIXEL_MM(name) _mm256_##name
#endif

template <class Address>
HWY_INLINE Words load_blocks(Address address) {
  const auto block = [&](int b) HALFPIXEL_LAMBDA {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(address(b)));
  };
#if HWY_TARGET == HWY_AVX3
  const __m512i two =
      _mm512_mask_broadcast_i32x4(_mm512_zextsi128_si512(block(0)), 0x00f0, block(1));
  const __m512i three = _mm512_mask_broadcast_i32x4(two, 0x0f00, block(2));
  return Words{_mm512_mask_broadcast_i32x4(three, 0xf000, block(3))};
#else
  return Words{_mm256_inserti128_si256(_mm256_castsi128_si256(block(0)), block(1), 1)};
#endif
}

template <class Address>
HWY_INLINE void store_blocks(Words words, Address address) {
  const auto store_two = [&](__m256i two, int first) HALFPIXEL_LAMBDA {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(address(first)), _mm256_castsi256_si128(two));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(address(first + 1)),
                     _mm256_extracti128_si256(two, 1));
  };
#if HWY_TARGET == HWY_AVX3
  const hn::Half<decltype(di32)> half;
  store_two(hn::LowerHalf(half, words).raw, 0);
  store_two(hn::UpperHalf(half, words).raw, 2);
#else
  store_two(words.raw, 0);
#endif
}

HWY_INLINE Words multiply_pairs(Words a, Words b) {
  return Words{HALFPIXEL_MM(madd_epi16)(a.raw, b.raw)};
}

template <class Narrow>
HWY_INLINE Words pack(Words a, Words b) {
  if constexpr (std::is_same_v<Narrow, std::int16_t>) {
    return Words{HALFPIXEL_MM(packs_epi32)(a.raw, b.raw)};
  } else if constexpr (std::is_same_v<Narrow, std::uint16_t>) {
    return Words{HALFPIXEL_MM(packus_epi32)(a.raw, b.raw)};
  } else if constexpr (std::is_signed_v<Narrow>) {
    return Words{HALFPIXEL_MM(packs_epi16)(a.raw, b.raw)};
  } else {
    return Words{HALFPIXEL_MM(packus_epi16)(a.raw, b.raw)};
  }
}

HWY_INLINE Words shift_right(Words words, Words bits) {
  return Words{HALFPIXEL_MM(srav_epi32)(words.raw, bits.raw)};
}

HWY_INLINE Words nearest_words(Floats values) {
  return Words{HALFPIXEL_MM(cvtps_epi32)(hn::Min(hn::Set(df32, 0x1p30F), values).raw)};
}

#undef HALFPIXEL_MM
#endif

/// In each block, byte k of the result is byte indices[k], or zero where that is 0x80.
HWY_INLINE Words shuffle_bytes(Words bytes, Words indices) {
  return as_words(hn::TableLookupBytesOr0(hn::BitCast(du8, bytes), hn::BitCast(du8, indices)));
}

// Highway 1.0 has no target with just AVX-512's VBMI and VNNI, so their instructions are assembly.
// A window is as far as one shuffle of bytes reaches.
#if HWY_TARGET == HWY_AVX3

inline constexpr std::int64_t window_bytes = 64;
inline constexpr bool has_quads = true;

template <class Address>
HWY_INLINE Words load_windows(Address address) {
  return load_words(address(0));
}

/// `shuffle_bytes` from `span` windows that lie side by side.
template <int span>
class WindowShuffle {
 public:
  HWY_INLINE explicit WindowShuffle(const void* indices)
      : indices_(in_register(load_words(indices))),
        kept_(_mm512_cmpge_epi8_mask(indices_.raw, _mm512_setzero_si512())) {}

  HWY_INLINE Words operator()(const std::array<Words, span>& bytes) const {
    __m512i raw = indices_.raw;
    if constexpr (span == 1) {
      asm("vpermb %2, %1, %0%{%3%}%{z%}"
          : "=v"(raw)
          : "v"(indices_.raw), "v"(bytes[0].raw), "Yk"(kept_));
    } else {
      asm("vpermi2b %2, %1, %0%{%3%}%{z%}"
          : "+v"(raw)
          : "v"(bytes[0].raw), "v"(bytes[1].raw), "Yk"(kept_));
    }
    return Words{raw};
  }

 private:
  Words indices_;
  __mmask64 kept_;
};

/// From three windows, the bytes of a word must stay together, or all be 0x80.
template <>
class WindowShuffle<3> {
 public:
  HWY_INLINE explicit WindowShuffle(const void* indices) {
    const Words bytes = load_words(indices);
    words_ = hn::ShiftRight<2>(bytes);
    kept_ = _mm512_test_epi32_mask(bytes.raw, _mm512_set1_epi32(0x100));
    third_ = _mm512_mask_test_epi32_mask(kept_, bytes.raw, _mm512_set1_epi32(0x80));
  }

  HWY_INLINE Words operator()(const std::array<Words, 3>& bytes) const {
    const __m512i two =
        _mm512_maskz_permutex2var_epi32(kept_, bytes[0].raw, words_.raw, bytes[1].raw);
    return Words{_mm512_mask_permutexvar_epi32(two, third_, words_.raw, bytes[2].raw)};
  }

 private:
  Words words_;
  __mmask16 kept_;
  __mmask16 third_;
};

HWY_INLINE Words add_pair_products(Words sum, Words samples, Words weights) {
  __m512i raw = sum.raw;
  asm("vpdpwssd %2, %1, %0" : "+v"(raw) : "v"(weights.raw), "vm"(samples.raw));
  return Words{raw};
}

/// Adds to each word the products of its four unsigned samples and four signed weights.
HWY_INLINE Words add_quad_products(Words sum, Words samples, Words weights) {
  __m512i raw = sum.raw;
  asm("vpdpbusd %2, %1, %0" : "+v"(raw) : "v"(samples.raw), "v"(weights.raw));
  return Words{raw};
}

#else

inline constexpr std::int64_t window_bytes = 16;
inline constexpr bool has_quads = false;

template <class Address>
HWY_INLINE Words load_windows(Address address) {
  return load_blocks(address);
}

template <int span>
class WindowShuffle {
 public:
  HWY_INLINE explicit WindowShuffle(const void* indices) {
    const hn::ScalableTag<std::int8_t> di8;
    auto rest = hn::BitCast(di8, in_register(load_words(indices)));
    for (int k = 0; k + 1 < span; ++k, rest = hn::SaturatedSub(rest, hn::Set(di8, 16)))
      indices_[k] = as_words(hn::Or(rest, hn::VecFromMask(di8, hn::Gt(rest, hn::Set(di8, 15)))));
    indices_.back() = as_words(rest);
  }

  HWY_INLINE Words operator()(const std::array<Words, span>& bytes) const {
    Words picked = shuffle_bytes(bytes[0], indices_[0]);
    for (int k = 1; k < span; ++k) picked = hn::Or(picked, shuffle_bytes(bytes[k], indices_[k]));
    return picked;
  }

 private:
  std::array<Words, span> indices_;
};

HWY_INLINE Words add_pair_products(Words sum, Words samples, Words weights) {
  return hn::Add(sum, multiply_pairs(samples, weights));
}

template <class V>
V add_quad_products(V sum, V samples, V weights);  // Never called.

#endif

inline constexpr std::int64_t windows = vector_bytes / window_bytes;
inline constexpr std::int64_t window_lanes = window_bytes / 4;

/// Where each window of a vector starts in a line.
using WindowOffsets = std::array<std::int32_t, windows>;

template <int span>
HWY_INLINE std::array<Words, span> load_span(const std::byte* line, const WindowOffsets& offsets) {
  std::array<Words, span> loaded;
  for (int k = 0; k < span; ++k) {
    loaded[k] = load_windows(
        [&](int window) HALFPIXEL_LAMBDA { return line + offsets[window] + (k * window_bytes); });
  }
  return loaded;
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
#endif
