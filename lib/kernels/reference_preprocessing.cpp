#include <algorithm>
#include <cmath>

#include "core/strided.hpp"
#include "kernels/reference.hpp"

namespace halfpixel {

void run_reference(const Blend& step, const StepData& data) {
  const auto [outer, colors, inner] = split_at(data.output.shape, step.channel_axis);
  const auto [begin, end] = data.share.of(outer * inner);
  for (std::int64_t pixel = begin; pixel < end; ++pixel) {
    const std::int64_t from = (pixel / inner * (colors + 1) * inner) + (pixel % inner);
    const std::int64_t to = (pixel / inner * colors * inner) + (pixel % inner);
    const auto channel = [&](std::int64_t k) {
      return load_element(data.input.data, data.input.dtype, from + (k * inner));
    };
    const double cover = channel(colors) / step.opaque;
    for (std::int64_t k = 0; k < colors; ++k) {
      const double behind = step.background[step.background.size() == 1 ? 0 : k];
      store_element(data.output.data, {data.output.dtype}, to + (k * inner),
                    (channel(k) * cover) + (behind * (1 - cover)));
    }
  }
}

void run_reference(const Normalize& step, const StepData& data) {
  const std::int64_t channels = std::ssize(step.mean);
  const std::int64_t stride =
      channels == 1 ? 1 : split_at(data.input.shape, step.channel_axis).inner;
  const auto [begin, end] = data.share.of(element_count(data.input.shape));
  for (std::int64_t at = begin; at < end; ++at) {
    const std::int64_t channel = at / stride % channels;
    const auto value = static_cast<float>(load_element(data.input.data, data.input.dtype, at));
    float result = ((value / step.divisor) - step.mean[channel]) / step.deviation[channel];
    if (step.missing && value == *step.missing) {
      result = value;
    } else if (result == step.missing) {
      result = std::nextafter(result, HUGE_VALF);
    }
    store_element(data.output.data, {DType::float32}, at, result);
  }
}

void run_reference(const WeighValid& step, const StepData& data) {
  const auto [begin, end] = data.share.of(element_count(data.input.shape));
  for (std::int64_t at = begin; at < end; ++at) {
    const double value = load_element(data.input.data, data.input.dtype, at);
    const bool is_missing = std::isnan(step.missing) ? std::isnan(value) : value == step.missing;
    store_element(data.output.data, {step.dtype}, 2 * at, is_missing ? 0 : value);
    store_element(data.output.data, {step.dtype}, (2 * at) + 1, is_missing ? 0 : 1);
  }
}

void run_reference(const DivideValid& step, const StepData& data) {
  const DType dtype = data.input.dtype;
  const auto [begin, end] = data.share.of(element_count(data.output.shape));
  for (std::int64_t at = begin; at < end; ++at) {
    const double weight = load_element(data.input.data, dtype, (2 * at) + 1);
    double value = load_element(data.input.data, dtype, 2 * at) / weight;
    if (dtype == DType::float32) value = static_cast<float>(value);
    if (step.whole) value = std::clamp(std::rint(value), step.whole->lowest, step.whole->highest);
    if (value == step.missing) value = step.neighbour;
    store_element(data.output.data, {dtype}, at,
                  weight < DivideValid::least_weight ? step.missing : value);
  }
}

}  // namespace halfpixel
