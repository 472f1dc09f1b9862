// Kernels for the steps that need more of a tensor than a few rows.
#include <algorithm>
#include <array>
#include <cstring>

#include "core/strided.hpp"
#include "kernels/bundle.hpp"
#include "kernels/factories.hpp"
#include "kernels/in_place.hpp"
#include "kernels/pool_keys.hpp"
#include "kernels/spline.hpp"
#include "recipe/pairwise.hpp"

namespace halfpixel {
namespace {

/// Calls `work(samples)` with the lines along an axis, a bundle at a time. It returns the bundles
/// of the result. Input and output are float64.
template <class Work>
void for_each_bundle(int axis, const StepData& data, Work work) {
  const auto [outer, length, inner] = split_at(data.input.shape, axis);
  const std::int64_t outputs = data.output.shape[axis];
  const auto* const input = static_cast<const std::byte*>(data.input.data);
  auto* const output = static_cast<std::byte*>(data.output.data);
  std::vector<Bundle> samples(length);
  const auto [begin, end] = data.share.of(outer * inner);
  for (std::int64_t first = begin; first < end; first += Bundle::lines) {
    // In a short bundle, the last line takes the spare places.
    std::array<std::int64_t, Bundle::lines> sources;
    std::array<std::int64_t, Bundle::lines> targets;
    for (std::int64_t k = 0; k < Bundle::lines; ++k) {
      const std::int64_t line = std::min(first + k, end - 1);
      sources[k] = (line / inner * length * inner) + (line % inner);
      targets[k] = (line / inner * outputs * inner) + (line % inner);
    }
    const bool is_adjacent =
        first + Bundle::lines <= end && (first % inner) + Bundle::lines <= inner;
    for (std::int64_t x = 0; x < length && is_adjacent; ++x)
      samples[x] = load_as<Bundle>(input + ((sources[0] + (x * inner)) * 8), 0);
    for (std::int64_t x = 0; x < length && !is_adjacent; ++x) {
      const std::byte* const from = input + (x * inner * 8);
      samples[x] = Bundle::of([&](int k) {
        return Bundle::Pair{load_as<double>(from, sources[2 * k]),
                            load_as<double>(from, sources[(2 * k) + 1])};
      });
    }
    const std::span<const Bundle> results = work(std::span(samples));
    for (std::int64_t x = 0; x < outputs && is_adjacent; ++x)
      std::memcpy(output + ((targets[0] + (x * inner)) * 8), &results[x], sizeof(Bundle));
    for (std::int64_t x = 0; x < outputs && !is_adjacent; ++x) {
      const auto* const values = reinterpret_cast<const std::byte*>(&results[x]);
      for (std::int64_t k = 0; k < Bundle::lines; ++k)
        std::memcpy(output + ((targets[k] + (x * inner)) * 8), values + (k * 8), 8);
    }
  }
}

void prefilter_bundles(const Step& step, const StepData& data) {
  const auto& prefilter = std::get<SplinePrefilter>(step);
  // One line gains nothing from a bundle, which would take eight times its memory.
  if (data.input.shape[prefilter.axis] == element_count(data.input.shape))
    return run_reference(prefilter, data);
  const spline::Prefilter recursions(prefilter);
  for_each_bundle(prefilter.axis, data, [&](std::span<Bundle> line) {
    recursions.run(line);
    return line;
  });
}

void filter_bundles(const Step& step, const StepData& data) {
  const auto& filter = std::get<Filter>(step);
  std::vector<Bundle> sums(filter.taps.outputs());
  for_each_bundle(filter.axis, data, [&](std::span<const Bundle> line) {
    for (std::int64_t x = 0; x < std::ssize(sums); ++x) {
      const auto taps = filter.taps[x];
      const auto product = [&](std::size_t k) { return line[taps[k].index] * taps[k].weight; };
      sums[x] = pairwise_sum<Bundle>(taps.size(), product);
    }
    return std::span(sums);
  });
}

void clip_vectors(const Step& step, const StepData& data) {
  const Clip& clip = std::get<Clip>(step);
  const Span part = data.share.of(element_count(data.input.shape));
  const auto kept = find_range(data.kept);
  const auto clipped = clip.fill ? find_range(data.input) : ValueRange{};
  if (!kept || !clipped || kept->lowest > kept->highest || part.size() < Converter::fewest_samples)
    return run_reference(clip, data);
  const ValueRange bounds = clip_bounds(clip, *kept, *clipped);
  const DType dtype = data.input.dtype;
  const std::int64_t offset = part.begin * size_of(dtype);
  make_converter({.store = {dtype}, .clamp = bounds}, dtype)
      ->run(static_cast<const std::byte*>(data.input.data) + offset,
            static_cast<std::byte*>(data.output.data) + offset, part.size(), {});
}

/// Whether each output is its own sample or the one fill.
bool only_blanks(const Gather& gather, std::int64_t length) {
  for (std::int64_t k = 0; k < std::ssize(gather.indices); ++k) {
    if (gather.indices[k] != k && gather.indices[k] != Gather::outside) return false;
  }
  return std::ssize(gather.indices) == length && gather.fill.size() == 1;
}

void blank_in_place(const Step& step, const StepData& data) {
  const auto& gather = std::get<Gather>(step);
  const MutableView& output = data.output;
  const auto [outer, length, inner] = split_at(output.shape, gather.axis);
  const std::int64_t size = size_of(output.dtype);
  double fill = 0;
  store_element(&fill, {output.dtype}, 0, gather.fill[0]);
  const Span part = data.share.of(outer);
  for (std::int64_t k = 0; k < length && part.size() > 0; ++k) {
    if (gather.indices[k] != Gather::outside) continue;
    const Shape shape{part.size(), inner};
    std::byte* const first =
        static_cast<std::byte*>(output.data) + (((part.begin * length) + k) * inner * size);
    copy({&fill, output.dtype, shape, {0, 0}},
         {first, output.dtype, shape, {length * inner * size, size}});
  }
}

}  // namespace

std::optional<WholeKernel> in_place_kernel_for(const Step& step, const TensorType& input) {
  if (!has_vector_kernels()) return std::nullopt;
  if (const auto* gather = std::get_if<Gather>(&step);
      gather && only_blanks(*gather, input.shape[gather->axis]))
    return WholeKernel{"blank", blank_in_place};
  // With a fill, each thread would read the range of what the others are clipping.
  const auto* const clip = std::get_if<Clip>(&step);
  if ((clip != nullptr && !clip->fill) ||
      (std::holds_alternative<SplinePrefilter>(step) && input.dtype == DType::float64)) {
    return whole_kernel_for(step, input.dtype);
  }
  return std::nullopt;
}

bool sums_in_bundles(const Arithmetic& arithmetic) {
  return arithmetic.precision == Precision::float64 && arithmetic.sum == Sum::pairwise;
}

WholeKernel whole_kernel_for(const Step& step, DType input) {
  const auto* const filter = std::get_if<Filter>(&step);
  // The engine keeps the samples where they are.
  if (std::holds_alternative<Keep>(step)) return {"keep", nullptr};
  if (has_vector_kernels()) {
    if (const auto* clip = std::get_if<Clip>(&step); clip && clip->apart.empty())
      return {"clip", clip_vectors};
    if (std::holds_alternative<Pool>(step)) return {"pool", pool_by_keys};
    if (std::holds_alternative<SplinePrefilter>(step) && input == DType::float64)
      return {"bundled_prefilter", prefilter_bundles};
    if (filter != nullptr && !filter->tail && sums_in_bundles(filter->arithmetic) &&
        input == DType::float64 && filter->arithmetic.store == Store{DType::float64} &&
        filter->arithmetic.factor == 1 && filter->arithmetic.bias == 0) {
      return {"bundled_sums", filter_bundles};
    }
  }
  return {"reference", run_reference_step};
}

}  // namespace halfpixel
