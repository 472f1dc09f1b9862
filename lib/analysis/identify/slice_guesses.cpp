#include "analysis/identify/slice_guesses.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/identify/size_guesses.hpp"
#include "core/text.hpp"
#include "pipeline/slices.hpp"

namespace halfpixel::diagnosis {
namespace {

/// Where one end of a window was measured in one input.
struct MeasuredEnd {
  double length = 0;
  double place = 0;
  double slack = 0;
};

struct WrittenEnd {
  /// Empty for the picture's own end.
  std::string text;
  double oddness = 0;
};

std::vector<std::pair<SliceEnd, double>> ends_near(const MeasuredEnd& measured) {
  const auto& [length, place, slack] = measured;
  std::vector<std::pair<SliceEnd, double>> ends;
  for (const int sign : {1, -1}) {
    for (const std::int64_t pixels : lengths_near(sign > 0 ? place : length - place, slack))
      ends.emplace_back(SliceEnd{static_cast<double>(sign * pixels)},
                        2 + (oddness_of_length(pixels) / 2));
  }
  for (const auto& [parts, oddness] :
       {std::pair(2.0, 1.5), {4, 2}, {10, 2}, {3, 2.5}, {8, 3}, {20, 3}, {6, 4}, {100, 4.5}}) {
    const double count = std::rint(parts * place / length);
    if (count < 1 || count >= parts) continue;
    const bool is_decimal = std::fmod(parts, 3) != 0;
    ends.emplace_back(is_decimal ? SliceEnd{count / parts, 1} : SliceEnd{count, parts}, oddness);
  }
  return ends;
}

/// The few that fit every input, the likeliest first. `own` is the picture's, as a share.
std::vector<WrittenEnd> written_ends(std::span<const MeasuredEnd> measured, double own) {
  const auto misfit_of = [&](const SliceEnd& end) {
    double worst = 0;
    for (const auto& [length, place, slack] : measured)
      worst = std::max(worst, std::abs(end.on(length) - place) / slack);
    return worst;
  };
  if (misfit_of({own, 1}) <= 1) return {{}};
  std::vector<std::pair<double, WrittenEnd>> fitting;
  // A short picture cuts a window off, so the longest tells its ends.
  for (const auto& [end, oddness] :
       ends_near(std::ranges::max(measured, {}, &MeasuredEnd::length))) {
    const double misfit = misfit_of(end);
    const auto is_same = [text = end.text()](const auto& other) {
      return other.second.text == text;
    };
    if (misfit <= 1 && std::ranges::none_of(fitting, is_same))
      fitting.push_back({oddness + (3 * misfit), {end.text(), oddness}});
  }
  std::ranges::stable_sort(fitting, {}, [](const auto& one) { return one.first; });
  std::vector<WrittenEnd> best;
  for (const auto& [cost, end] : std::span(fitting).first(std::min<std::size_t>(fitting.size(), 3)))
    best.push_back(end);
  return best;
}

std::vector<WrittenEnd> written_ranges(std::span<const Sighting> sightings, bool is_across) {
  std::vector<MeasuredEnd> starts;
  std::vector<MeasuredEnd> stops;
  for (const Sighting& sighting : sightings) {
    if (!sighting.location) continue;
    const AxisMap& map = is_across ? sighting.location->x : sighting.location->y;
    const double length = (is_across ? sighting.start.x : sighting.start.y).length;
    const auto [first, last] =
        source_span(map, is_across ? sighting.output.width : sighting.output.height);
    const double slack = 0.6 + (0.6 * std::max(map.step, 0.5));
    starts.push_back({length, first, slack});
    stops.push_back({length, last, slack});
  }
  std::vector<WrittenEnd> ranges;
  for (const WrittenEnd& start : written_ends(starts, 0)) {
    for (const WrittenEnd& stop : written_ends(stops, 1))
      ranges.push_back({concat(start.text, ":", stop.text), start.oddness + stop.oddness});
  }
  return ranges;
}

}  // namespace

std::vector<Framing> guess_slices(std::span<const Sighting> sightings) {
  std::vector<Framing> slices;
  if (std::ranges::none_of(sightings, [](const Sighting& one) { return one.location.has_value(); }))
    return slices;
  const std::vector<WrittenEnd> across = written_ranges(sightings, true);
  for (const WrittenEnd& rows : written_ranges(sightings, false)) {
    for (const WrittenEnd& columns : across) {
      if (rows.oddness + columns.oddness == 0) continue;
      const SizeRule rule(concat("slice,rows=", rows.text, ",columns=", columns.text));
      slices.push_back({{step::Crop{.rule = rule}}, 5 + rows.oddness + columns.oddness});
    }
  }
  return slices;
}

}  // namespace halfpixel::diagnosis
