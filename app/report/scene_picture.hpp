// One picture of a page, as report/templates/pictures.js reads it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/compare/comparison.hpp"
#include "analysis/measure/planes.hpp"

namespace halfpixel::report {

/// An element of a picture.
struct Place {
  std::int64_t plane = 0;
  std::int64_t y = 0;
  std::int64_t x = 0;
};

Place place_of(const Shape& index, const Shape& shape, std::string_view layout);

/// A run of a picture's planes, and a rectangle of each.
class Cutout {
 public:
  /// All of it.
  explicit Cutout(const compare::ModeValues::Picture& picture);

  /// At most so many values, around a place. Colours stay together.
  [[nodiscard]] Cutout around(const Place& focus, std::int64_t most_values) const;
  /// A few pixels around a place.
  [[nodiscard]] Cutout patch_at(const Place& focus) const;
  /// One that keeps no more than its own values alive.
  [[nodiscard]] Cutout detached() const;

  [[nodiscard]] bool holds(const Place& place) const;
  [[nodiscard]] Place centre() const;
  [[nodiscard]] DType dtype() const { return source_.dtype(); }

  /// Stored as its difference from `parent` where that is smaller, which also keeps tiny changes
  /// visible. Whole numbers are exact. Other differences get a byte each, or two if it `is_fine`.
  [[nodiscard]] nlohmann::ordered_json packed(const Cutout* parent, std::size_t parent_index,
                                              bool is_fine) const;

 private:
  [[nodiscard]] Cutout narrowed(const Place& focus, std::int64_t planes, std::int64_t height,
                                std::int64_t width) const;
  /// Calls `visit(offset, value, base)` for each value. The base is the parent's, or 0.
  template <class Visit>
  void for_each_value(const Cutout* parent, const Visit& visit) const;

  Planes source_;
  compare::Held owner_;
  /// Where the source's first element lies in the whole picture.
  Place origin_;
  /// The whole picture's planes, height and width.
  Place whole_;
  std::int64_t channels_;
  std::int64_t first_plane_ = 0;
  std::int64_t planes_;
  Rect rect_;
};

}  // namespace halfpixel::report
