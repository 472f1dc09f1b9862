// Multiplies or divides interleaved colours by their alpha, or lays them over a background.
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/alpha.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/lanes.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// `apply(colours, alpha)` sees a vector of samples, and beside each its pixel's alpha.
template <class Apply>
class AlphaKernel final : public LineKernel {
 public:
  AlphaKernel(const Rows& rows, Apply apply) : apply_(apply) {
    const std::int64_t element = size_of(rows.type.dtype);
    const std::int64_t pixel = rows.type.shape.back() * element;
    traits_ = {"alpha", rows.samples() * element, rows.samples() * element};
    // r g b a | r g b a  ->  a a a a | a a a a
    for (std::int64_t byte = 0; byte < 16; ++byte) {
      alphas_[byte] = (byte / pixel * pixel) + pixel - element + (byte % element);
      is_alpha_[byte] = alphas_[byte] == byte ? 0xff : 0;
    }
  }

  void run(const Batch& batch) const noexcept override {
    const Words alphas = every_block(alphas_);
    const Words is_alpha = every_block(is_alpha_);
    const std::byte* const input = batch.lines[0].input;
    const Apply apply = apply_;
    for_each_run<vector_bytes>(
        {0, traits_.output_bytes}, 1, batch.lines[0].output, batch.upcoming,
        [&](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
          const Words samples = load_words(input + first);
          const Words colours = apply(samples, shuffle_bytes(samples, alphas));
          store_words(hn::Or(hn::And(is_alpha, samples), hn::AndNot(is_alpha, colours)), to);
        });
  }

 private:
  Apply apply_;
  std::array<std::uint8_t, 16> alphas_{};
  std::array<std::uint8_t, 16> is_alpha_{};
};

struct MultiplyBytes {
  HWY_INLINE Words operator()(Words colours, Words alphas) const {
    const auto low_bytes = hn::Set(du16, 0xff);
    // Every byte of a 16-bit lane has the same alpha.
    const auto alpha = hn::And(hn::BitCast(du16, alphas), low_bytes);
    const auto scaled = [&](auto values) HALFPIXEL_LAMBDA {
      const auto product = hn::Add(hn::Mul(values, alpha), hn::Set(du16, 128));
      return hn::MulHigh(product, hn::Set(du16, 257));
    };
    const auto both = hn::BitCast(du16, colours);
    return as_words(hn::Or(scaled(hn::And(both, low_bytes)),
                           hn::ShiftLeft<8>(scaled(hn::ShiftRight<8>(both)))));
  }
};

struct DivideBytes {
  HWY_INLINE Words operator()(Words colours, Words alphas) const {
    const Floats full = hn::Set(df32, 255);
    Words result = hn::Zero(di32);
    for (int bits = 0; bits < 32; bits += 8) {
      const auto byte_of = [&](Words words) HALFPIXEL_LAMBDA {
        return hn::ConvertTo(df32, hn::And(hn::ShiftRightSame(words, bits), hn::Set(di32, 0xff)));
      };
      const Floats alpha = byte_of(alphas);
      const Floats divisor = hn::IfThenElse(hn::Eq(alpha, hn::Zero(df32)), full, alpha);
      const Floats quotient = hn::Min(hn::Div(hn::Mul(byte_of(colours), full), divisor), full);
      result = hn::Or(result, hn::ShiftLeftSame(nearest_words(hn::Floor(quotient)), bits));
    }
    return result;
  }
};

struct MultiplyFloats {
  HWY_INLINE Words operator()(Words colours, Words alphas) const {
    return as_words(hn::Mul(hn::BitCast(df32, colours), hn::BitCast(df32, alphas)));
  }
};

struct DivideFloats {
  float transparent;

  HWY_INLINE Words operator()(Words colours, Words alphas) const {
    const Floats alpha = hn::BitCast(df32, alphas);
    return as_words(hn::IfThenZeroElse(hn::Le(alpha, hn::Set(df32, transparent)),
                                       hn::Div(hn::BitCast(df32, colours), alpha)));
  }
};

using Doubles = hn::Vec<decltype(df64)>;

/// A pixel of doubles is wider than a shuffle reaches, so each channel gets a vector.
/// `mix(colour, alpha, channel)` gives a colour. Alpha follows the colours if `keeps_alpha`.
template <class Mix, bool keeps_alpha>
class WideAlpha final : public LineKernel {
 public:
  WideAlpha(const Rows& rows, Mix mix)
      : mix_(mix), channels_(rows.type.shape.back()), pixels_(rows.samples() / channels_) {
    traits_ = {keeps_alpha ? "alpha" : "blend", pixels_ * channels_ * 8,
               pixels_ * (keeps_alpha ? channels_ : channels_ - 1) * 8};
  }

  void run(const Batch& batch) const noexcept override {
    channels_ == 2 ? mix_line<2>(batch) : mix_line<4>(batch);
  }

 private:
  template <std::int64_t channels>
  void mix_line(const Batch& batch) const {
    constexpr std::int64_t kept = keeps_alpha ? channels : channels - 1;
    const auto* const input = reinterpret_cast<const double*>(batch.lines[0].input);
    const Mix mix = mix_;
    for_each_run<kept * lanes / 2>({0, pixels_ * kept}, 8, batch.lines[0].output, batch.upcoming,
                                   [&](std::int64_t first, std::byte* place) HALFPIXEL_LAMBDA {
                                     const double* const from = input + (first / kept * channels);
                                     auto* const to = reinterpret_cast<double*>(place);
                                     std::array<Doubles, channels> v;
                                     if constexpr (channels == 2)
                                       hn::LoadInterleaved2(df64, from, v[0], v[1]);
                                     if constexpr (channels == 4)
                                       hn::LoadInterleaved4(df64, from, v[0], v[1], v[2], v[3]);
                                     for (int k = 0; k + 1 < channels; ++k)
                                       v[k] = mix(v[k], v.back(), k);
                                     if constexpr (kept == 1) hn::StoreU(v[0], df64, to);
                                     if constexpr (kept == 2)
                                       hn::StoreInterleaved2(v[0], v[1], df64, to);
                                     if constexpr (kept == 3)
                                       hn::StoreInterleaved3(v[0], v[1], v[2], df64, to);
                                     if constexpr (kept == 4)
                                       hn::StoreInterleaved4(v[0], v[1], v[2], v[3], df64, to);
                                   });
  }

  Mix mix_;
  std::int64_t channels_;
  std::int64_t pixels_;
};

struct ScaleDoubles {
  bool divides;
  double transparent;

  HWY_INLINE Doubles operator()(Doubles colour, Doubles alpha, int /*channel*/) const {
    if (!divides) return hn::Mul(colour, alpha);
    return hn::IfThenZeroElse(hn::Le(alpha, hn::Set(df64, transparent)), hn::Div(colour, alpha));
  }
};

struct BlendDoubles {
  std::array<double, 3> background;
  double opaque;

  HWY_INLINE Doubles operator()(Doubles colour, Doubles alpha, int channel) const {
    const Doubles cover = hn::Div(alpha, hn::Set(df64, opaque));
    return hn::Add(hn::Mul(colour, cover),
                   hn::Mul(hn::Set(df64, background[channel]), hn::Sub(hn::Set(df64, 1), cover)));
  }
};

bool ends_in_alpha(int channel_axis, const Rows& rows) {
  const Shape& shape = rows.type.shape;
  return channel_axis + 1 == std::ssize(shape) && channel_axis >= rows.first_axis &&
         (shape.back() == 2 || shape.back() == 4);
}

}  // namespace

LineKernelPtr make_blend(const Blend& blend, const Rows& rows) {
  if (!ends_in_alpha(blend.channel_axis, rows) || rows.type.dtype != DType::float64) return nullptr;
  BlendDoubles mix{{}, blend.opaque};
  for (std::size_t k = 0; k < 3; ++k)
    mix.background[k] = blend.background[k % blend.background.size()];
  return LineKernelPtr(new WideAlpha<BlendDoubles, false>(rows, mix));
}

LineKernelPtr make_alpha(const Alpha& alpha, const Rows& rows) {
  if (!ends_in_alpha(alpha.channel_axis, rows)) return nullptr;
  const bool on_bytes =
      alpha.action == Alpha::Action::multiply_bytes || alpha.action == Alpha::Action::divide_bytes;
  if (rows.type.dtype == DType::float64 && !on_bytes) {
    const ScaleDoubles mix{alpha.action == Alpha::Action::divide, alpha.transparent};
    return LineKernelPtr(new WideAlpha<ScaleDoubles, true>(rows, mix));
  }
  const auto transparent = static_cast<float>(alpha.transparent);
  if (transparent != alpha.transparent ||
      rows.type.dtype != (on_bytes ? DType::uint8 : DType::float32)) {
    return nullptr;
  }
  switch (alpha.action) {
    case Alpha::Action::multiply_bytes:
      return LineKernelPtr(new AlphaKernel(rows, MultiplyBytes{}));
    case Alpha::Action::divide_bytes: return LineKernelPtr(new AlphaKernel(rows, DivideBytes{}));
    case Alpha::Action::multiply: return LineKernelPtr(new AlphaKernel(rows, MultiplyFloats{}));
    case Alpha::Action::divide:
      return LineKernelPtr(new AlphaKernel(rows, DivideFloats{transparent}));
    default: return nullptr;
  }
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_alpha(const Alpha& alpha, const Rows& rows) {
  return HALFPIXEL_DISPATCH(make_alpha, alpha, rows);
}
LineKernelPtr make_blend(const Blend& blend, const Rows& rows) {
  return HALFPIXEL_DISPATCH(make_blend, blend, rows);
}
}  // namespace halfpixel
#endif
