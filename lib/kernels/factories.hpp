// One factory for each file in vector/. Each builds its kernel for the chosen instruction set.
#pragma once

#include "core/strided.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {

LineKernelPtr make_gather(const Gather& gather, const Rows& rows);
LineKernelPtr make_alpha(const Alpha& alpha, const Rows& rows);
LineKernelPtr make_normalize(const Normalize& step, const Rows& rows);
LineKernelPtr make_weigh_valid(const WeighValid& step, const Rows& rows);
LineKernelPtr make_divide_valid(const DivideValid& step, const Rows& rows);

/// Whether all of `count` samples lie within a range, which NaN does not.
using RangeTest = bool (*)(const std::byte* samples, std::int64_t count, ValueRange range);
RangeTest make_range_test(DType dtype);

LineKernelPtr make_shuffled_fixed(const Filter& filter, const AxisSplit& split, DType input);
LineKernelPtr make_shuffled_float(const Filter& filter, const AxisSplit& split, DType input);
LineKernelPtr make_transposed_fixed(const Filter& filter, const AxisSplit& split, DType input);
LineKernelPtr make_transposed_float(const Filter& filter, const AxisSplit& split, DType input);

RowCombinerPtr make_fixed_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input,
                                   std::int64_t row_samples);
RowCombinerPtr make_float_combiner(const Taps& taps, const Arithmetic& arithmetic,
                                   const std::optional<ValueRange>& clamp, DType input,
                                   std::int64_t row_samples);

}  // namespace halfpixel
