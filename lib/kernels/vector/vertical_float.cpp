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

/// The taps of one output.
template <class Element, class Real>
struct Sources {
  HWY_INLINE Sources(const FloatTable<Real>& table, const Tile& tile, std::int64_t y)
      : rows(tile.rows),
        indices(&table.indices[table.starts[y]]),
        weights(&table.weights[table.starts[y]]),
        taps(table.starts[y + 1] - table.starts[y]) {}

  [[nodiscard]] HWY_INLINE const Element* row(int tap) const {
    return reinterpret_cast<const Element*>(rows[indices[tap]]);
  }

  template <int vectors>
  [[nodiscard]] HWY_INLINE auto sums_at(Sum form, std::int64_t first) const {
    return sum_taps<vectors>(
        form, taps,
        [&](int tap) HALFPIXEL_LAMBDA { return hn::Set(hn::ScalableTag<Real>(), weights[tap]); },
        [&](int tap, int k) HALFPIXEL_LAMBDA {
          return load_reals<Real>(row(tap) + first + (k * lanes / parts<Real>));
        });
  }

  const std::byte* const* rows;
  const std::int32_t* indices;
  const Real* weights;
  int taps;
};

template <class Real>
using Summer = void (*)(const FloatTable<Real>&, const Tile&);

/// Stores the sums as they are.
template <class Element, class Real>
void sum_any(const FloatTable<Real>& table, const Tile& tile) {
  const Sum form = table.form;
  for_each_run<4 * lanes / parts<Real>>(tile, sizeof(Real), [&](std::int64_t y) HALFPIXEL_LAMBDA {
    return [form, sources = Sources<Element, Real>(table, tile, y)](
               std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
      auto sums = sources.template sums_at<4>(form, first);
      for (int k = 0; k < 4; ++k) store_words(as_words(sums[k]), to + (k * vector_bytes));
    };
  });
}

constexpr int any_count = 0;

/// The commonest sums of floats, with no decision left in the loop. A known count of taps is kept
/// in registers.
template <DType dtype, Sum form, int taps>
void sum_floats(const FloatTable<float>& table, const Tile& tile) {
  // Packing takes four. Long sums take more, to spread the cost of finding each row.
  constexpr int best =
      std::min<int>((taps == any_count ? 64 : 32) / lanes, form == Sum::fused ? 8 : 4);
  constexpr int vectors = dtype == DType::float32 ? best : 4;
  const auto store = [](std::array<Floats, vectors> sums, std::byte* to) HALFPIXEL_LAMBDA {
    if constexpr (dtype == DType::float32) {
      for (int k = 0; k < vectors; ++k) store_words(as_words(sums[k]), to + (k * vector_bytes));
    } else {
      store_floats(sums, dtype, to);
    }
  };
  const auto writer = [&](std::int64_t y) HALFPIXEL_LAMBDA {
    const Sources<float, float> sources(table, tile, y);
    if constexpr (taps == any_count) {
      return [=](std::int64_t first, std::byte* to)
                 HALFPIXEL_LAMBDA { store(sources.template sums_at<vectors>(form, first), to); };
    } else {
      std::array<const float*, taps> rows;
      std::array<float, taps> weights;
      for (int tap = 0; tap < taps; ++tap) {
        rows[tap] = sources.row(tap);
        weights[tap] = sources.weights[tap];
      }
      return [=](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
        store(sum_taps<vectors>(
                  form, taps, [&](int tap) HALFPIXEL_LAMBDA { return hn::Set(df32, weights[tap]); },
                  [&](int tap, int k) HALFPIXEL_LAMBDA {
                    return hn::LoadU(df32, rows[tap] + first + (k * lanes));
                  }),
              to);
      };
    }
  };
  const float* const first =
      Sources<float, float>(table, tile, tile.outputs.begin).row(0) + tile.samples.begin;
  const std::int64_t skew =
      tile.samples.size() > 8 * lanes ? bytes_into_line(first) / 4 % lanes : 0;
  for_each_run<vectors * lanes>(tile, size_of(dtype), writer, skew);
}

/// Each stretch of outputs with as many taps goes to the loop for that count.
template <DType dtype, Sum form>
void sum_floats_by_count(const FloatTable<float>& table, const Tile& tile) {
  const auto kind = [&](std::int64_t y) {
    const int taps = table.starts[y + 1] - table.starts[y];
    return taps == 2 || taps == 4 ? taps : any_count;
  };
  const auto [begin, end] = tile.outputs;
  const auto bytes_before = [&](std::int64_t y) {
    return tile.upcoming.size() * (y - begin) / (end - begin);
  };
  for (Tile part = tile; part.outputs.begin < end;) {
    Span& outputs = part.outputs;
    const int taps = kind(outputs.begin);
    for (outputs.end = outputs.begin + 1; outputs.end < end && kind(outputs.end) == taps;)
      ++outputs.end;
    if (!tile.upcoming.empty())
      part.upcoming =
          tile.upcoming.first(bytes_before(outputs.end)).subspan(bytes_before(outputs.begin));
    (taps == 2   ? sum_floats<dtype, form, 2>
     : taps == 4 ? sum_floats<dtype, form, 4>
                 : sum_floats<dtype, form, any_count>)(table, part);
    part.result += outputs.size() * tile.result_stride;
    outputs.begin = outputs.end;
  }
}

/// For sums of floats that need no finishing, or null.
Summer<float> common_summer(Sum form, DType dtype) {
  using enum DType;
  if (form == Sum::anchored && dtype == float32) return sum_floats_by_count<float32, Sum::anchored>;
  if (form == Sum::plain && dtype == uint8) return sum_floats_by_count<uint8, Sum::plain>;
  if (form == Sum::fused_lerp && dtype == uint8) return sum_floats<uint8, Sum::fused_lerp, 2>;
  if (form == Sum::fused_pairs && dtype == uint8)
    return sum_floats_by_count<uint8, Sum::fused_pairs>;
  if (form == Sum::fused_pairs && dtype == uint16)
    return sum_floats_by_count<uint16, Sum::fused_pairs>;
  if (form != Sum::fused) return nullptr;
  switch (dtype) {
    case float32: return sum_floats_by_count<float32, Sum::fused>;
    case uint8: return sum_floats_by_count<uint8, Sum::fused>;
    case uint16: return sum_floats_by_count<uint16, Sum::fused>;
    case int16: return sum_floats_by_count<int16, Sum::fused>;
    default: return nullptr;
  }
}

/// Sums that are not the result yet go through a buffer, so that the code for each source type and
/// that for each result type are compiled once, rather than for each pair of them.
template <class Real>
class VerticalFloat final : public RowCombiner {
 public:
  HWY_NOINLINE VerticalFloat(const Taps& taps, const Arithmetic& arithmetic, DType input,
                             Summer<Real> sum)
      : table_(taps, arithmetic.sum),
        finisher_(arithmetic, std::nullopt),
        dtype_(arithmetic.store.dtype),
        sum_(sum),
        sums_are_results_(!finisher_.has_work() && is_float(dtype_) &&
                          size_of(dtype_) == sizeof(Real)) {
    if constexpr (std::is_same_v<Real, float>) {
      const Summer<float> common = common_summer(table_.form, dtype_);
      if (common != nullptr && input == DType::float32 && !finisher_.has_work()) {
        sum_ = common;
        sums_are_results_ = true;
      }
    }
  }

  [[nodiscard]] std::string_view name() const override { return "vertical_float"; }

  void run(const Tile& tile) const noexcept override {
    if (sums_are_results_) return sum_(table_, tile);
    constexpr std::int64_t buffered = 8192 / sizeof(Real);
    // `finish` reads whole runs.
    alignas(64) std::array<Real, buffered + (4 * lanes)> sums;
    const std::int64_t columns = std::min(tile.samples.size(), buffered);
    const std::int64_t stride = (columns + lanes - 1) / lanes * lanes;
    const std::int64_t rows = buffered / stride;
    Upcoming upcoming = tile.upcoming;
    std::size_t pieces =
        (tile.samples.size() + columns - 1) / columns * ((tile.outputs.size() + rows - 1) / rows);
    for (std::int64_t y = tile.outputs.begin; y < tile.outputs.end; y += rows) {
      const Span outputs{y, std::min(y + rows, tile.outputs.end)};
      std::byte* const result = tile.result + ((y - tile.outputs.begin) * tile.result_stride);
      for (std::int64_t x = tile.samples.begin; x < tile.samples.end; x += columns) {
        const Span samples{x, std::min(x + columns, tile.samples.end)};
        sum_(table_, {tile.rows, outputs, samples, reinterpret_cast<std::byte*>(sums.data()),
                      stride * std::int64_t{sizeof(Real)}, take_part(upcoming, pieces--)});
        finish(sums.data(), stride,
               {nullptr,
                {0, outputs.size()},
                {0, samples.size()},
                result + ((x - tile.samples.begin) * size_of(dtype_)),
                tile.result_stride});
      }
    }
  }

 private:
  HWY_NOINLINE void finish(const Real* sums, std::int64_t stride, const Tile& tile) const {
    const DType dtype = dtype_;
    for_each_run<4 * lanes>(tile, size_of(dtype), [&](std::int64_t y) HALFPIXEL_LAMBDA {
      return [&, row = sums + (y * stride)](std::int64_t first, std::byte* to) HALFPIXEL_LAMBDA {
        std::array<Reals<Real>, 4 * parts<Real>> values;
        for (int k = 0; k < 4 * parts<Real>; ++k)
          values[k] = load_reals<Real>(row + first + (k * lanes / parts<Real>));
        values = finisher_.apply(values);
        if (std::is_same_v<Real, float> || dtype != DType::float64)
          return store_floats(to_floats(values), dtype, to);
        for (std::size_t k = 0; k < values.size(); ++k)
          store_words(as_words(values[k]), to + (k * vector_bytes));
      };
    });
  }

  FloatTable<Real> table_;
  Finisher<Real> finisher_;
  DType dtype_;
  Summer<Real> sum_;
  bool sums_are_results_;
};

}  // namespace

RowCombinerPtr make_float_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input) {
  if (!has_float_kernel(arithmetic)) return nullptr;
  const auto make = [&]<class Real>(Summer<Real> sum) HWY_ATTR {
    return RowCombinerPtr(new VerticalFloat<Real>(taps, arithmetic, input, sum));
  };
  const bool is_double = arithmetic.precision == Precision::float64;
  if (input == DType::float64 && is_double) return make(sum_any<double, double>);
  return with_float32_source(input, [&]<class Element>(Element) HWY_ATTR {
    return is_double ? make(sum_any<Element, double>) : make(sum_any<Element, float>);
  });
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
RowCombinerPtr make_float_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input) {
  return HALFPIXEL_DISPATCH(make_float_combiner, taps, arithmetic, input);
}
}  // namespace halfpixel
#endif
