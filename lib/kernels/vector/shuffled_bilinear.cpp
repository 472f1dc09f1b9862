// Both passes of an integer filter of two taps by two, with no rows in between. Where an image
// shrinks, few source rows serve twice, so little is summed twice.
#include <cmath>

#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/shuffled_bilinear.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/shuffled_sums.hpp"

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

template <int element_bytes, int span, Down down>
class ShuffledBilinear final : public RowCombiner {
 public:
  ShuffledBilinear(ShuffledSums sums, const Filter& across, const Filter& vertical)
      : sums_(std::move(sums)), across_(across.arithmetic), down_(vertical.arithmetic) {
    pairs_.reserve(vertical.taps.outputs());
    for (std::int64_t y = 0; y < vertical.taps.outputs(); ++y) {
      const auto taps = vertical.taps[y];
      pairs_.push_back({{taps.front().index, taps.back().index},
                        {static_cast<std::int32_t>(taps[0].weight),
                         taps.size() == 1 ? 0 : static_cast<std::int32_t>(taps[1].weight)}});
    }
  }

  [[nodiscard]] std::string_view name() const override { return "shuffled_bilinear"; }

  /// Two output rows at a time make the four lines of the sums.
  void run(const Tile& tile) const noexcept override {
    const Words first_shift = hn::Set(di32, across_.shift);
    // Added sums carry half of the last bias each.
    const Words start = hn::Set(di32, down == Down::added ? down_.bias / 2 : across_.bias);
    Shifter shifter(down_);
    const auto last_bias = hn::Set(di16, static_cast<std::int16_t>(down_.bias));
    const int last_shift = down_.shift;
    const bool is_signed = down_.dtype == DType::int16;
    Prefetcher prefetcher(tile.upcoming, (tile.outputs.size() + 1) / 2 * sums_.runs());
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
              sums[k] = hn::Add(totals[(upper * sources) + k], totals[((upper + 1) * sources) + k]);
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
          inputs, start, prefetcher, [&](std::int64_t first, const auto& totals) HALFPIXEL_LAMBDA {
            for (int row = 0; row < 2; ++row) {
              ShuffledSums::store<sources>(combine(totals, 2 * row),
                                           outputs[row] + (first * element_bytes));
            }
          });
    }
  }

 private:
  static constexpr int sources = 4 / element_bytes;

  ShuffledSums sums_;
  FixedRounding across_;
  FixedRounding down_;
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
      across.arithmetic.shift == 0 && FixedRounding(down.arithmetic).bias % 2 == 0 &&
      std::ssize(down.taps.all()) == 2 * down.taps.outputs() &&
      std::ranges::all_of(down.taps.all(), [](const Tap& tap) { return tap.weight == 1; });
  return adds ? Down::added : Down::weighted;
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

RowCombinerPtr make_bilinear(const Filter& across, const Filter& down, const Rows& rows) {
  const DType dtype = rows.type.dtype;
  const auto has_pairs = [](const Filter& filter) {
    return filter.arithmetic.precision == Precision::int32 && !filter.tail &&
           filter.taps.most_taps() <= 2 && is_summable(filter.taps, filter.arithmetic);
  };
  if ((dtype != DType::uint8 && dtype != DType::uint16 && dtype != DType::int16) ||
      down.arithmetic.store.dtype != dtype || across.axis != rows.first_axis ||
      !has_pairs(across) || !has_pairs(down) || !seldom_shares_rows(down.taps) ||
      !is_only_shifted(across, dtype)) {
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
  const auto make = [&]<int bytes, Down how>() HWY_ATTR {
    return sums->shuffling().span == 1
               ? RowCombinerPtr(new ShuffledBilinear<bytes, 1, how>(std::move(*sums), across, down))
               : RowCombinerPtr(
                     new ShuffledBilinear<bytes, 2, how>(std::move(*sums), across, down));
  };
  if (dtype != DType::uint8)
    return combination == Down::added ? make.operator()<2, Down::added>() : nullptr;
  if (combination == Down::added) return make.operator()<1, Down::added>();
  return combination == Down::weighted ? make.operator()<1, Down::weighted>()
                                       : make.operator()<1, Down::high_halves>();
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
RowCombinerPtr make_bilinear(const Filter& across, const Filter& down, const Rows& rows) {
  return HALFPIXEL_DISPATCH(make_bilinear, across, down, rows);
}
}  // namespace halfpixel
#endif
