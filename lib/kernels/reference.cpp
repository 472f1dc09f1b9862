#include "kernels/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/strided.hpp"
#include "core/text.hpp"
#include "recipe/stack.hpp"

namespace halfpixel {
namespace {

[[noreturn]] void refuse_level(double value) {
  if (std::isnan(value)) fail("--depth has no level for NaN; TIFF and .npy keep it");
  fail("--depth takes floats from 0 to 1, and here is ", std::rint(value * 100) / 100,
       "; --divide states the white level, as in --divide 255, and what lies beyond is clipped");
}

}  // namespace

void run_reference(const Gather& step, const StepData& data) {
  const auto [outer, length, inner] = split_at(data.input.shape, step.axis);
  const std::int64_t outputs = std::ssize(step.indices);
  const std::int64_t slice_bytes = inner * size_of(data.input.dtype);
  const std::int64_t channel_stride =
      step.fill.size() == 1 ? 1 : split_at(data.output.shape, step.channel_axis).inner;
  const auto [begin, end] = data.share.of(outer * outputs);
  for (std::int64_t slice = begin; slice < end; ++slice) {
    const std::int64_t index = step.indices[slice % outputs];
    if (index != Gather::outside) {
      const std::int64_t source = (slice / outputs * length) + index;
      std::memcpy(static_cast<std::byte*>(data.output.data) + (slice * slice_bytes),
                  static_cast<const std::byte*>(data.input.data) + (source * slice_bytes),
                  slice_bytes);
      continue;
    }
    for (std::int64_t at = slice * inner; at < (slice + 1) * inner; ++at) {
      const double fill = step.fill[at / channel_stride % std::ssize(step.fill)];
      store_element(data.output.data, {data.output.dtype}, at, fill);
    }
  }
}

void run_reference(const Convert& step, const StepData& data) {
  const auto [begin, end] = data.share.of(element_count(data.input.shape));
  for (std::int64_t at = begin; at < end; ++at) {
    double value = load_element(data.input.data, data.input.dtype, at);
    if (step.plausible &&
        (std::isnan(value) || value < step.plausible->lowest || value > step.plausible->highest))
      refuse_level(value);
    value *= step.factor;
    if (step.clamp) value = std::clamp(value, step.clamp->lowest, step.clamp->highest);
    store_element(data.output.data, step.store, at, value);
  }
}

void run_reference(const Alpha& step, const StepData& data) {
  const auto [outer, channels, inner] = split_at(data.input.shape, step.channel_axis);
  const auto apply = [&](double value, double alpha) -> double {
    switch (step.action) {
      case Alpha::Action::multiply_bytes: {
        const int product = static_cast<int>(value * alpha) + 128;
        return (product + (product >> 8)) >> 8;
      }
      case Alpha::Action::divide_bytes:
        return alpha == 0 ? value : round_to_integer(255 * value / alpha, Rounding::floor);
      case Alpha::Action::multiply: return value * alpha;
      default: return alpha <= step.transparent ? 0 : value / alpha;
    }
  };
  const auto [begin, end] = data.share.of(outer * inner);
  for (std::int64_t pixel = begin; pixel < end; ++pixel) {
    const std::int64_t first = (pixel / inner * channels * inner) + (pixel % inner);
    const std::int64_t last = first + ((channels - 1) * inner);
    const double alpha = load_element(data.input.data, data.input.dtype, last);
    for (std::int64_t at = first; at <= last; at += inner) {
      const double value = load_element(data.input.data, data.input.dtype, at);
      store_element(data.output.data, {data.output.dtype}, at,
                    at == last ? alpha : apply(value, alpha));
    }
  }
}

void run_reference(const Rearrange& step, const StepData& data) {
  if (data.share.part == 0) copy(rearranged(data.input, step), data.output);
}

void run_reference(const Reshape& step, const StepData& data) {
  if (data.share.part == 0) copy({data.input.data, data.input.dtype, step.shape}, data.output);
}

void run_reference(const Stack& step, const StepData& data) {
  if (data.share.part != 0) return;
  const Tensor canvas = run_reference(*step.canvas, data.input);
  for (std::int64_t k = 0; k < std::ssize(step.pieces); ++k) {
    const Stack::Piece& piece = step.pieces[k];
    const Tensor result = run_reference(*piece.recipe, source_of(piece, data.input, canvas.view()));
    copy(result.view(), prepare_place(step, k, data.output));
  }
  clear_unused(step, data.output);
}

void run_reference_step(const Step& step, const StepData& data) {
  std::visit([&](const auto& kind) { run_reference(kind, data); }, step);
}

Tensor run_reference(const Recipe& recipe, const View& input) {
  Tensor current(input);
  Tensor kept;
  for (const Step& step : recipe.steps) {
    const TensorType type = type_after(step, {current.dtype(), current.shape()});
    Tensor next(type.dtype, type.shape);
    run_reference_step(step, {current.view(), next.mutable_view(), kept.view()});
    if (std::holds_alternative<Keep>(step)) kept = std::move(current);
    current = std::move(next);
  }
  return current;
}

}  // namespace halfpixel
