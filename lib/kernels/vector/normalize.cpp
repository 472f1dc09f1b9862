// (v / divisor - mean) / deviation
#include <cmath>

#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/normalize.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/float_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

template <class Element>
class Normalizer final : public LineKernel {
 public:
  Normalizer(const Normalize& step, const Rows& rows)
      : divisor_(step.divisor), missing_(step.missing), samples_(rows.samples()) {
    traits_ = {"normalize", samples_ * std::int64_t{sizeof(Element)}, samples_ * 4};
    const std::int64_t channels = std::ssize(step.mean);
    const std::int64_t stride =
        channels == 1 ? samples_ : split_at(rows.type.shape, step.channel_axis).inner;
    // A line has one channel or all of them. The tables give a value for each of its samples.
    lines_per_channel_ = std::max<std::int64_t>(stride / samples_, 1);
    kinds_of_line_ = stride >= samples_ ? channels : 1;
    const std::int64_t run = stride >= samples_ ? samples_ + lanes : stride;
    means_.resize(kinds_of_line_ * (samples_ + lanes));
    deviations_.resize(means_.size());
    for (std::int64_t at = 0, channel = 0; at < std::ssize(means_); at += run) {
      for (std::int64_t k = at; k < std::min(at + run, std::ssize(means_)); ++k) {
        means_[k] = step.mean[channel];
        deviations_[k] = step.deviation[channel];
      }
      if (++channel == channels) channel = 0;
    }
  }

  void run(const Batch& batch) const noexcept override {
    const std::int64_t table =
        batch.lines[0].index / lines_per_channel_ % kinds_of_line_ * (samples_ + lanes);
    const float* const means = &means_[table];
    const float* const deviations = &deviations_[table];
    const auto* const input = reinterpret_cast<const Element*>(batch.lines[0].input);
    const Floats divisor = hn::Set(df32, divisor_);
    const bool has_missing = missing_.has_value();
    const Floats missing = hn::Set(df32, missing_.value_or(0));
    const Floats neighbour = hn::Set(df32, has_missing ? std::nextafter(*missing_, HUGE_VALF) : 0);
    for_each_run<lanes>({0, samples_}, 4, batch.lines[0].output, batch.upcoming,
                        [&](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
                          const Floats values = load_reals<float>(input + first);
                          const Floats centred =
                              hn::Sub(hn::Div(values, divisor), hn::LoadU(df32, means + first));
                          Floats result = hn::Div(centred, hn::LoadU(df32, deviations + first));
                          if (has_missing) {
                            result = hn::IfThenElse(hn::Eq(result, missing), neighbour, result);
                            result = hn::IfThenElse(hn::Eq(values, missing), values, result);
                          }
                          store_words(as_words(result), to);
                        });
  }

 private:
  float divisor_;
  std::optional<float> missing_;
  std::int64_t samples_;
  std::int64_t lines_per_channel_;
  std::int64_t kinds_of_line_;
  std::vector<float> means_;
  std::vector<float> deviations_;
};

}  // namespace

LineKernelPtr make_normalize(const Normalize& step, const Rows& rows) {
  if (rows.samples() * std::ssize(step.mean) > 1 << 22) return nullptr;
  return with_float32_source(rows.type.dtype, [&]<class Element>(Element) HWY_ATTR {
    return LineKernelPtr(new Normalizer<Element>(step, rows));
  });
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_normalize(const Normalize& step, const Rows& rows) {
  return HALFPIXEL_DISPATCH(make_normalize, step, rows);
}
}  // namespace halfpixel
#endif
