#include "io/metadata.hpp"

#include <cmath>
#include <utility>

namespace halfpixel::io {
namespace {

/// Under PixelIsPoint, whole coordinates are the pixels' centres rather than their corners.
bool counts_from_centres(const Georeference& place) {
  constexpr unsigned raster_type_key = 1025;
  constexpr unsigned pixel_is_point = 2;
  for (std::size_t k = 4; k + 3 < place.keys.size(); k += 4) {
    if (place.keys[k] == raster_type_key) return place.keys[k + 3] == pixel_is_point;
  }
  return false;
}

/// Four rows of four, from a column, a row, a height and 1. Empty for tie points alone.
std::vector<double> matrix_of(const Georeference& place) {
  if (place.scale.size() < 3 || place.tie_points.size() < 6) {
    return place.matrix.size() == 16 ? place.matrix : std::vector<double>{};
  }
  std::vector<double> matrix(16, 0);
  for (std::size_t k = 0; k < 3; ++k) {
    // GDAL takes north to be up, whatever the scale's sign.
    const double step = k == 1 ? -std::abs(place.scale[k]) : place.scale[k];
    matrix[5 * k] = step;
    matrix[(4 * k) + 3] = place.tie_points[3 + k] - (step * place.tie_points[k]);
  }
  matrix[15] = 1;
  return matrix;
}

void move_grid(Mapping::Axes motion, Georeference& place) {
  if (counts_from_centres(place)) {
    for (Affine* axis : {&motion.x, &motion.y}) axis->offset = (*axis)(0.5) - 0.5;
  }
  std::vector<double> matrix = matrix_of(place);
  if (matrix.empty()) {
    std::vector<double>& points = place.tie_points;
    for (std::size_t k = 0; k + 5 < points.size(); k += 6) {
      if (motion.swaps_xy) std::swap(points[k], points[k + 1]);
      points[k] = motion.x(points[k]);
      points[k + 1] = motion.y(points[k + 1]);
    }
    return;
  }
  for (std::size_t k = 0; k < 12; k += 4) {
    if (motion.swaps_xy) std::swap(matrix[k], matrix[k + 1]);
    matrix[k] /= motion.x.scale;
    matrix[k + 1] /= motion.y.scale;
    matrix[k + 3] -= (matrix[k] * motion.x.offset) + (matrix[k + 1] * motion.y.offset);
  }
  place.scale = place.tie_points = place.matrix = {};
  if (matrix[0] > 0 && matrix[5] < 0 && matrix[1] == 0 && matrix[4] == 0) {
    place.scale = {matrix[0], -matrix[5], matrix[10]};
    place.tie_points = {0, 0, 0, matrix[3], matrix[7], matrix[11]};
  } else {
    place.matrix = std::move(matrix);
  }
}

}  // namespace

std::optional<Resolution> Resolution::of(double x, double y, double inches) {
  if (x <= 0 || y <= 0 || !std::isfinite(x * y) || (inches == 0 && x == y)) return std::nullopt;
  return inches == 0 ? Resolution{x, y} : Resolution{x / inches, y / inches, true};
}

std::optional<Resolution> Resolution::in_tiff_unit(double x, double y, unsigned unit) {
  if (unit == 3) return of(x, y, inches_per_metre / 100);
  return of(x, y, unit == 2 ? 1 : 0);
}

void follow(const Mapping::Axes& motion, Metadata& metadata) {
  if (std::optional<Resolution>& resolution = metadata.resolution) {
    if (motion.swaps_xy) std::swap(resolution->x, resolution->y);
    resolution->x *= std::abs(motion.x.scale);
    resolution->y *= std::abs(motion.y.scale);
  }
  if (metadata.georeference) move_grid(motion, *metadata.georeference);
}

}  // namespace halfpixel::io
