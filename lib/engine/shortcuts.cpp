#include "engine/shortcuts.hpp"

#include <algorithm>
#include <cmath>

#include "core/strided.hpp"
#include "engine/reorder.hpp"
#include "kernels/kernel.hpp"
#include "recipe/separable.hpp"

namespace halfpixel {
namespace {

bool runs_along_rows(const Filter& filter, const TensorType& input) {
  return filter.axis < std::ssize(input.shape) &&
         split_at(input.shape, filter.axis).inner < least_vertical_samples;
}

bool is_sparse(const Filter& filter, const TensorType& input) {
  // Up to here a shuffle reaches the taps where they lie.
  constexpr std::int64_t most_bytes_per_output = 8;
  const std::int64_t length = input.shape[filter.axis];
  return !filter.tail && !filter.taps.all().empty() &&
         3 * std::ssize(filter.taps.all()) <= 2 * length &&
         length * size_of(input.dtype) > most_bytes_per_output * filter.taps.outputs();
}

/// Whether one kernel does both passes, and reaches their taps where they lie.
bool loads_corners(const Step& first, const Filter& across, const TensorType& input) {
  const auto* const down = std::get_if<Filter>(&first);
  return down != nullptr && down->axis + 1 == across.axis &&
         make_bilinear(*down, across, {input, across.axis}) != nullptr;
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

/// Where a pass along rows skips most pixels, as when it shrinks much without antialiasing, a
/// Gather first packs the others side by side.
std::vector<Step> with_columns_picked(std::span<const Step> steps, const TensorType& input) {
  for (std::size_t position = 0; position < steps.size(); ++position) {
    const auto* const filter = std::get_if<Filter>(&steps[position]);
    if (filter == nullptr || !runs_along_rows(*filter, input) ||
        !is_sparse(*filter, type_after(steps.first(position), input))) {
      continue;
    }
    // Conversions, and passes on other axes, need only those columns too.
    std::size_t earliest = position;
    for (; earliest > 0; --earliest) {
      if (converts_any_value(steps[earliest - 1])) continue;
      const auto* const before = std::get_if<Filter>(&steps[earliest - 1]);
      if (before == nullptr || before->tail || before->axis == filter->axis) break;
    }
    if (position == 0 && loads_taps(*filter, split_at(input.shape, filter->axis), input.dtype))
      continue;
    if (position == 1 && earliest == 0 && loads_corners(steps[0], *filter, input)) continue;
    std::vector<Step> result(steps.begin(), steps.end());
    Gather gather = pick_sources(std::get<Filter>(result[position]));
    result.emplace(result.begin() + static_cast<std::ptrdiff_t>(earliest), std::move(gather));
    return result;
  }
  return {};
}

/// For a float sum whose weights are all short binary fractions: their bits after the point.
std::optional<int> fraction_bits(const Step& step) {
  constexpr int most_bits = 8;
  const auto* const filter = std::get_if<Filter>(&step);
  if (filter == nullptr || filter->tail) return std::nullopt;
  const Arithmetic& arithmetic = filter->arithmetic;
  if (!is_float(arithmetic.precision) || arithmetic.factor != 1 || arithmetic.bias != 0 ||
      !adds_products(arithmetic.sum)) {
    return std::nullopt;
  }
  int bits = 0;
  for (const Tap& tap : filter->taps.all()) {
    while (tap.weight * (1 << bits) != std::trunc(tap.weight * (1 << bits))) {
      if (++bits > most_bits) return std::nullopt;
    }
  }
  return bits;
}

/// At whole ratios, two float passes over integers are often exact. Integer sums then give the
/// same, and are cheaper for bytes, or where they make one pass.
std::vector<Step> with_whole_weights(std::span<const Step> steps, const TensorType& input) {
  const DType dtype = input.dtype;
  if (steps.size() < 2 ||
      (dtype != DType::uint8 && dtype != DType::uint16 && dtype != DType::int16))
    return {};
  const std::optional<int> across_bits = fraction_bits(steps[0]);
  const std::optional<int> down_bits = across_bits ? fraction_bits(steps[1]) : std::nullopt;
  if (!down_bits) return {};
  const auto& across = std::get<Filter>(steps[0]);
  const auto& down = std::get<Filter>(steps[1]);
  const Store store = down.arithmetic.store;
  const double largest =
      std::ldexp((range_of(dtype).highest + 1) * bounds_of(across.taps).gain, *across_bits);
  const bool fits_int16 = largest <= 0x1p15;
  const bool is_one_pass = across.taps.most_taps() <= 2 && down.taps.most_taps() <= 2 &&
                           2 * down.taps.outputs() <= input.shape[down.axis];
  if (!runs_along_rows(across, input) || down.axis >= across.axis ||
      (!fits_int16 && !is_one_pass) || across.arithmetic.store.dtype < DType::float32 ||
      store != Store{dtype, store.rounding} ||
      std::ldexp(largest * bounds_of(down.taps).gain, *down_bits) > 0x1p24) {
    return {};
  }
  std::vector<Step> result;
  result.emplace_back(
      Filter{across.axis, quantized(across.taps, *across_bits, Rounding::floor),
             fixed_point(0, fits_int16 && !is_one_pass ? DType::int16 : DType::int32)});
  result.emplace_back(Filter{down.axis, quantized(down.taps, *down_bits, Rounding::floor),
                             fixed_point(*across_bits + *down_bits, dtype, store.rounding)});
  result.insert(result.end(), steps.begin() + 2, steps.end());
  return result;
}

}  // namespace

std::vector<Step> with_shortcut(std::span<const Step> steps, const TensorType& input) {
  std::vector<Step> result = with_whole_weights(steps, input);
  return result.empty() ? with_columns_picked(steps, input) : std::move(result);
}

}  // namespace halfpixel
