// Picks the kernel for a step. Each factory declines what it cannot do exactly.
#include <algorithm>
#include <limits>

#include "core/overloaded.hpp"
#include "core/strided.hpp"
#include "kernels/factories.hpp"
#include "kernels/tables.hpp"

namespace halfpixel {
namespace {

/// Runs a vertical kernel on the pixels of a line, as though each were a row.
class WidePixels final : public LineKernel {
 public:
  WidePixels(RowCombinerPtr combiner, const Filter& filter, const AxisSplit& split, DType input)
      : combiner_(std::move(combiner)), split_(split), outputs_(filter.taps.outputs()) {
    traits_ = {combiner_->name(), split.length * split.inner * size_of(input),
               outputs_ * split.inner * size_of(filter.arithmetic.store.dtype), 1,
               split.length * std::int64_t{sizeof(std::byte*)}};
  }

  void run(const Batch& batch) const noexcept override {
    auto* const pixels = reinterpret_cast<const std::byte**>(batch.scratch);
    const std::int64_t pixel_bytes = traits_.input_bytes / split_.length;
    for (std::int64_t x = 0; x < split_.length; ++x)
      pixels[x] = batch.lines[0].input + (x * pixel_bytes);
    combiner_->run({pixels,
                    {0, outputs_},
                    {0, split_.inner},
                    batch.lines[0].output,
                    traits_.output_bytes / outputs_,
                    batch.upcoming});
  }

 private:
  RowCombinerPtr combiner_;
  AxisSplit split_;
  std::int64_t outputs_;
};

/// Leaves to the reference a row with a value that it may have to refuse.
class ConvertedRows final : public LineKernel {
 public:
  ConvertedRows(ConverterPtr converter, const Convert& step, const Rows& rows)
      : converter_(std::move(converter)), step_(step), row_{rows.type.dtype, {rows.samples()}} {
    traits_ = {"convert", rows.samples() * size_of(row_.dtype),
               rows.samples() * size_of(step.store.dtype)};
  }

  void run(const Batch& batch) const override {
    const Line& line = batch.lines[0];
    if (converter_->run(line.input, line.output, row_.shape[0], batch.upcoming)) return;
    run_reference(step_, {{line.input, row_.dtype, row_.shape},
                          {line.output, step_.store.dtype, row_.shape}});
  }

 private:
  ConverterPtr converter_;
  Convert step_;
  TensorType row_;
};

bool is_summable(const Taps& taps, const Arithmetic& arithmetic) {
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    if (taps[output].empty()) return false;
  }
  return arithmetic.store.overflow == Overflow::saturate;
}

LineKernelPtr horizontal_kernel(const Filter& filter, const AxisSplit& split, DType input) {
  for (const auto make : {make_shuffled_fixed, make_shuffled_float, make_loaded_float,
                          make_transposed_fixed, make_transposed_float}) {
    if (auto kernel = make(filter, split, input)) return kernel;
  }
  return nullptr;
}

/// Short lines, as of tiny planes, are joined into one that fills a few vectors.
LineKernelPtr joined_lines_kernel(const Filter& filter, const Rows& rows, AxisSplit split) {
  constexpr std::int64_t short_line = 32;
  constexpr std::int64_t most_joined = 1024;
  const std::int64_t samples = filter.taps.outputs() * split.inner;
  if (samples >= short_line) return nullptr;
  const std::int64_t lines = rows.samples() / (split.length * split.inner);
  std::int64_t count = std::min(lines, most_joined / samples);
  while (lines % count != 0) --count;
  if (count == 1) return nullptr;
  Filter joined{filter.axis, {}, filter.arithmetic};
  for (std::int64_t line = 0; line < count; ++line) {
    for (std::int64_t x = 0; x < filter.taps.outputs(); ++x) {
      for (const Tap& tap : filter.taps[x])
        joined.taps.add((line * split.length) + tap.index, tap.weight);
      joined.taps.close_output();
    }
  }
  split.length *= count;
  return horizontal_kernel(joined, split, rows.type.dtype);
}

LineKernelPtr filter_kernel(const Filter& filter, const Rows& rows) {
  if (filter.tail || !is_summable(filter.taps, filter.arithmetic)) return nullptr;
  const AxisSplit split = split_at(rows.type.shape, filter.axis);
  const DType dtype = rows.type.dtype;
  if (split.inner < least_vertical_samples) {
    if (auto kernel = joined_lines_kernel(filter, rows, split)) return kernel;
    if (auto kernel = horizontal_kernel(filter, split, dtype)) return kernel;
  }
  auto combiner = make_row_combiner(filter.taps, filter.arithmetic, dtype);
  if (!combiner) return nullptr;
  return std::make_unique<WidePixels>(std::move(combiner), filter, split, dtype);
}

LineKernelPtr convert_kernel(const Convert& convert, const Rows& rows) {
  ConverterPtr converter = make_converter(convert, rows.type.dtype);
  return converter ? std::make_unique<ConvertedRows>(std::move(converter), convert, rows) : nullptr;
}

}  // namespace

bool loads_taps(const Filter& filter, const AxisSplit& split, DType input) {
  const Arithmetic& arithmetic = filter.arithmetic;
  const DType real = arithmetic.precision == Precision::float32 ? DType::float32 : DType::float64;
  if (!has_float_kernel(arithmetic) || arithmetic.store.dtype != real || arithmetic.factor != 1 ||
      arithmetic.bias != 0 || split.inner >= least_vertical_samples ||
      split.length * split.inner > std::numeric_limits<std::int32_t>::max()) {
    return false;
  }
  if (real == DType::float64) return input == real;
  if (size_of(input) < 4) return false;
  // Where each sample is read many times, transposing it once pays.
  return split.outer <= few_lines ||
         (split.inner > 2 &&
          std::ssize(filter.taps.all()) <= 2 * (split.length + filter.taps.outputs()));
}

LineKernelPtr make_line_kernel(const Step& step, const Rows& rows) {
  return std::visit(Overloaded{
                        [&](const Gather& gather) { return make_gather(gather, rows); },
                        [&](const Filter& filter) { return filter_kernel(filter, rows); },
                        [&](const Convert& convert) { return convert_kernel(convert, rows); },
                        [&](const Alpha& alpha) { return make_alpha(alpha, rows); },
                        [&](const Blend& blend) { return make_blend(blend, rows); },
                        [&](const Normalize& normalize) { return make_normalize(normalize, rows); },
                        [&](const WeighValid& weigh) { return make_weigh_valid(weigh, rows); },
                        [&](const DivideValid& divide) { return make_divide_valid(divide, rows); },
                        [](const auto&) { return LineKernelPtr(); },
                    },
                    step);
}

RowCombinerPtr make_bilinear(const Filter& first, const Filter& second, const Rows& rows) {
  const bool down_first = first.axis < second.axis;
  const Filter& across = down_first ? second : first;
  const Filter& down = down_first ? first : second;
  const auto has_pairs = [](const Filter& filter) {
    return !filter.tail && filter.taps.most_taps() <= 2 &&
           is_summable(filter.taps, filter.arithmetic);
  };
  if (down.arithmetic.store.dtype != rows.type.dtype || across.axis != rows.first_axis ||
      !has_pairs(across) || !has_pairs(down)) {
    return nullptr;
  }
  if (split_at(rows.type.shape, across.axis).inner < least_vertical_samples) {
    if (auto kernel = make_shuffled_bilinear(across, down, rows, down_first)) return kernel;
    // Narrow pixels are loaded one by one only where few rows serve twice.
    if (3 * down.taps.outputs() > 2 * rows.type.shape[down.axis]) return nullptr;
  }
  return make_wide_bilinear(across, down, rows, down_first);
}

RowCombinerPtr make_row_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input) {
  if (!is_summable(taps, arithmetic)) return nullptr;
  return is_float(arithmetic.precision) ? make_float_combiner(taps, arithmetic, input)
                                        : make_fixed_combiner(taps, arithmetic, input);
}

}  // namespace halfpixel
