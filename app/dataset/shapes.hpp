// Boxes, polygons and keypoints along a route, whatever file they come from.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "halfpixel/route.hpp"

namespace halfpixel::dataset {

using Polygon = std::vector<Route::Point>;

/// What became of the annotations. Those that are clipped are also kept.
struct Tally {
  std::int64_t kept = 0;
  std::int64_t clipped = 0;
  std::int64_t dropped = 0;

  void keep(bool is_cut) {
    ++kept;
    clipped += is_cut ? 1 : 0;
  }
  void operator+=(const Tally& other) {
    kept += other.kept;
    clipped += other.clipped;
    dropped += other.dropped;
  }
};

/// One annotation in the output's pixels, for drawing.
struct Figure {
  std::string label;
  std::optional<Route::Box> box;
  std::vector<Polygon> polygons;
  Polygon keypoints;
  /// Those of a run-length mask.
  std::vector<std::int64_t> runs;
};

/// What moving one picture's annotations gives beside their text.
struct Findings {
  Tally tally;
  std::vector<std::string> notes;
  /// Filled if present.
  std::optional<std::vector<Figure>> figures;
};

Polygon polygon_of(std::span<const double> xy);
double area_of(const Polygon& polygon);
double area_of(const Route::Box& box);

/// Takes shapes along a route, and remembers whether it cut any.
class ShapeMover {
 public:
  explicit ShapeMover(const Route& route);

  /// From two opposite corners. Nothing if none of it remains.
  std::optional<Route::Box> box(Route::Point corner, Route::Point opposite);
  /// Empty if none of it remains.
  Polygon polygon(Polygon points);
  /// Each has x, y and, if the `stride` is 3, a visibility. One that is removed becomes zeros. In
  /// a mirror image they take the order `flipped`, if it is given. Returns the visible ones.
  Polygon keypoints(std::vector<double>& values, std::size_t stride,
                    std::span<const std::size_t> flipped);

  /// By which areas grow.
  [[nodiscard]] double area_scale() const { return std::abs(axes_.x.scale * axes_.y.scale); }
  [[nodiscard]] bool mirrors() const {
    return (axes_.x.scale * axes_.y.scale < 0) != axes_.swaps_xy;
  }

  bool has_cut = false;

 private:
  [[nodiscard]] bool keeps(Route::Point point) const;
  [[nodiscard]] Route::Point moved(Route::Point point) const;

  const Route& route_;
  Mapping::Axes axes_;
  Route::Box kept_;
  Route::Box content_;
};

/// Appends a number, rounded to at most nine decimals, without the zeros at its end.
void append_decimal(std::string& text, double number, int decimals);

/// Without a byte-order mark. Throws for UTF-16.
std::string_view without_mark(std::string_view text);

}  // namespace halfpixel::dataset
