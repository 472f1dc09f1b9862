// Both passes of a float filter of two taps by two, with each corner loaded from where it lies.
// That suits a pixel that fills vectors, of many channels or the lines of a volume, where summing a
// row again costs less than keeping it in the L2 cache; and pixels too far apart for a shuffle.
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
template <class Real>
struct FewTaps {
  std::array<std::int64_t, 2> sources;
  std::array<Real, 2> weights;
  bool has_two;

  template <class V>
  [[nodiscard]] HWY_INLINE V sum(V first, V second) const {
    const hn::DFromV<V> d;
    const V product = hn::Mul(first, hn::Set(d, weights[0]));
    return HWY_LIKELY(has_two) ? hn::MulAdd(second, hn::Set(d, weights[1]), product) : product;
  }
};

template <class Real>
std::vector<FewTaps<Real>> few_taps_of(const Taps& taps, std::int64_t stride) {
  std::vector<FewTaps<Real>> result(taps.outputs());
  for (std::int64_t k = 0; k < taps.outputs(); ++k) {
    const Tap first = taps[k].front();
    const Tap last = taps[k].back();
    result[k] = {{first.index * stride, last.index * stride},
                 {static_cast<Real>(first.weight), static_cast<Real>(last.weight)},
                 taps[k].size() == 2};
  }
  return result;
}

/// Unless it `is_wide`, a pixel has three or four samples, and fits one vector.
template <class Real, bool is_wide, bool down_first>
class WideBilinear final : public RowCombiner {
 public:
  WideBilinear(const Taps& across, const Taps& down, std::int64_t pixel_samples)
      : across_(few_taps_of<Real>(across, pixel_samples)),
        down_(few_taps_of<Real>(down, 1)),
        pixel_samples_(pixel_samples) {}

  [[nodiscard]] std::string_view name() const override { return "wide_bilinear"; }

  void run(const Tile& tile) const noexcept override {
    Upcoming upcoming = tile.upcoming;
    for (std::int64_t y = tile.outputs.begin; y < tile.outputs.end;) {
      const bool pairs =
          y + 1 < tile.outputs.end && (!is_wide || down_[y].sources == down_[y + 1].sources);
      const Upcoming part = take_part(upcoming, (tile.outputs.end - y) / (pairs ? 2 : 1));
      pairs ? write<2>(tile, y, part) : write<1>(tile, y, part);
      y += pairs ? 2 : 1;
    }
  }

 private:
  static constexpr hn::CappedTag<Real, is_wide ? lanes : 4> d{};
  static constexpr auto width = static_cast<std::int64_t>(hn::MaxLanes(d));

  /// Output rows share their taps. If pixels are wide, they read the same two rows, and share sums.
  template <int count>
  HWY_NOINLINE void write(const Tile& tile, std::int64_t y, Upcoming upcoming) const {
    std::array<FewTaps<Real>, count> down;
    std::array<std::array<const Real*, 2>, count> inputs;
    for (int row = 0; row < count; ++row) {
      down[row] = down_[y + row];
      for (int k = 0; k < 2; ++k)
        inputs[row][k] = reinterpret_cast<const Real*>(tile.rows[down[row].sources[k]]);
    }
    const std::int64_t samples = pixel_samples_;
    const std::int64_t stride = tile.result_stride;
    const std::int64_t pixel_bytes = samples * std::int64_t{sizeof(Real)};
    const auto write_at = [&](const FewTaps<Real>& across, std::int64_t at, std::byte* pixel,
                              std::int64_t row_stride) HALFPIXEL_LAMBDA {
      std::array<hn::Vec<decltype(d)>, count> sums;
#pragma GCC unroll 2
      for (int row = 0; row < count; ++row) {
        const auto corner = [&](int line, int side) HALFPIXEL_LAMBDA {
          return hn::LoadU(d, inputs[is_wide ? 0 : row][line] + across.sources[side] + at);
        };
        sums[row] = down_first ? across.sum(down[row].sum(corner(0, 0), corner(1, 0)),
                                            down[row].sum(corner(0, 1), corner(1, 1)))
                               : down[row].sum(across.sum(corner(0, 0), corner(0, 1)),
                                               across.sum(corner(1, 0), corner(1, 1)));
      }
      for (int row = 0; row < count; ++row) {
        Real* const to = reinterpret_cast<Real*>(pixel + (row * row_stride)) + at;
        if (is_wide) prefetch_output(reinterpret_cast<std::byte*>(to));
        hn::StoreU(sums[row], d, to);
      }
    };
    std::byte* pixel = tile.result + ((y - tile.outputs.begin) * stride);
    if constexpr (is_wide) {
      Prefetcher prefetcher(upcoming, std::ssize(across_));
      for (const FewTaps<Real> across : across_) {
        prefetcher.step();
        for (std::int64_t at = 0; at < samples - width; at += width)
          write_at(across, at, pixel, stride);
        write_at(across, samples - width, pixel, stride);
        pixel += pixel_bytes;
      }
    } else {
      for (const FewTaps<Real>& across : std::span(across_).first(across_.size() - 1)) {
        write_at(across, 0, pixel, stride);
        pixel += pixel_bytes;
      }
      // A vector spills past its pixel, so the last goes through a buffer.
      constexpr std::int64_t bytes = width * sizeof(Real);
      alignas(64) std::array<std::byte, count * bytes> last;
      write_at(across_.back(), 0, last.data(), bytes);
      for (int row = 0; row < count; ++row)
        copy_short(&last[row * bytes], pixel + (row * stride), pixel_bytes);
    }
  }

  std::vector<FewTaps<Real>> across_;
  std::vector<FewTaps<Real>> down_;
  std::int64_t pixel_samples_;
};

}  // namespace

RowCombinerPtr make_wide_bilinear(const Filter& across, const Filter& down, const Rows& rows,
                                  bool down_first) {
  const DType dtype = rows.type.dtype;
  const bool is_double = dtype == DType::float64;
  const Arithmetic fused{is_double ? Precision::float64 : Precision::float32, Sum::fused, {dtype}};
  if (dtype < DType::float32 || across.arithmetic != fused || down.arithmetic != fused)
    return nullptr;
  const std::int64_t samples = split_at(rows.type.shape, across.axis).inner;
  if (!is_double && !down_first && samples >= least_vertical_samples)
    return RowCombinerPtr(new WideBilinear<float, true, false>(across.taps, down.taps, samples));
  if (samples < 3 || samples > 4 || samples * size_of(dtype) > vector_bytes) return nullptr;
  if (is_double && !down_first)
    return RowCombinerPtr(new WideBilinear<double, false, false>(across.taps, down.taps, samples));
  if (!is_double && down_first)
    return RowCombinerPtr(new WideBilinear<float, false, true>(across.taps, down.taps, samples));
  return nullptr;
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
RowCombinerPtr make_wide_bilinear(const Filter& across, const Filter& down, const Rows& rows,
                                  bool down_first) {
  return HALFPIXEL_DISPATCH(make_wide_bilinear, across, down, rows, down_first);
}
}  // namespace halfpixel
#endif
