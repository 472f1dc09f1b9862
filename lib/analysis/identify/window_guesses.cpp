#include "analysis/identify/window_guesses.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/identify/size_guesses.hpp"
#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr auto off_centre = std::to_array<std::pair<Anchor, double>>({{Anchor::top_left, 0.3},
                                                                      {Anchor::top, 2},
                                                                      {Anchor::left, 2},
                                                                      {Anchor::bottom, 2.5},
                                                                      {Anchor::right, 2.5},
                                                                      {Anchor::bottom_right, 2},
                                                                      {Anchor::top_right, 3},
                                                                      {Anchor::bottom_left, 3}});

double oddness_of_offset(std::int64_t offset) {
  return offset == 0 ? 0.5 : 1 + (oddness_of_length(std::abs(offset)) / 4);
}

/// The whole numbers on either side of an estimate, and the next ones.
std::array<std::int64_t, 3> around(double estimate) {
  const std::int64_t nearest = std::llround(estimate);
  return {nearest, nearest - 1, nearest + 1};
}

class WindowList {
 public:
  void add(step::Any window, double oddness) { all.push_back({{std::move(window)}, oddness}); }

  /// In the centre with each rounding, and against each side.
  void add_crops(step::Crop crop, double oddness) {
    using enum CropRounding;
    for (const auto& [rounding, cost] :
         {std::pair(floor, 0.0), {half_even, 0.1}, {halves, 1}, {ceil, 2.4}, {toward_zero, 2.6}}) {
      crop.rounding = rounding;
      add(crop, oddness + cost);
    }
    crop.rounding.reset();
    for (const auto& [anchor, cost] : off_centre) {
      crop.anchor = anchor;
      add(crop, oddness + cost + (crop.rule ? 0 : 1.5));
    }
  }

  void add_pads(step::Pad pad, double oddness) {
    using enum CropRounding;
    add(pad, oddness);
    for (const auto& [rounding, cost] : {std::pair(half_even, 2.0), {ceil, 2.1}, {halves, 2.3}}) {
      pad.rounding = rounding;
      add(pad, oddness + cost);
    }
    pad.rounding.reset();
    for (const auto& [anchor, cost] : off_centre) {
      pad.anchor = anchor;
      add(pad, oddness + cost);
    }
  }

  void add_crops_to_multiple(std::int64_t multiple) {
    add_crops({.rule = SizeRule(concat("floor_multiple,multiple=", multiple))},
              oddness_of_multiple(multiple));
  }

  /// `first` is where the window starts in the picture.
  void add_at(Corner first, Size size, Size picture, double oddness) {
    if (size.width < 1 || size.height < 1 || (size == picture && first.x == 0 && first.y == 0))
      return;
    oddness += 2 + oddness_of_offset(first.x) + oddness_of_offset(first.y);
    const std::vector<std::int64_t> border{-first.x, -first.y, first.x + size.width - picture.width,
                                           first.y + size.height - picture.height};
    if (std::ranges::max(border) <= 0) add_trim(border);
    if (std::ranges::min(border) < 0) return add(step::Crop{Area(size, first)}, oddness);
    add(step::Pad{Area(size, Corner{-first.x, -first.y})}, oddness);
    const bool is_even = border[0] == border[2] && border[1] == border[3];
    const double of_border = 2.5 + oddness_of_offset(border[0]) + (border[0] == border[1] ? 0 : 2);
    add(step::Pad{.border = border}, is_even ? of_border : of_border + 4);
  }

  /// The windows that have the ratio of a size, within the picture and around it.
  void add_aspects(Size size) {
    const std::int64_t unit = std::gcd(size.width, size.height);
    const Size ratio{size.width / unit, size.height / unit};
    if (std::max(ratio.width, ratio.height) > 1 << 24) return;
    for (const bool even : {false, true}) {
      if (!even && size.width == size.height) continue;
      for (const auto& [round, cost] : {std::pair("floor", 0.0), {"half_even", 0.3}}) {
        const std::string keys = concat(",size=", ratio.width, "x", ratio.height, ",round=", round,
                                        ",even=", even ? "true" : "false");
        const double oddness = cost + (even ? 3 : 2);
        add_crops({.rule = SizeRule("aspect_crop" + keys)}, oddness);
        add_pads({.rule = SizeRule("aspect_pad" + keys)}, oddness);
      }
    }
  }

  std::vector<Framing> all;

 private:
  /// `border` is negative.
  void add_trim(const std::vector<std::int64_t>& border) {
    if (std::ranges::min(border) < -(1 << 24)) return;
    double oddness = 4;
    for (const std::int64_t side : std::set(border.begin(), border.end()))
      oddness += side == 0 ? 0 : 2 * oddness_of_offset(side);
    add(step::Crop{.rule = SizeRule(concat("trim,left=", -border[0], ",top=", -border[1],
                                           ",right=", -border[2], ",bottom=", -border[3]))},
        oddness);
  }
};

/// `source_span` in whole pixels, for each way to put the samples.
std::set<std::pair<std::int64_t, std::int64_t>> likely_spans(const AxisMap& map,
                                                             std::int64_t outputs) {
  std::set<std::pair<std::int64_t, std::int64_t>> spans;
  const auto [first, last] = source_span(map, outputs);
  for (const std::int64_t begin : around(first)) {
    for (const std::int64_t end : around(last)) spans.emplace(begin, end);
  }
  for (const double lag : {0.0, 0.5}) {
    spans.emplace(std::llround(map.start + lag), std::llround(map.start + lag + last - first));
  }
  spans.emplace(std::llround(map.start), std::llround(map.start + last - first - map.step + 1));
  return spans;
}

void add_shares(WindowList& list, const Sighting& lead, Extent seen) {
  const double share =
      ((seen.width / lead.start.x.length) + (seen.height / lead.start.y.length)) / 2;
  for (const double percent : std::set{std::rint(100 * share), std::rint(40 * share) * 2.5}) {
    if (percent < 1 || percent >= 100) continue;
    const double oddness = percent == 87.5 || std::fmod(percent, 5) == 0 ? 2.5 : 5;
    list.add_crops({.area = Area::percent(percent), .size_rounding = SizeRounding::floor}, oddness);
    list.add_crops({Area::percent(percent)}, oddness + 0.2);
    list.add(step::Crop{.rule = SizeRule(concat("tf_central,crop_pct=", percent / 100))},
             oddness + 0.4);
  }
  // A square of a share of the shorter side, as 224 is of 256.
  const double shorter = std::min(lead.start.x.length, lead.start.y.length);
  const std::int64_t side = lead.output.width;
  for (const std::int64_t whole :
       lengths_near(static_cast<double>(side) * shorter / seen.width, 1.5)) {
    if (whole <= side || whole > 4 * side || side != lead.output.height) continue;
    for (const auto& [round, cost] : {std::pair("floor", 1.5), {"half_even", 2.2}}) {
      const std::string keys = concat(",size=", side, ",of=", whole, ",round=", round);
      const double oddness = cost + oddness_of_length(whole);
      list.add_crops({.rule = SizeRule("perceiver" + keys)}, oddness);
      list.add(step::Crop{.rule = SizeRule("tf_efficientnet" + keys)}, oddness + 0.5);
    }
  }
}

/// Crops of only what is too long, and pads of only what is too short.
void add_limits(WindowList& list, std::span<const Sighting> sightings) {
  Size least = sightings.front().output;
  Size most = least;
  for (const Sighting& sighting : sightings) {
    const auto [width, height] = sighting.output;
    least = {std::min(least.width, width), std::min(least.height, height)};
    most = {std::max(most.width, width), std::max(most.height, height)};
  }
  // The other side is held at a length by the resize.
  if (least.width != most.width && least.height != most.height) return;
  if (std::max(most.width, most.height) > 1 << 24) return;
  const auto rule = [](std::string_view name, Size size) {
    return SizeRule(concat(name, ",size=", size.width, "x", size.height));
  };
  list.add_crops({.rule = rule("at_most", most)}, 2 + oddness_of_size(most));
  const double oddness = 2 + oddness_of_size(least);
  list.add_pads({.rule = rule("at_least", least)}, oddness);
  for (const std::int64_t multiple : usual_multiples) {
    if (least.width % multiple == 0 && least.height % multiple == 0)
      list.add_pads({.multiple = multiple, .rule = rule("at_least", least)},
                    oddness + oddness_of_multiple(multiple));
  }
}

}  // namespace

std::vector<Framing> guess_heads(std::span<const Sighting> sightings) {
  const auto located =
      std::ranges::find_if(sightings, [](const Sighting& one) { return one.location.has_value(); });
  if (located == sightings.end()) return {};
  WindowList list;
  list.add_crops({Area::square()}, 1);
  list.add_pads({Area::square()}, 1);
  for (const std::int64_t multiple : usual_multiples) {
    list.add_crops_to_multiple(multiple);
    list.add_pads({.multiple = multiple}, 1 + oddness_of_multiple(multiple));
  }
  const Location& location = *located->location;
  const auto [width, height] = located->output;
  if (std::ranges::count(sightings, located->output, &Sighting::output) == std::ssize(sightings))
    list.add_aspects(located->output);
  if (width != height) list.add_aspects({1, 1});
  add_shares(list, *located,
             {location.x.step * static_cast<double>(width),
              location.y.step * static_cast<double>(height)});

  const Size picture = located->start.size();
  std::set<std::pair<std::int64_t, std::int64_t>> sizes;
  for (const auto& [left, right] : likely_spans(location.x, width)) {
    for (const auto& [top, bottom] : likely_spans(location.y, height)) {
      const Size size{right - left, bottom - top};
      if (size.width < 1 || size.height < 1 || size == picture) continue;
      const double oddness = 2 + (oddness_of_size(size) / 2);
      list.add_at({left, top}, size, picture, oddness);
      if (!sizes.emplace(size.width, size.height).second) continue;
      if (size.width >= picture.width && size.height >= picture.height) {
        list.add_pads({Area(size)}, oddness);
      } else {
        list.add_crops({size}, oddness);
      }
    }
  }
  return std::move(list.all);
}

std::vector<Framing> guess_tails(std::span<const Sighting> sightings, const Placement& resized,
                                 bool anywhere) {
  const Sighting& lead = sightings.front();
  const Size picture = resized.size();
  const Size output = lead.output;
  const bool may_pad = output.width >= picture.width && output.height >= picture.height;
  const bool may_crop = output.width <= picture.width && output.height <= picture.height;
  const auto each = [&](auto test) {
    return std::ranges::all_of(sightings, test, &Sighting::output);
  };
  WindowList list;
  if (each([&](Size size) { return size == output; })) {
    const double oddness = output.width == output.height ? 1 : 1 + (oddness_of_size(output) / 2);
    list.add_crops({output}, oddness + (may_crop ? 0 : 3));
    if (may_pad) list.add_pads({Area(output)}, oddness);
    if (may_pad && std::max(output.width, output.height) < (1 << 24)) {
      list.add(
          step::Pad{.rule = SizeRule(concat("tf_canvas,size=", output.width, "x", output.height))},
          oddness + 0.9);
    }
  } else {
    add_limits(list, sightings);
    for (const std::string& canvases : usual_buckets()) {
      const SizeRule rule("buckets,canvases=" + canvases);
      if (rule(picture) == output) list.add_crops({.rule = rule}, 1);
    }
  }
  if (each([](Size size) { return size.width == size.height; })) {
    if (may_crop) list.add_crops({Area::square()}, 1.5);
    if (may_pad) list.add_pads({Area::square()}, 1.5);
  }
  for (const std::int64_t multiple : usual_multiples) {
    if (std::abs(output.width - picture.width) > multiple ||
        std::abs(output.height - picture.height) > multiple || !each([&](Size size) {
          return size.width % multiple == 0 && size.height % multiple == 0;
        })) {
      continue;
    }
    if (may_crop) list.add_crops_to_multiple(multiple);
    if (!may_pad) continue;
    list.add_pads({.multiple = multiple}, oddness_of_multiple(multiple));
    // Some add a whole multiple to a side that is one already.
    list.add(step::Pad{.anchor = Anchor::top_left,
                       .rule = SizeRule(concat("swin2sr,multiple=", multiple))},
             oddness_of_multiple(multiple) + 1.5);
  }
  if (anywhere && lead.location) {
    const auto start = [](const AxisMap& measured, const AxisPlacement& axis, std::int64_t at) {
      const double source = measured.start + (measured.step * static_cast<double>(at));
      return ((source - axis.map.start) / axis.map.step) - static_cast<double>(at);
    };
    const auto& [x, y, interior, misfit] = *lead.location;
    for (const auto left :
         around(start(x, resized.x, interior.first.x + (interior.size.width / 2)))) {
      for (const auto top :
           around(start(y, resized.y, interior.first.y + (interior.size.height / 2))))
        list.add_at({left, top}, output, picture, 2);
    }
  }
  return std::move(list.all);
}

}  // namespace halfpixel::diagnosis
