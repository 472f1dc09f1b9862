// The rules that give a resize its lengths.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "halfpixel/request.hpp"
#include "pipeline/size_rules.hpp"

namespace halfpixel {

/// The width and height of a picture, or of a region that need not be whole pixels.
struct Extent {
  double width = 0;
  double height = 0;
};

struct SameSize {
  bool operator==(const SameSize&) const = default;
};

/// A length for each axis, or for each of `axes`.
struct ListedLengths {
  Shape lengths;
  std::vector<int> axes;
  bool operator==(const ListedLengths&) const = default;
};

/// The same with factors. A single one without `axes` is for every spatial axis.
struct Factors {
  std::vector<double> factors;
  std::vector<int> axes;
  bool operator==(const Factors&) const = default;
};

/// The output's voxel size; see spacing.hpp.
struct Spacing {
  std::vector<double> sizes;
  bool operator==(const Spacing&) const = default;
};

// The rest set a width and a height, which `size_for` gives.

/// A zero keeps the aspect ratio.
struct GivenSize {
  Size size;
  [[nodiscard]] Size size_for(Extent from, std::optional<SizeRounding> rounding) const;
  bool operator==(const GivenSize&) const = default;
};

struct ShortEdge {
  std::int64_t length = 0;
  std::optional<std::int64_t> max_edge;
  MaxEdgeRule rule = MaxEdgeRule::torchvision;
  [[nodiscard]] Size size_for(Extent from, std::optional<SizeRounding> rounding) const;
  bool operator==(const ShortEdge&) const = default;
};

/// The largest size within `size`, or with `covers` the smallest around it.
struct Bounds {
  Size size;
  bool covers = false;
  [[nodiscard]] Size size_for(Extent from, std::optional<SizeRounding> rounding) const;
  bool operator==(const Bounds&) const = default;
};

/// A model's own rule, which has its own rounding.
struct Ruled {
  SizeRule rule;
  [[nodiscard]] Size size_for(Extent from, std::optional<SizeRounding> rounding) const;
  bool operator==(const Ruled&) const = default;
};

using Geometry =
    std::variant<SameSize, ListedLengths, Factors, GivenSize, ShortEdge, Bounds, Ruled, Spacing>;

/// What follows a geometry: no enlarging, then multiples, then the budget for the area.
struct SizeRules {
  std::optional<SizeRounding> rounding;
  bool enlarges = true;
  std::optional<std::int64_t> multiple;
  std::optional<std::int64_t> min_pixels;
  std::optional<std::int64_t> max_pixels;

  /// Whether they change a size even without a geometry.
  [[nodiscard]] bool set_a_size() const { return multiple || min_pixels || max_pixels; }
  /// Adjusts the `lengths` that a geometry gave the spatial axes, of which the last two are the
  /// height and the width. `from` has the input's.
  void apply(std::span<std::int64_t> lengths, std::span<const double> from) const;
  bool operator==(const SizeRules&) const = default;
};

// These two throw for flags that cannot go together.
Geometry geometry_of(const Request& group);
SizeRules size_rules_of(const Request& group);
void write_geometry(const Geometry& geometry, const SizeRules& rules, Request& group);

/// `length * factor` as a whole number, half up by default. A decimal such as 0.35 is stored a
/// little low, which does not decide a tie here.
std::int64_t scaled_length(double length, double factor, std::optional<SizeRounding> rounding);

/// Refuses, in the name of `flag`, what no axis can have.
void check_length(std::string_view flag, std::int64_t length);

}  // namespace halfpixel
