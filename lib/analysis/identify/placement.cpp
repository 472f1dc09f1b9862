#include "analysis/identify/placement.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/measure/fingerprint.hpp"
#include "core/overloaded.hpp"
#include "halfpixel/error.hpp"
#include "pipeline/ruled_box.hpp"
#include "pipeline/windows.hpp"
#include "profiles/profile.hpp"

namespace halfpixel::diagnosis {
namespace {

void move_by(AxisPlacement& axis, AxisMap inner) {
  axis.map = {axis.map.step * inner.step, axis.map.start + (axis.map.step * inner.start)};
}

void stretch(AxisPlacement& axis, std::int64_t length, Sampling sampling) {
  const auto to = static_cast<double>(length);
  const double step = axis.length / to;
  if (sampling == Sampling::centres) move_by(axis, AxisMap::half_pixel(step));
  if (sampling == Sampling::first_pixels) move_by(axis, {step, 0});
  if (sampling == Sampling::corners) move_by(axis, {(axis.length - 1) / std::max(to - 1, 1.0), 0});
  axis.begin = axis.begin * to / axis.length;
  axis.end = axis.end * to / axis.length;
  axis.length = to;
}

void cut(AxisPlacement& axis, double shift, double length) {
  move_by(axis, {1, shift});
  axis.length = length;
  axis.begin = std::clamp(axis.begin - shift, 0.0, axis.length);
  axis.end = std::clamp(axis.end - shift, 0.0, axis.length);
}

/// Unlike a crop before the resize, and like one after it, a box lets the filter read beyond it.
void resize_to(Placement& placement, const step::Resize& resize, Size size, Sampling sampling) {
  const Placement start = placement;
  placement.resized_from = start.size();
  bool reads_beyond = false;
  if (picks_box(resize.geometry)) {
    const std::vector<double> box = box_picked_by(resize.geometry, start.extent());
    reads_beyond = box[0] > 0 || box[1] > 0;
    cut(placement.x, box[0], box[2] - box[0]);
    cut(placement.y, box[1], box[3] - box[1]);
  }
  if (size != placement.size()) placement.resizes = (reads_beyond ? start : placement).signature();
  stretch(placement.x, size.width, sampling);
  stretch(placement.y, size.height, sampling);
}

bool follow(Placement& placement, const step::Any& any, Sampling sampling) {
  const auto look_through = [&](const Window& window) {
    const auto& [first, size] = window;
    cut(placement.x, static_cast<double>(first.x), static_cast<double>(size.width));
    cut(placement.y, static_cast<double>(first.y), static_cast<double>(size.height));
    return true;
  };
  return std::visit(
      Overloaded{[&](const step::Resize& resize) {
                   if (!resize.resamples()) return true;
                   const auto size = size_after(resize, placement.extent());
                   if (size) resize_to(placement, resize, *size, sampling);
                   return size.has_value();
                 },
                 [&](const step::Crop& crop) {
                   const CropRounding usual = crop.rounding || crop.like.empty()
                                                  ? CropRounding::floor
                                                  : Profile(crop.like).conventions().crop_rounding;
                   return look_through(window_of(crop, placement.size(), usual));
                 },
                 [&](const step::Pad& pad) {
                   return look_through(window_of(pad, placement.size(), placement.resized_from));
                 },
                 [](const step::Mirror&) { return false; }, [](const step::Turn&) { return false; },
                 [&](const step::Tile& tile) {
                   const Tiling tiling = tile.rule(placement.size());
                   for (const step::Any& part : steps_to_first_tile(tile, placement.size()))
                     follow(placement, part, sampling);
                   // The other tiles tell rules apart that the first does not.
                   for (const std::int64_t length : {tiling.resized.width, tiling.resized.height,
                                                     std::int64_t(tiling.overview)})
                     placement.resizes = mixed(placement.resizes, static_cast<double>(length));
                   return true;
                 },
                 [](const auto&) { return true; }},
      any);
}

}  // namespace

Size Placement::size() const { return {std::llround(x.length), std::llround(y.length)}; }

bool Placement::is_padded() const {
  return x.begin > 0 || y.begin > 0 || x.end < x.length - 1e-6 || y.end < y.length - 1e-6;
}

std::uint64_t Placement::signature() const {
  std::uint64_t hash = resizes;
  for (const AxisPlacement& axis : {x, y}) {
    for (const double number :
         {axis.length, axis.map.step * axis.length, axis.map.start, axis.begin, axis.end}) {
      hash = mixed(hash, std::rint(number * 65537) + 0.0);
    }
  }
  return hash;
}

std::optional<Placement> placed(Placement start, std::span<const step::Any> steps,
                                Sampling sampling) {
  try {
    for (const step::Any& any : steps) {
      if (!follow(start, any, sampling)) return std::nullopt;
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return start;
}

std::vector<step::Any> steps_to_first_tile(const step::Tile& tile, Size picture) {
  const Tiling tiling = tile.rule(picture);
  if (tiling.overview == Tiling::Overview::first)
    return {step::Resize{GivenSize{tiling.overview_size}}};
  const Anchor anchor = tiling.centred ? Anchor::center : Anchor::top_left;
  return {step::Resize{GivenSize{tiling.resized}},
          step::Pad{.area = tiling.canvas, .anchor = anchor},
          step::Crop{Area(tiling.windows.front().size, Corner{})}};
}

std::optional<Size> size_after(const step::Resize& resize, Extent from) {
  const std::optional<SizeRounding> rounding = resize.rules.rounding;
  const auto by_geometry = Overloaded{
      [&](const SameSize&) { return Size{std::llround(from.width), std::llround(from.height)}; },
      [](const ListedLengths&) { return Size{}; }, [](const Spacing&) { return Size{}; },
      [&](const Factors& listed) {
        return Size{scaled_length(from.width, listed.factors.back(), rounding),
                    scaled_length(from.height, listed.factors.front(), rounding)};
      },
      [&](const auto& rule) { return rule.size_for(from, rounding); }};
  try {
    const Size size = std::visit(by_geometry, resize.geometry);
    if (size.width < 1 || size.height < 1) return std::nullopt;
    if (resize.rules.enlarges && !resize.rules.set_a_size()) return size;
    std::array lengths{size.height, size.width};
    resize.rules.apply(lengths, std::array{from.height, from.width});
    return Size{lengths[1], lengths[0]};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace halfpixel::diagnosis
