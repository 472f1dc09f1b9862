// The reference for spline interpolation: its prefilter, and the clipping of its overshoot.
#include <algorithm>
#include <cstring>
#include <limits>

#include "core/strided.hpp"
#include "kernels/reference.hpp"
#include "kernels/spline.hpp"

namespace halfpixel {
namespace {

/// Counts the positions along the axes that a clip keeps apart, for the element at a flat index.
std::int64_t group_of(const Clip& step, const Shape& shape, std::int64_t at) {
  std::int64_t group = 0;
  for (const int axis : step.apart)
    group = (group * shape[axis]) + (at / split_at(shape, axis).inner % shape[axis]);
  return group;
}

/// One for each such group. NaN is left out.
std::vector<ValueRange> ranges_in(const Clip& step, const View& dense) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::int64_t count = element_count(dense.shape);
  std::vector ranges(group_of(step, dense.shape, count - 1) + 1, ValueRange{infinity, -infinity});
  for (std::int64_t at = 0; at < count; ++at) {
    const double value = load_element(dense.data, dense.dtype, at);
    ValueRange& range = ranges[group_of(step, dense.shape, at)];
    range = {std::min(range.lowest, value), std::max(range.highest, value)};
  }
  return ranges;
}

}  // namespace

void run_reference(const SplinePrefilter& step, const StepData& data) {
  const auto [outer, length, inner] = split_at(data.input.shape, step.axis);
  const spline::Prefilter prefilter(step);
  std::vector<double> line(length);
  const auto [begin, end] = data.share.of(outer * inner);
  for (std::int64_t index = begin; index < end; ++index) {
    const std::int64_t first = (index / inner * length * inner) + (index % inner);
    for (std::int64_t k = 0; k < length; ++k) {
      line[k] = load_element(data.input.data, data.input.dtype, first + (k * inner));
    }
    prefilter.run(std::span(line));
    for (std::int64_t k = 0; k < length; ++k) {
      store_element(data.output.data, {DType::float64}, first + (k * inner), line[k]);
    }
  }
}

void run_reference(const Keep& /*step*/, const StepData& data) {
  const auto [begin, end] =
      data.share.of(element_count(data.input.shape) * size_of(data.input.dtype));
  std::memcpy(static_cast<std::byte*>(data.output.data) + begin,
              static_cast<const std::byte*>(data.input.data) + begin, end - begin);
}

ValueRange clip_bounds(const Clip& step, ValueRange kept, ValueRange clipped) {
  if (step.fill && clipped.lowest <= *step.fill && *step.fill <= clipped.highest)
    kept = {std::min(kept.lowest, *step.fill), std::max(kept.highest, *step.fill)};
  // Adding 0 makes -0 positive, so it does not matter which of the two a search met first.
  return {kept.lowest + 0.0, kept.highest + 0.0};
}

void run_reference(const Clip& step, const StepData& data) {
  const std::vector<ValueRange> kept = ranges_in(step, data.kept);
  const std::vector<ValueRange> clipped = step.fill ? ranges_in(step, data.input) : kept;
  const auto [begin, end] = data.share.of(element_count(data.input.shape));
  for (std::int64_t at = begin; at < end; ++at) {
    const std::int64_t group = group_of(step, data.input.shape, at);
    const ValueRange bounds = clip_bounds(step, kept[group], clipped[group]);
    const double value = load_element(data.input.data, data.input.dtype, at);
    store_element(data.output.data, {data.output.dtype}, at,
                  std::min(std::max(value, bounds.lowest), bounds.highest));
  }
}

}  // namespace halfpixel
