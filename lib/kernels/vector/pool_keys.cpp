// The keys of a pool, for every type of each width.
#include "kernels/pool_keys.hpp"

#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/pool_keys.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/lanes.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// Sets each vector of `to` to `change(that of from, its own)`. Doing so twice must do no harm.
/// Nothing beyond either is touched.
template <class Key, class Change>
HWY_INLINE void change_keys(const std::byte* from, std::int64_t count, std::byte* to,
                            Change change) {
  const hn::ScalableTag<Key> d;
  const std::int64_t bytes = count * std::int64_t{sizeof(Key)};
  const bool is_short = bytes < vector_bytes;
  std::array<std::byte, 2 * vector_bytes> buffer;
  std::byte* target = to;
  if (is_short) {
    buffer.fill({});
    target = buffer.data() + vector_bytes;
    copy_short(to, target, bytes);
    copy_short(from, buffer.data(), bytes);
    from = buffer.data();
  }
  const std::int64_t last = is_short ? 0 : bytes - vector_bytes;
  for (std::int64_t at = 0;; at = std::min<std::int64_t>(at + vector_bytes, last)) {
    Key* const place = reinterpret_cast<Key*>(target + at);
    hn::StoreU(change(hn::LoadU(d, reinterpret_cast<const Key*>(from + at)), hn::LoadU(d, place)),
               d, place);
    if (at == last) break;
  }
  if (is_short) copy_short(target, to, bytes);
}

template <class Key>
void fold_keys(const KeyCode& given, const std::byte* samples, std::int64_t count, bool starts,
               std::byte* keys) {
  const hn::ScalableTag<Key> d;
  using V = hn::Vec<decltype(d)>;
  const KeyCode code = given;
  const V top = hn::Set(d, std::numeric_limits<Key>::max());
  const V infinity = hn::Set(d, static_cast<Key>(code.infinity));
  const V inverted = hn::Set(d, static_cast<Key>(code.inverted));
  const V missing = hn::Set(d, static_cast<Key>(code.missing.value_or(0)));
  change_keys<Key>(samples, count, keys, [&](V bits, V so_far) HALFPIXEL_LAMBDA {
    V key = hn::Xor(bits, inverted);
    if (code.infinity != 0) {
      const V size = hn::And(bits, top);
      key = hn::IfThenElse(hn::Lt(bits, hn::Zero(d)), hn::Sub(hn::Zero(d), size), size);
      key = hn::IfThenElse(hn::Gt(size, infinity), top, hn::Xor(key, inverted));
    }
    if (code.missing) {
      const V moved = hn::Sub(key, hn::VecFromMask(d, hn::Lt(key, missing)));
      key = hn::IfThenElse(hn::Eq(key, missing), hn::Not(top), moved);
    }
    return starts ? key : hn::Max(key, so_far);
  });
}

template <class Key>
void decode_keys(const KeyCode& given, const std::byte* keys, std::int64_t count,
                 std::byte* samples) {
  const hn::ScalableTag<Key> d;
  using V = hn::Vec<decltype(d)>;
  const KeyCode code = given;
  const V top = hn::Set(d, std::numeric_limits<Key>::max());
  const V quiet_nan = hn::Set(d, static_cast<Key>(code.infinity | (code.infinity >> 1)));
  const V inverted = hn::Set(d, static_cast<Key>(code.inverted));
  const V missing = hn::Set(d, static_cast<Key>(code.missing.value_or(0)));
  change_keys<Key>(keys, count, samples, [&](V key, V) HALFPIXEL_LAMBDA {
    if (code.missing) {
      const V moved = hn::IfThenElse(hn::Gt(key, missing), key, hn::Sub(key, hn::Set(d, 1)));
      key = hn::IfThenElse(hn::Eq(key, hn::Not(top)), missing, moved);
    }
    const V value = hn::Xor(key, inverted);
    if (code.infinity == 0) return value;
    const V negative = hn::Or(hn::Sub(hn::Zero(d), value), hn::Not(top));
    return hn::IfThenElse(hn::Eq(key, top), quiet_nan,
                          hn::IfThenElse(hn::Lt(value, hn::Zero(d)), negative, value));
  });
}

}  // namespace

KeyKernels key_kernels(std::int64_t sample_bytes) {
  switch (sample_bytes) {
    case 1: return {fold_keys<std::int8_t>, decode_keys<std::int8_t>};
    case 2: return {fold_keys<std::int16_t>, decode_keys<std::int16_t>};
    case 4: return {fold_keys<std::int32_t>, decode_keys<std::int32_t>};
    default: return {fold_keys<std::int64_t>, decode_keys<std::int64_t>};
  }
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
KeyKernels key_kernels(std::int64_t sample_bytes) {
  return HALFPIXEL_DISPATCH(key_kernels, sample_bytes);
}
}  // namespace halfpixel
#endif
