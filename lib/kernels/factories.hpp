// One factory for each file in vector/. Each builds its kernel for the chosen instruction set.
#pragma once

#include "core/strided.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {

/// So few lines, as of a signal, would leave most lanes of a transposing kernel empty.
inline constexpr std::int64_t few_lines = 4;

LineKernelPtr make_gather(const Gather& gather, const Rows& rows);
LineKernelPtr make_alpha(const Alpha& alpha, const Rows& rows);
LineKernelPtr make_blend(const Blend& blend, const Rows& rows);
LineKernelPtr make_normalize(const Normalize& step, const Rows& rows);
LineKernelPtr make_weigh_valid(const WeighValid& step, const Rows& rows);
LineKernelPtr make_divide_valid(const DivideValid& step, const Rows& rows);

class Converter {
 public:
  /// With fewer, it reads past the last.
  static constexpr std::int64_t fewest_samples = 64;

  virtual ~Converter() = default;
  /// False if the step may have to refuse one of the samples.
  virtual bool run(const std::byte* from, std::byte* to, std::int64_t count,
                   Upcoming upcoming) const noexcept = 0;
};

using ConverterPtr = std::unique_ptr<Converter>;
ConverterPtr make_converter(const Convert& step, DType input);
/// NaN is left out. Nothing for an array shorter than a few vectors.
std::optional<ValueRange> find_range(const View& dense);

LineKernelPtr make_shuffled_fixed(const Filter& filter, const AxisSplit& split, DType input);
LineKernelPtr make_shuffled_float(const Filter& filter, const AxisSplit& split, DType input);
LineKernelPtr make_loaded_float(const Filter& filter, const AxisSplit& split, DType input);
LineKernelPtr make_transposed_fixed(const Filter& filter, const AxisSplit& split, DType input);
LineKernelPtr make_transposed_float(const Filter& filter, const AxisSplit& split, DType input);

// For filters of one or two taps on the axis of the rows and the next.
RowCombinerPtr make_shuffled_bilinear(const Filter& across, const Filter& down, const Rows& rows,
                                      bool down_first);
RowCombinerPtr make_wide_bilinear(const Filter& across, const Filter& down, const Rows& rows,
                                  bool down_first);

RowCombinerPtr make_fixed_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input);
RowCombinerPtr make_float_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input);

}  // namespace halfpixel
