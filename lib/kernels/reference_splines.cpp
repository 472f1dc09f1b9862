// The reference for spline interpolation: its prefilter, and the clipping of its overshoot.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/strided.hpp"
#include "kernels/reference.hpp"

namespace halfpixel {
namespace {

using Boundary = SplinePrefilter::Boundary;

/// The square root of 3, less 2, correctly rounded. Working it out in double flips integer ties.
constexpr double pole = -0.26794919243112270647;

/// The first value of the forward recursion, from the samples that would come before it.
double forward_start(std::span<const double> line, Boundary boundary) {
  const std::size_t last = line.size() - 1;
  double first = line[0];
  double power = pole;
  if (boundary == Boundary::periodic) {
    for (std::size_t k = last; k > 0; --k, power *= pole) first += power * line[k];
    return first / (1 - power);
  }
  const std::size_t half_period = boundary == Boundary::mirror ? last : line.size();
  const double far = std::pow(pole, static_cast<double>(half_period));
  first += far * line[last];
  for (std::size_t k = 1; k < half_period; ++k, power *= pole) {
    // SciPy 1.17 sums in the first sample's place, which the last term then reads.
    const bool reads_sum = k == last && boundary == Boundary::reflect_in_place;
    first += power * (line[k] + (far * (reads_sum ? first : line[last - k])));
  }
  const double periods = 1 - (far * far);
  return boundary == Boundary::mirror ? first / periods : (first * (pole / periods)) + line[0];
}

void start_backward(std::span<double> line, Boundary boundary) {
  double& last = line.back();
  if (boundary == Boundary::mirror) {
    last = ((pole * line[line.size() - 2]) + last) * pole / ((pole * pole) - 1);
  } else if (boundary != Boundary::periodic) {
    last *= pole / (pole - 1);
  } else {
    double power = pole;
    for (std::size_t k = 0; k + 1 < line.size(); ++k, power *= pole) last += power * line[k];
    last *= pole / (power - 1);
  }
}

void prefilter(std::span<double> line, Boundary boundary) {
  for (double& value : line) value *= (1 - pole) * (1 - (1 / pole));
  line[0] = forward_start(line, boundary);
  for (std::size_t k = 1; k < line.size(); ++k) line[k] += pole * line[k - 1];
  start_backward(line, boundary);
  for (std::size_t k = line.size() - 1; k > 0; --k) line[k - 1] = pole * (line[k] - line[k - 1]);
}

/// NaN is left out.
ValueRange range_in(const View& dense) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  ValueRange range{infinity, -infinity};
  const std::int64_t count = element_count(dense.shape);
  for (std::int64_t at = 0; at < count; ++at) {
    const double value = load_element(dense.data, dense.dtype, at);
    range = {std::min(range.lowest, value), std::max(range.highest, value)};
  }
  return range;
}

}  // namespace

void run_reference(const SplinePrefilter& step, const StepData& data) {
  const auto [outer, length, inner] = split_at(data.input.shape, step.axis);
  std::vector<double> line(length);
  const auto [begin, end] = data.share.of(outer * inner);
  for (std::int64_t index = begin; index < end; ++index) {
    const std::int64_t first = (index / inner * length * inner) + (index % inner);
    for (std::int64_t k = 0; k < length; ++k) {
      line[k] = load_element(data.input.data, data.input.dtype, first + (k * inner));
    }
    if (length > 1) prefilter(line, step.boundary);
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

void run_reference(const Clip& step, const StepData& data) {
  ValueRange bounds = range_in(data.kept);
  if (step.fill) {
    const double fill = *step.fill;
    if (const auto [lowest, highest] = range_in(data.input); lowest <= fill && fill <= highest) {
      bounds = {std::min(bounds.lowest, fill), std::max(bounds.highest, fill)};
    }
  }
  const auto [begin, end] = data.share.of(element_count(data.input.shape));
  for (std::int64_t at = begin; at < end; ++at) {
    const double value = load_element(data.input.data, data.input.dtype, at);
    store_element(data.output.data, {data.output.dtype}, at,
                  std::min(std::max(value, bounds.lowest), bounds.highest));
  }
}

}  // namespace halfpixel
