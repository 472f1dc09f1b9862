// Both passes of a filter of two taps by two, with no rows in between. Where an image shrinks, few
// source rows serve twice, so little is summed twice. They are read so evenly that the CPU's own
// prefetcher does better than ours.
#include <cmath>

#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/shuffled_bilinear.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/shuffled_sums.hpp"
#include "kernels/vector/shuffled_taps.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// How the sums of two rows are combined.
enum class Down : std::uint8_t { added, weighted, high_halves };

struct RowPair {
  std::array<std::int32_t, 2> rows;
  std::array<std::int32_t, 2> weights;
};

class FixedBilinear final : public RowCombiner {
 public:
  FixedBilinear(ShuffledSums sums, const Filter& across, const Filter& vertical, Down down)
      : sums_(std::move(sums)),
        across_(across.arithmetic),
        down_(vertical.arithmetic),
        loop_(loop_for(down)) {
    pairs_.reserve(vertical.taps.outputs());
    for (std::int64_t y = 0; y < vertical.taps.outputs(); ++y) {
      const auto taps = vertical.taps[y];
      pairs_.push_back({{taps.front().index, taps.back().index},
                        {static_cast<std::int32_t>(taps[0].weight),
                         taps.size() == 1 ? 0 : static_cast<std::int32_t>(taps[1].weight)}});
    }
  }

  [[nodiscard]] std::string_view name() const override { return "shuffled_bilinear"; }

  void run(const Tile& tile) const noexcept override { (this->*loop_)(tile); }

 private:
  using Loop = void (FixedBilinear::*)(const Tile&) const;

  [[nodiscard]] Loop loop_for(Down down) const {
    const bool is_bytes = sums_.shuffling().element_bytes == 1;
    if (down == Down::high_halves) return by_span<1, Down::high_halves>();
    if (down == Down::added)
      return is_bytes ? by_span<1, Down::added>() : by_span<2, Down::added>();
    return is_bytes ? by_span<1, Down::weighted>() : by_span<2, Down::weighted>();
  }

  template <int element_bytes, Down down>
  [[nodiscard]] Loop by_span() const {
    return sums_.shuffling().span == 1 ? &FixedBilinear::sum<element_bytes, 1, down>
                                       : &FixedBilinear::sum<element_bytes, 2, down>;
  }

  /// Two output rows at a time make the four lines of the sums.
  template <int element_bytes, int span, Down down>
  void sum(const Tile& tile) const {
    constexpr int sources = 4 / element_bytes;
    const Words first_shift = hn::Set(di32, across_.shift);
    const Words start = hn::Set(di32, across_.bias);
    Shifter shifter(down_);
    const auto last_bias = hn::Set(di16, static_cast<std::int16_t>(down_.bias));
    const int last_shift = down_.shift;
    const bool is_signed = down_.dtype == DType::int16;
    for (std::int64_t y = tile.outputs.begin; y < tile.outputs.end; y += 2) {
      std::array<const std::byte*, 4> inputs;
      std::array<Words, 4> weights;
      std::array<std::byte*, 2> outputs;
      for (int line = 0; line < 4; ++line) {
        const std::int64_t output = std::min(y + (line / 2), tile.outputs.end - 1);
        const std::int32_t weight = pairs_[output].weights[line % 2];
        inputs[line] = tile.rows[pairs_[output].rows[line % 2]];
        weights[line] = down == Down::high_halves
                            ? as_words(hn::Set(di16, static_cast<std::int16_t>(weight)))
                            : hn::Set(di32, weight);
        outputs[line / 2] = tile.result + ((output - tile.outputs.begin) * tile.result_stride);
      }
      const auto combine = [&](const auto& totals, int upper) HALFPIXEL_LAMBDA {
        const auto at = [&](int line, int k) HALFPIXEL_LAMBDA {
          return shift_right(totals[(line * sources) + k], first_shift);
        };
        std::array<Words, sources> sums;
        if constexpr (down == Down::high_halves) {
          const auto product = [&](int line, int k) HALFPIXEL_LAMBDA {
            return hn::MulHigh(hn::BitCast(di16, pack<std::int16_t>(at(line, k), at(line, k + 1))),
                               hn::BitCast(di16, weights[line]));
          };
          for (int k = 0; k < sources; k += 2) {
            const auto both = hn::Add(product(upper, k), product(upper + 1, k));
            sums[k] = as_words(hn::ShiftRightSame(hn::Add(both, last_bias), last_shift));
          }
          return pack<std::uint8_t>(sums[0], sums[2]);
        } else {
          for (int k = 0; k < sources; ++k) {
            if constexpr (down == Down::added) {
              sums[k] = hn::Add(hn::Add(totals[(upper * sources) + k], shifter.bias()),
                                totals[((upper + 1) * sources) + k]);
            } else {
              sums[k] = hn::Add(hn::Add(hn::Mul(at(upper, k), weights[upper]), shifter.bias()),
                                hn::Mul(at(upper + 1, k), weights[upper + 1]));
            }
          }
          shifter.apply(sums);
          if constexpr (element_bytes == 1) return pack_all<std::uint8_t>(sums.data());
          return is_signed ? pack_all<std::int16_t>(sums.data())
                           : pack_all<std::uint16_t>(sums.data());
        }
      };
      sums_.sum<Shuffling{{2, 1}, element_bytes, span, sources}, true>(
          inputs, start, {}, [&](std::int64_t first, const auto& totals) HALFPIXEL_LAMBDA {
            for (int row = 0; row < 2; ++row) {
              ShuffledSums::store<sources>(combine(totals, 2 * row),
                                           outputs[row] + (first * element_bytes));
            }
          });
    }
  }

  ShuffledSums sums_;
  FixedRounding across_;
  FixedRounding down_;
  Loop loop_;
  std::vector<RowPair> pairs_;
};

/// Whether the pass along rows needs nothing after its sums but a shift: no tie is broken, and no
/// result saturates.
bool is_only_shifted(const Filter& filter, DType input) {
  const FixedRounding rounding(filter.arithmetic);
  if (rounding.to_even || rounding.negative_correction != 0) return false;
  if (rounding.dtype == DType::int32) return true;
  double largest = 0;
  for (std::int64_t x = 0; x < filter.taps.outputs(); ++x) {
    const auto taps = filter.taps[x];
    if (taps.front().weight < 0 || taps.back().weight < 0) return false;
    largest = std::max(largest, taps[0].weight + (taps.size() == 1 ? 0 : taps[1].weight));
  }
  return input == DType::uint8 && std::ldexp((255 * largest) + rounding.bias, -rounding.shift) <
                                      range_of(rounding.dtype).highest + 1;
}

std::optional<Down> combination_of(const Filter& across, const Filter& down) {
  if (down.arithmetic.sum == Sum::high_halves) {
    const DType between = across.arithmetic.store.dtype;
    if (!high_halves_fit_16_bits(down.taps, down.arithmetic, between)) return std::nullopt;
    return Down::high_halves;
  }
  if (down.arithmetic.sum != Sum::plain) return std::nullopt;
  const bool adds =
      across.arithmetic.shift == 0 && std::ssize(down.taps.all()) == 2 * down.taps.outputs() &&
      std::ranges::all_of(down.taps.all(), [](const Tap& tap) { return tap.weight == 1; });
  return adds ? Down::added : Down::weighted;
}

RowCombinerPtr fixed_bilinear(const Filter& across, const Filter& down, const Rows& rows) {
  const DType dtype = rows.type.dtype;
  if ((dtype != DType::uint8 && dtype != DType::uint16 && dtype != DType::int16) ||
      down.arithmetic.precision != Precision::int32 || !is_only_shifted(across, dtype)) {
    return nullptr;
  }
  const std::optional<Down> combination = combination_of(across, down);
  Taps spare;
  const Taps& taps = in_rising_order(across.taps, spare);
  auto weights = PackedWeights::plan(taps, across.arithmetic, 2);
  if (!combination || !weights || weights->packing().digits != 1) return nullptr;
  auto sums = ShuffledSums::deal(taps, std::move(*weights), split_at(rows.type.shape, across.axis),
                                 dtype, 4 / size_of(dtype));
  if (!sums || !sums->has_one_word()) return nullptr;
  return RowCombinerPtr(new FixedBilinear(std::move(*sums), across, down, *combination));
}

/// Fused sums. Float32 goes down first; float64 and 16-bit integers go across first.
template <class Real>
class FloatBilinear final : public RowCombiner {
 public:
  FloatBilinear(ShuffledTaps across, const Filter& down, const Rows& rows)
      : across_(std::move(across)),
        down_(down.taps, down.arithmetic.sum),
        dtype_(rows.type.dtype),
        loop_(is_float(dtype_) ? loop_for<Real>() : loop_for<Integer>()) {
    if (std::ssize(down.taps.all()) < 2 * down.taps.outputs())
      zeros_.resize((rows.samples() * size_of(dtype_)) + read_slack);
  }

  [[nodiscard]] std::string_view name() const override { return "shuffled_bilinear"; }

  void run(const Tile& tile) const noexcept override { (this->*loop_)(tile); }

 private:
  using Loop = void (FloatBilinear::*)(const Tile&) const;
  using Integer = std::conditional_t<std::is_same_v<Real, float>, std::int32_t, Real>;
  /// Output rows.
  static constexpr int together = HWY_TARGET == HWY_AVX2 ? 2 : 4;

  template <class Word>
  [[nodiscard]] Loop loop_for() const {
    return across_.with_span<Word>(
        [](auto span) -> Loop { return &FloatBilinear::sum<Word, decltype(span)::value>; });
  }

  template <class Word, int span>
  void sum(const Tile& tile) const {
    constexpr bool down_first = std::is_same_v<Word, float>;
    const bool is_signed = dtype_ == DType::int16;
    const std::byte* const zeros = zeros_.data();
    for (std::int64_t y = tile.outputs.begin; y < tile.outputs.end; y += together) {
      std::array<const std::byte*, 2 * together> inputs;
      std::array<Real, 2 * together> weights;
      std::array<std::byte*, together> outputs;
      for (int line = 0; line < 2 * together; ++line) {
        const std::int64_t output = std::min(y + (line / 2), tile.outputs.end - 1);
        const std::int32_t tap = down_.starts[output] + (line % 2);
        // Adding 0 * -0 changes no sum.
        const bool exists = tap < down_.starts[output + 1];
        inputs[line] = exists ? tile.rows[down_.indices[tap]] : zeros;
        weights[line] = exists ? down_.weights[tap] : -Real{0};
        outputs[line / 2] = tile.result + ((output - tile.outputs.begin) * tile.result_stride);
      }
      const auto down = [&](int row, auto upper, auto lower) HALFPIXEL_LAMBDA {
        const hn::DFromV<decltype(upper)> d;
        return hn::MulAdd(lower, hn::Set(d, weights[(2 * row) + 1]),
                          hn::Mul(upper, hn::Set(d, weights[2 * row])));
      };
      const auto load = [&](int line, const WindowOffsets& offsets) HALFPIXEL_LAMBDA {
        auto upper = load_span<span>(inputs[down_first ? 2 * line : line], offsets);
        if constexpr (down_first) {
          auto lower = load_span<span>(inputs[(2 * line) + 1], offsets);
          for (int k = 0; k < span; ++k)
            upper[k] =
                as_words(down(line, hn::BitCast(df32, upper[k]), hn::BitCast(df32, lower[k])));
        }
        return upper;
      };
      const auto store = [&](std::int64_t first, const auto& sums) HALFPIXEL_LAMBDA {
        for (int row = 0; row < together; ++row) {
          if constexpr (down_first) {
            store_words(as_words(sums[row]), outputs[row] + (first * 4));
          } else if constexpr (std::is_same_v<Word, double>) {
            // A sum of zeros may be -0, which would change the sign of a zero result.
            const auto lower =
                inputs[(2 * row) + 1] == zeros ? hn::Zero(df64) : sums[(2 * row) + 1];
            store_words(as_words(down(row, sums[2 * row], lower)), outputs[row] + (first * 4));
          } else {
            const Floats sum = down(row, sums[2 * row], sums[(2 * row) + 1]);
            is_signed ? store_one<std::int16_t>(sum, outputs[row], first)
                      : store_one<std::uint16_t>(sum, outputs[row], first);
          }
        }
      };
      across_.sum<Word, down_first ? together : 2 * together>(Sum::fused, {}, load, store);
    }
  }

  template <class Element>
  HWY_INLINE static void store_one(Floats sum, std::byte* row, std::int64_t first) {
    const hn::Rebind<Element, decltype(di32)> d;
    hn::StoreU(hn::DemoteTo(d, to_words<Element>(sum)), d, reinterpret_cast<Element*>(row) + first);
  }

  ShuffledTaps across_;
  FloatTable<Real> down_;
  DType dtype_;
  Loop loop_;
  /// Stands in for a second row.
  std::vector<std::byte> zeros_;
};

RowCombinerPtr float_bilinear(const Filter& across, const Filter& down, const Rows& rows) {
  const bool is_double = rows.type.dtype == DType::float64;
  const Precision precision = is_double ? Precision::float64 : Precision::float32;
  if (down.arithmetic != Arithmetic{precision, Sum::fused, {rows.type.dtype}} ||
      across.arithmetic.sum != Sum::fused)
    return nullptr;
  auto taps = ShuffledTaps::deal(across, split_at(rows.type.shape, across.axis), rows.type.dtype);
  if (!taps) return nullptr;
  if constexpr (shuffles_doubles) {
    if (is_double) return RowCombinerPtr(new FloatBilinear<double>(std::move(*taps), down, rows));
  }
  return RowCombinerPtr(new FloatBilinear<float>(std::move(*taps), down, rows));
}

/// Whether at most a quarter of the rows that outputs read were read by the output before.
bool seldom_shares_rows(const Taps& taps) {
  std::int64_t shared = 0;
  for (std::int64_t y = 1; y < taps.outputs(); ++y) {
    for (const Tap& tap : taps[y])
      shared +=
          tap.index == taps[y - 1].front().index || tap.index == taps[y - 1].back().index ? 1 : 0;
  }
  return 4 * shared <= 2 * taps.outputs();
}

}  // namespace

RowCombinerPtr make_shuffled_bilinear(const Filter& across, const Filter& down, const Rows& rows,
                                      bool down_first) {
  const DType dtype = rows.type.dtype;
  if (down_first) return dtype == DType::float32 ? float_bilinear(across, down, rows) : nullptr;
  if (!seldom_shares_rows(down.taps)) return nullptr;
  if (across.arithmetic.precision == Precision::int32) return fixed_bilinear(across, down, rows);
  return dtype == DType::uint16 || dtype == DType::int16 || dtype == DType::float64
             ? float_bilinear(across, down, rows)
             : nullptr;
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
RowCombinerPtr make_shuffled_bilinear(const Filter& across, const Filter& down, const Rows& rows,
                                      bool down_first) {
  return HALFPIXEL_DISPATCH(make_shuffled_bilinear, across, down, rows, down_first);
}
}  // namespace halfpixel
#endif
