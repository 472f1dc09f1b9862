#include "engine/sparse_columns.hpp"

#include <algorithm>

#include "core/strided.hpp"
#include "engine/reorder.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {
namespace {

bool is_sparse(const Filter& filter, const TensorType& input) {
  // Up to here a shuffle reaches the taps where they lie.
  constexpr std::int64_t most_bytes_per_output = 7;
  const auto [outer, length, inner] = split_at(input.shape, filter.axis);
  return !filter.tail && inner < least_vertical_samples && !filter.taps.all().empty() &&
         3 * std::ssize(filter.taps.all()) <= 2 * length &&
         length * size_of(input.dtype) > most_bytes_per_output * filter.taps.outputs();
}

/// The pixels that a filter reads. Its taps are renumbered to count among them.
Gather pick_sources(Filter& filter) {
  Gather gather{filter.axis};
  std::vector<std::int32_t>& read = gather.indices;
  for (const Tap& tap : filter.taps.all()) read.push_back(tap.index);
  if (!std::ranges::is_sorted(read)) std::ranges::sort(read);
  read.erase(std::unique(read.begin(), read.end()), read.end());
  auto found = read.begin();
  for (Tap& tap : filter.taps.all()) {
    const bool is_next = found + 1 != read.end() && found[1] == tap.index;
    found = is_next ? found + 1 : std::ranges::lower_bound(read, tap.index);
    tap.index = static_cast<std::int32_t>(found - read.begin());
  }
  return gather;
}

}  // namespace

std::vector<Step> with_columns_picked(std::span<const Step> steps, const TensorType& input) {
  for (std::size_t position = 0; position < steps.size(); ++position) {
    const auto* const filter = std::get_if<Filter>(&steps[position]);
    if (filter == nullptr || !is_sparse(*filter, type_after(steps.first(position), input)))
      continue;
    // Conversions, and passes on other axes, need only those columns too.
    std::size_t earliest = position;
    for (; earliest > 0; --earliest) {
      if (converts_any_value(steps[earliest - 1])) continue;
      const auto* const before = std::get_if<Filter>(&steps[earliest - 1]);
      if (before == nullptr || before->tail || before->axis == filter->axis) break;
    }
    if (position == 0 && loads_taps(*filter, split_at(input.shape, filter->axis), input.dtype))
      continue;
    std::vector<Step> result(steps.begin(), steps.end());
    Gather gather = pick_sources(std::get<Filter>(result[position]));
    result.emplace(result.begin() + static_cast<std::ptrdiff_t>(earliest), std::move(gather));
    return result;
  }
  return {};
}

}  // namespace halfpixel
