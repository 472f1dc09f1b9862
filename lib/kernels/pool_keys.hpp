// A pool sees each sample as a key: a signed integer of the same width, of which the largest wins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "kernels/reference.hpp"

namespace halfpixel {

/// How the bits of a sample become its key. By default they stay as they are.
struct KeyCode {
  /// For floats, the bits of infinity. Their sign then negates the rest, and NaN is the top key.
  std::int64_t infinity = 0;
  /// These bits are then inverted: the sign of an unsigned type, and all of them for a minimum.
  std::int64_t inverted = 0;
  /// This key then becomes the lowest, and those below it move up.
  std::optional<std::int64_t> missing;
};

/// Null where there are no vector kernels.
struct KeyKernels {
  /// Raises each key to that of its sample, or with `starts` sets it.
  void (*fold)(const KeyCode& code, const std::byte* samples, std::int64_t count, bool starts,
               std::byte* keys);
  void (*decode)(const KeyCode& code, const std::byte* keys, std::int64_t count,
                 std::byte* samples);
};

KeyKernels key_kernels(std::int64_t sample_bytes);

/// The kernel for a `Pool`.
void pool_by_keys(const Step& step, const StepData& data);

}  // namespace halfpixel
