#include "profiles/native_pools.hpp"

#include <algorithm>
#include <cmath>

#include "halfpixel/options.hpp"
#include "recipe/filters.hpp"

namespace halfpixel {
namespace {

/// Each sample's share of the cell, in whole units, so that equal shares tie exactly.
Taps cell_taps(const CallAxis& axis, const Coordinates& coordinates) {
  const double width = std::max(coordinates.spacing, 0x1p-20);
  const auto length = static_cast<double>(axis.input);
  check_tap_count(std::min(width + 2, length) * static_cast<double>(axis.output));
  // With whole lengths, every border is a multiple of 1 / (2 run). Otherwise a sliver does not
  // count.
  const bool is_whole = coordinates.slack == 0 && coordinates.run > 1;
  const double units = is_whole ? 2 * coordinates.run : 5040 / std::min(width, 1.0);
  Taps taps;
  for (std::int64_t output = 0; output < axis.output; ++output, taps.close_output()) {
    const double middle = coordinates.at(output) + 0.5;
    const double first = std::clamp(middle - (width / 2), 0.0, length);
    const double last = std::clamp(middle + (width / 2), 0.0, length);
    for (auto index = static_cast<std::int64_t>(first); static_cast<double>(index) < last;
         ++index) {
      const auto start = static_cast<double>(index);
      const double share = std::rint((std::min(last, start + 1) - std::max(first, start)) * units);
      if (share > 0) taps.add(index, share);
    }
    if (taps.open_output().empty())
      taps.add(clamp_index(static_cast<std::int64_t>(first), axis.input), 1);
  }
  return taps;
}

}  // namespace

Pool native_pool(Mode mode, const Call& call, std::span<const CallAxis> moving,
                 std::span<const Coordinates> coordinates) {
  const step::Native& method = call.resize.native;
  if (method.edge.value_or(Edge::renormalize) != Edge::renormalize)
    fail("--edge cannot go with --mode ", name_of(mode), ", whose cells end with the input");
  Pool pool{.rule = Pool::Rule::commonest, .missing = call.missing};
  if (mode != Mode::majority)
    pool.rule = mode == Mode::max ? Pool::Rule::largest : Pool::Rule::smallest;
  const Nearest rule = method.nearest.value_or(Nearest::round_prefer_floor);
  for (const CallAxis& axis : moving) {
    const Coordinates& at = coordinates[axis.axis];
    pool.axes.push_back({axis.axis, cell_taps(axis, at)});
    auto& centres = pool.centres.emplace_back();
    for (std::int64_t output = 0; output < axis.output; ++output) {
      const std::int64_t index = clamp_index(nearest_index(at.at(output), rule), axis.input);
      centres.push_back(static_cast<std::int32_t>(index));
    }
  }
  return pool;
}

}  // namespace halfpixel
