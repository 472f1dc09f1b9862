// Tap tables repacked for the vector kernels. Nothing here depends on the instruction set.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/kernel.hpp"

namespace halfpixel {

/// How whole-number weights fill 32-bit words, for an instruction that multiplies the parts of a
/// word and adds them up: as pairs of int16, or as quads of int8. A weight too wide for its part
/// is split exactly into signed digits, with a word for each.
struct Packing {
  int taps;
  int digits;

  bool operator==(const Packing&) const = default;
};

class PackedWeights {
 public:
  /// Nothing if the arithmetic is not a plain 32-bit sum, or a weight needs too many digits.
  static std::optional<PackedWeights> plan(const Taps& taps, const Arithmetic& arithmetic,
                                           int taps_per_word);

  /// Appends so many words for the source indices from `first` on, with zeros where there is no
  /// tap. Each word stands once for each digit, the highest first. The indices must be distinct.
  void add_footprint(std::span<const Tap> taps, std::int64_t first, std::int64_t words);
  /// The same for taps that fill their words one after another, whatever their indices.
  void add_in_order(std::span<const Tap> taps);

  [[nodiscard]] Packing packing() const { return packing_; }
  /// Of each digit but the highest. For pairs, as few as leave the highest within int16.
  [[nodiscard]] int digit_bits() const { return digit_bits_; }
  [[nodiscard]] std::int32_t lowest_digit(std::int32_t weight) const {
    const std::int32_t half = (1 << digit_bits_) / 2;
    return ((weight + half) & ((1 << digit_bits_) - 1)) - half;
  }
  [[nodiscard]] const std::vector<std::int32_t>& words() const { return words_; }

 private:
  template <class PlaceOf>
  void add(std::span<const Tap> taps, std::int64_t words, PlaceOf place_of);

  Packing packing_{};
  int digit_bits_ = 0;
  std::vector<std::int32_t> words_;
};

/// An integer sum with rising, distinct indices, and at least one tap for each output: `taps`
/// themselves where they are, or else `spare`.
const Taps& in_rising_order(const Taps& taps, Taps& spare);
const Taps& in_rising_order(Taps&& taps, Taps& spare) = delete;

/// One row of a gather's output that holds nothing but its fill values.
/// With a value for each channel, the channel axis must lie in the row.
std::vector<std::byte> fill_row(const Gather& gather, const Rows& output);

/// How a 32-bit sum s becomes an element: (s + bias + correction) >> shift, saturated.
struct FixedRounding {
  explicit FixedRounding(const Arithmetic& arithmetic);

  DType dtype;
  int shift;
  std::int32_t bias = 0;
  /// Added where s is negative.
  std::int32_t negative_correction = 0;
  /// Adds the last bit that the shift keeps, which sends ties to even.
  bool to_even = false;
};

/// Weights in the precision of the sum, with the order of summation made explicit.
template <class Real>
struct FloatTable {
  FloatTable(const Taps& taps, Sum sum);

  Sum form;
  /// Output i has the taps from starts[i] to starts[i + 1].
  std::vector<std::int32_t> starts;
  std::vector<std::int32_t> indices;
  std::vector<Real> weights;
};

/// Whether the float kernels have this order of summation and can write this result.
bool has_float_kernel(const Arithmetic& arithmetic);

/// A run of outputs along a line, and the source pixels that it reads.
struct Strip {
  Span outputs;
  Span sources;
};

/// Cuts a line into strips that read and write about `budget` pixels, to keep them in the L1
/// cache. All but the last hold a multiple of 16 outputs, so their vectors are whole.
std::vector<Strip> cut_into_strips(const Taps& taps, std::int64_t budget);

}  // namespace halfpixel
