// Vertical passes with floating-point sums.
#include "kernels/factories.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/vertical_float.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/float_sums.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// Four vectors at a time.
constexpr std::int64_t run_samples = 4 * lanes;

template <class Element, class Real>
class VerticalFloat final : public RowCombiner {
 public:
  VerticalFloat(const Taps& taps, const Arithmetic& arithmetic,
                const std::optional<ValueRange>& clamp, std::int64_t row_samples)
      : table_(taps, arithmetic.sum),
        finisher_(arithmetic, clamp),
        dtype_(arithmetic.store.dtype),
        row_bytes_(row_samples * size_of(dtype_)) {}

  [[nodiscard]] std::string_view name() const override { return "vertical_float"; }

  void run(const std::byte* const* rows, Span outputs, Span samples, std::byte* result,
           Upcoming upcoming) const noexcept override {
    for (std::int64_t y = outputs.begin; y < outputs.end; ++y, result += row_bytes_) {
      const std::int32_t first = table_.starts[y];
      const Sources sources{rows, &table_.indices[first], &table_.weights[first],
                            table_.starts[y + 1] - first};
      if constexpr (std::is_same_v<Element, float> && std::is_same_v<Real, float>) {
        if (table_.form == Sum::anchored && dtype_ == DType::float32 && !finisher_.has_work()) {
          run_common<std::int32_t, Sum::anchored>(sources, samples, result, upcoming);
          continue;
        }
        const bool fused = table_.form == Sum::fused;
        if ((fused || table_.form == Sum::plain) && !finisher_.has_work()) {
          if (dtype_ == DType::float32 && fused) {
            run_common<std::int32_t, Sum::fused>(sources, samples, result, upcoming);
            continue;
          }
          if (dtype_ == DType::uint8) {
            fused ? run_common<std::uint8_t, Sum::fused>(sources, samples, result, upcoming)
                  : run_common<std::uint8_t, Sum::plain>(sources, samples, result, upcoming);
            continue;
          }
        }
      }
      run_any(sources, samples, result, upcoming);
    }
  }

 private:
  struct Sources {
    const std::byte* const* rows;
    const std::int32_t* indices;
    const Real* weights;
    int taps;

    [[nodiscard]] const Element* row(int tap) const {
      return reinterpret_cast<const Element*>(rows[indices[tap]]);
    }
  };

  HWY_INLINE static auto sums_at(Sum form, const Sources& sources, std::int64_t first) {
    return sum_taps<4 * parts<Real>>(
        form, sources.taps,
        [&](int tap)
            HALFPIXEL_LAMBDA { return hn::Set(hn::ScalableTag<Real>(), sources.weights[tap]); },
        [&](int tap, int k) HALFPIXEL_LAMBDA {
          return load_reals<Real>(sources.row(tap) + first + (k * lanes / parts<Real>));
        });
  }

  HWY_NOINLINE void run_any(Sources sources, Span samples, std::byte* row,
                            Upcoming upcoming) const {
    const Sum form = table_.form;
    const DType dtype = dtype_;
    for_each_run<run_samples>(samples, size_of(dtype), row, upcoming,
                              [&](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
                                auto sums = finisher_.apply(sums_at(form, sources, first));
                                if (std::is_same_v<Real, float> || dtype != DType::float64)
                                  return store_floats(to_floats(sums), dtype, to);
                                for (std::size_t k = 0; k < sums.size(); ++k)
                                  store_words(as_words(sums[k]), to + (k * vector_bytes));
                              });
  }

  /// The commonest sums, with no decision left in the loop.
  template <class Result, Sum form>
  HWY_INLINE static void run_common(Sources sources, Span samples, std::byte* row,
                                    Upcoming upcoming) {
    if (sources.taps == 2)
      return run_in_registers<Result, form, 2>(sources, samples, row, upcoming);
    if (sources.taps == 3)
      return run_in_registers<Result, form, 3>(sources, samples, row, upcoming);
    if (sources.taps == 4)
      return run_in_registers<Result, form, 4>(sources, samples, row, upcoming);
    write_sums<Result>(sources, samples, row, upcoming, [&](std::int64_t first) HALFPIXEL_LAMBDA {
      return sums_at(form, sources, first);
    });
  }

  template <class Result, Sum form, int taps>
  HWY_INLINE static void run_in_registers(Sources sources, Span samples, std::byte* row,
                                          Upcoming upcoming) {
    std::array<const float*, taps> rows;
    std::array<Floats, taps> weights;
    for (int tap = 0; tap < taps; ++tap) {
      rows[tap] = sources.row(tap);
      weights[tap] = hn::Set(df32, sources.weights[tap]);
    }
    write_sums<Result>(sources, samples, row, upcoming, [&](std::int64_t first) HALFPIXEL_LAMBDA {
      return sum_taps<4>(
          form, taps, [&](int tap) HALFPIXEL_LAMBDA { return weights[tap]; },
          [&](int tap, int k)
              HALFPIXEL_LAMBDA { return hn::LoadU(df32, rows[tap] + first + (k * lanes)); });
    });
  }

  template <class Result, class Sums>
  HWY_INLINE static void write_sums(const Sources& sources, Span samples, std::byte* row,
                                    Upcoming upcoming, Sums sums) {
    const std::int64_t skew =
        samples.size() > 2 * run_samples ? bytes_into_line(sources.row(0) + samples.begin) / 4 : 0;
    for_each_run<run_samples>(
        samples, sizeof(Result), row, upcoming,
        [&](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
          store_floats(sums(first), sizeof(Result) == 1 ? DType::uint8 : DType::float32, to);
        },
        skew % lanes);
  }

  FloatTable<Real> table_;
  Finisher<Real> finisher_;
  DType dtype_;
  std::int64_t row_bytes_;
};

}  // namespace

RowCombinerPtr make_float_combiner(const Taps& taps, const Arithmetic& arithmetic,
                                   const std::optional<ValueRange>& clamp, DType input,
                                   std::int64_t row_samples) {
  if (!has_float_kernel(arithmetic)) return nullptr;
  if (input == DType::float64 && arithmetic.precision == Precision::float64) {
    return RowCombinerPtr(new VerticalFloat<double, double>(taps, arithmetic, clamp, row_samples));
  }
  return with_float32_source(input, [&]<class Element>(Element) HWY_ATTR -> RowCombinerPtr {
    if (arithmetic.precision == Precision::float32) {
      return RowCombinerPtr(
          new VerticalFloat<Element, float>(taps, arithmetic, clamp, row_samples));
    }
    return RowCombinerPtr(new VerticalFloat<Element, double>(taps, arithmetic, clamp, row_samples));
  });
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
RowCombinerPtr make_float_combiner(const Taps& taps, const Arithmetic& arithmetic,
                                   const std::optional<ValueRange>& clamp, DType input,
                                   std::int64_t row_samples) {
  return HALFPIXEL_DISPATCH(make_float_combiner, taps, arithmetic, clamp, input, row_samples);
}
}  // namespace halfpixel
#endif
