// Missing samples.
#include <cmath>

#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/validity.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/float_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

template <class Real>
constexpr std::int64_t real_lanes = lanes / parts<Real>;

template <class Element, class Real>
class Weigher final : public LineKernel {
 public:
  Weigher(const WeighValid& step, const Rows& rows)
      : missing_(static_cast<Real>(step.missing)), samples_(rows.samples()) {
    traits_ = {"weigh_valid", samples_ * std::int64_t{sizeof(Element)}, samples_ * pair_bytes};
  }

  void run(const Batch& batch) const noexcept override {
    const hn::ScalableTag<Real> d;
    const auto* const input = reinterpret_cast<const Element*>(batch.lines[0].input);
    const auto missing = hn::Set(d, missing_);
    const bool is_nan = std::isnan(missing_);
    // Counting bytes keeps a run of pairs within the buffer for short rows.
    for_each_run<2 * vector_bytes>(
        {0, samples_ * pair_bytes}, 1, batch.lines[0].output, batch.upcoming,
        [&](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
          const auto values = load_reals<Real>(input + (first / pair_bytes));
          const auto is_missing = is_nan ? hn::IsNaN(values) : hn::Eq(values, missing);
          hn::StoreInterleaved2(hn::IfThenZeroElse(is_missing, values),
                                hn::IfThenZeroElse(is_missing, hn::Set(d, Real{1})), d,
                                reinterpret_cast<Real*>(to));
        });
  }

 private:
  static constexpr std::int64_t pair_bytes = 2 * sizeof(Real);

  Real missing_;
  std::int64_t samples_;
};

template <class Real>
class Divider final : public LineKernel {
 public:
  Divider(const DivideValid& step, const Rows& rows) : step_(step), samples_(rows.samples() / 2) {
    const std::int64_t bytes = samples_ * std::int64_t{sizeof(Real)};
    traits_ = {"divide_valid", 2 * bytes, bytes};
  }

  void run(const Batch& batch) const noexcept override {
    const hn::ScalableTag<Real> d;
    const auto* const input = reinterpret_cast<const Real*>(batch.lines[0].input);
    const auto all = [&](double value)
                         HALFPIXEL_LAMBDA { return hn::Set(d, static_cast<Real>(value)); };
    const DivideValid step = step_;
    const ValueRange range = step.whole.value_or(ValueRange{});
    for_each_run<real_lanes<Real>>(
        {0, samples_}, sizeof(Real), batch.lines[0].output, batch.upcoming,
        [&](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
          Reals<Real> sums;
          Reals<Real> weights;
          hn::LoadInterleaved2(d, input + (2 * first), sums, weights);
          auto values = hn::Div(sums, weights);
          if (step.whole) {
            values = hn::Round(values);
            values = hn::IfThenElse(hn::Lt(values, all(range.lowest)), all(range.lowest), values);
            values = hn::IfThenElse(hn::Gt(values, all(range.highest)), all(range.highest), values);
          }
          values = hn::IfThenElse(hn::Eq(values, all(step.missing)), all(step.neighbour), values);
          const auto is_missing = hn::Lt(weights, all(DivideValid::least_weight));
          store_words(as_words(hn::IfThenElse(is_missing, all(step.missing), values)), to);
        });
  }

 private:
  DivideValid step_;
  std::int64_t samples_;
};

}  // namespace

LineKernelPtr make_weigh_valid(const WeighValid& step, const Rows& rows) {
  if (rows.type.dtype == DType::float64) {
    if (step.dtype != DType::float64) return nullptr;
    return LineKernelPtr(new Weigher<double, double>(step, rows));
  }
  return with_float32_source(rows.type.dtype, [&]<class Element>(Element) HWY_ATTR {
    if (step.dtype == DType::float64)
      return LineKernelPtr(new Weigher<Element, double>(step, rows));
    return LineKernelPtr(new Weigher<Element, float>(step, rows));
  });
}

LineKernelPtr make_divide_valid(const DivideValid& step, const Rows& rows) {
  if (rows.first_axis + 1 >= std::ssize(rows.type.shape)) return nullptr;
  if (rows.type.dtype == DType::float64) return LineKernelPtr(new Divider<double>(step, rows));
  return LineKernelPtr(new Divider<float>(step, rows));
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_weigh_valid(const WeighValid& step, const Rows& rows) {
  return HALFPIXEL_DISPATCH(make_weigh_valid, step, rows);
}
LineKernelPtr make_divide_valid(const DivideValid& step, const Rows& rows) {
  return HALFPIXEL_DISPATCH(make_divide_valid, step, rows);
}
}  // namespace halfpixel
#endif
