// Both passes of a float32 filter of two taps by two, where a pixel fills vectors: many channels,
// or the lines of a volume. Summing a row again costs less than keeping it in the L2 cache.
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/wide_bilinear.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/lanes.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// One tap or two. A lone one's source stands twice.
struct FewTaps {
  std::array<std::int32_t, 2> sources;
  std::array<float, 2> weights;
  bool has_two;

  [[nodiscard]] HWY_INLINE Floats sum(Floats first, Floats second) const {
    const Floats product = hn::Mul(first, hn::Set(df32, weights[0]));
    return HWY_LIKELY(has_two) ? hn::MulAdd(second, hn::Set(df32, weights[1]), product) : product;
  }
};

std::vector<FewTaps> few_taps_of(const Taps& taps) {
  std::vector<FewTaps> result(taps.outputs());
  for (std::int64_t k = 0; k < taps.outputs(); ++k) {
    const Tap first = taps[k].front();
    const Tap last = taps[k].back();
    result[k] = {{first.index, last.index},
                 {static_cast<float>(first.weight), static_cast<float>(last.weight)},
                 taps[k].size() == 2};
  }
  return result;
}

class WideBilinear final : public RowCombiner {
 public:
  WideBilinear(const Taps& across, const Taps& down, std::int64_t pixel_samples)
      : across_(few_taps_of(across)), down_(few_taps_of(down)), pixel_samples_(pixel_samples) {}

  [[nodiscard]] std::string_view name() const override { return "wide_bilinear"; }

  void run(const Tile& tile) const noexcept override {
    Upcoming upcoming = tile.upcoming;
    for (std::int64_t y = tile.outputs.begin; y < tile.outputs.end;) {
      const bool shares = y + 1 < tile.outputs.end && down_[y].sources == down_[y + 1].sources;
      const Upcoming part = take_part(upcoming, (tile.outputs.end - y) / (shares ? 2 : 1));
      shares ? write<2>(tile, y, part) : write<1>(tile, y, part);
      y += shares ? 2 : 1;
    }
  }

 private:
  /// Output rows that read the same two rows share their sums.
  template <int count>
  HWY_NOINLINE void write(const Tile& tile, std::int64_t y, Upcoming upcoming) const {
    std::array<FewTaps, count> down;
    std::copy_n(&down_[y], count, down.begin());
    const auto* const upper = reinterpret_cast<const float*>(tile.rows[down[0].sources[0]]);
    const auto* const lower = reinterpret_cast<const float*>(tile.rows[down[0].sources[1]]);
    const std::int64_t samples = pixel_samples_;
    const std::int64_t stride = tile.result_stride;
    std::byte* pixel = tile.result + ((y - tile.outputs.begin) * stride);
    Prefetcher prefetcher(upcoming, std::ssize(across_));
    for (const FewTaps across : across_) {
      prefetcher.step();
      const std::int64_t left = across.sources[0] * samples;
      const std::int64_t right = across.sources[1] * samples;
      const auto write_at = [&](std::int64_t at) HALFPIXEL_LAMBDA {
        const auto along = [&](const float* row) HALFPIXEL_LAMBDA {
          return across.sum(hn::LoadU(df32, row + left + at), hn::LoadU(df32, row + right + at));
        };
        const Floats above = along(upper);
        const Floats below = along(lower);
        for (int row = 0; row < count; ++row) {
          std::byte* const to = pixel + (row * stride) + (at * 4);
          prefetch_output(to);
          store_words(as_words(down[row].sum(above, below)), to);
        }
      };
      for (std::int64_t at = 0; at < samples - lanes; at += lanes) write_at(at);
      write_at(samples - lanes);
      pixel += samples * 4;
    }
  }

  std::vector<FewTaps> across_;
  std::vector<FewTaps> down_;
  std::int64_t pixel_samples_;
};

}  // namespace

RowCombinerPtr make_wide_bilinear(const Filter& across, const Filter& down, const Rows& rows) {
  if (rows.type.dtype != DType::float32 || across.arithmetic != Arithmetic{} ||
      down.arithmetic != Arithmetic{}) {
    return nullptr;
  }
  return RowCombinerPtr(
      new WideBilinear(across.taps, down.taps, split_at(rows.type.shape, across.axis).inner));
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
RowCombinerPtr make_wide_bilinear(const Filter& across, const Filter& down, const Rows& rows) {
  return HALFPIXEL_DISPATCH(make_wide_bilinear, across, down, rows);
}
}  // namespace halfpixel
#endif
