#include "profiles/native_coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "halfpixel/options.hpp"

namespace halfpixel {
namespace {

/// Part of an axis, in pixels from its outer edge, and as `--roi` gives it.
struct Region {
  double first = 0;
  double extent = 0;
  double start_share = 0;
  double end_share = 1;
};

std::vector<Region> regions_of(const Call& call) {
  std::vector<Region> regions;
  regions.reserve(call.axes.size());
  for (const CallAxis& axis : call.axes) regions.push_back({0, static_cast<double>(axis.input)});

  if (const auto& box = call.resize.box; !box.empty()) {
    for (const int side : {0, 1}) {
      const int axis = call.axis_of(side == 0 ? 'W' : 'H');
      if (axis == no_axis) fail("--box needs a layout with H and W");
      const double length = regions[axis].extent;
      const double first = box[side];
      const double last = box[side + 2];
      if (first < 0 || last > length || first >= last) {
        fail("--box: ", first, " to ", last, " is not a part of 0 to ", length);
      }
      regions[axis] = {first, last - first, first / length, last / length};
    }
  }
  for (const auto& [axis, start, end] : call.roi) {
    const double length = regions[axis].extent;
    regions[axis] = {start * length, (end - start) * length, start, end};
  }
  return regions;
}

Coordinates transform(const step::Native& method, const CallAxis& axis, const Region& region,
                      bool by_scale) {
  const auto outputs = static_cast<double>(axis.output);
  const double extent = region.extent;
  const double factor =
      by_scale ? axis.scale * static_cast<double>(axis.input) / extent : outputs / extent;
  if (method.offsets) {
    const double base = -method.offsets->output - (method.offsets->input * factor);
    return {1, base, factor, 1 / std::abs(factor)};
  }
  const double spacing = std::abs(extent) / outputs;
  const Coordinates centred{2 * extent, extent - outputs, 2 * outputs, spacing};
  const Coordinates first_pixel{0, 0, 1, spacing};
  switch (method.coord.value_or(Coord::half_pixel)) {
    case Coord::half_pixel: return centred;
    case Coord::pytorch_half_pixel: return outputs == 1 ? first_pixel : centred;
    case Coord::half_pixel_symmetric:
      if (!by_scale) return centred;
      return {2, (factor * (extent - 1)) - (outputs - 1), 2 * factor, 1 / std::abs(factor)};
    case Coord::align_corners:
      return outputs == 1 ? first_pixel : Coordinates{extent - 1, 0, outputs - 1, spacing};
    case Coord::asymmetric: return {extent, 0, outputs, spacing};
    default: return {2 * extent, extent, 2 * outputs, spacing};
  }
}

/// The outputs lie exactly `step` apart, whatever their number.
Coordinates spaced(Coord coord, const CallAxis& axis, double extent, double step) {
  Coordinates coordinates{std::copysign(step, extent), 0, 1, step};
  switch (coord) {
    case Coord::half_pixel:
    case Coord::half_pixel_symmetric:
    case Coord::pytorch_half_pixel:
      coordinates.base =
          (extent - 1 - (coordinates.rise * static_cast<double>(axis.output - 1))) / 2;
      return coordinates;
    case Coord::asymmetric: return coordinates;
    default:
      fail("--coord ", name_of(coord), " cannot go with --spacing, which centres the output; ",
           "--coord asymmetric keeps the first voxel's centre");
  }
}

Coordinates crop_and_resize(const CallAxis& axis, const Region& region) {
  const auto last = static_cast<double>(axis.input - 1);
  const auto outputs = static_cast<double>(axis.output);
  const double start = region.start_share * last;
  const double end = region.end_share * last;
  Coordinates coordinates = outputs == 1
                                ? Coordinates{0, start + end, 2}
                                : Coordinates{end - start, start * (outputs - 1), outputs - 1};
  coordinates.spacing = std::abs(region.extent) / outputs;
  coordinates.extrapolates = true;
  return coordinates;
}

}  // namespace

double Coordinates::at(std::int64_t output) const {
  const double coordinate = (rise * static_cast<double>(output) + base) / run;
  if (slack == 0) return coordinate;
  const double tie = std::rint(2 * coordinate) / 2;
  return std::abs(coordinate - tie) <= slack ? tie : coordinate;
}

std::vector<Coordinates> native_coordinates(const Call& call) {
  const step::Native& method = call.resize.native;
  const std::vector<Region> regions = regions_of(call);

  std::vector<Coordinates> result(call.axes.size());
  for (const CallAxis& axis : call.axes) {
    if (axis.output == 0)
      fail("--scale ", axis.scale, " leaves nothing of the length ", axis.input);
    const Region& region = regions[axis.axis];
    const bool whole = region.start_share == 0 && region.end_share == 1;
    const bool spatial = call.is_spatial(axis.axis) || call.axes.size() == 1;
    // Offsets may shift a spatial axis that keeps its length; no transform moves any other.
    if (whole && !axis.changes() && !(method.offsets && axis.named && spatial)) continue;
    if (region.extent == 0 && method.coord != Coord::tf_crop_and_resize) {
      fail("--roi is empty on axis ", axis.axis);
    }

    Coordinates& coordinates = result[axis.axis];
    if (axis.spacing != 0 && !method.offsets) {
      coordinates = spaced(method.coord.value_or(Coord::half_pixel), axis, region.extent,
                           axis.spacing / call.spacing[axis.axis]);
      coordinates.base += region.first;
    } else if (method.coord == Coord::tf_crop_and_resize) {
      coordinates = crop_and_resize(axis, region);
    } else {
      coordinates = transform(method, axis, region, call.by_scale);
      coordinates.base += region.first * coordinates.run;
    }
    const double reach =
        std::max({std::abs(coordinates.at(0)), std::abs(coordinates.at(axis.output)),
                  static_cast<double>(axis.input)});
    if (!(reach < 0x1p40)) fail("the samples of axis ", axis.axis, " lie too far outside it");
    if (!whole || axis.spacing != 0 || method.offsets ||
        method.coord == Coord::half_pixel_symmetric) {
      coordinates.slack = 8 * std::numeric_limits<double>::epsilon() * reach;
    }
  }
  return result;
}

}  // namespace halfpixel
