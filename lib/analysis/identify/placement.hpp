// Where steps put a picture, from their lengths alone.
#pragma once

#include <optional>
#include <span>

#include "pipeline/steps.hpp"
#include "recipe/recipe.hpp"

namespace halfpixel::diagnosis {

/// Where resizes put their samples. Each method comes within a fraction of a pixel of one of these.
enum class Sampling : std::uint8_t { centres, first_pixels, corners };

struct AxisPlacement {
  double length = 0;
  /// From here to the input.
  AxisMap map;
  /// What is not padding, in pixels from the start.
  double begin = 0;
  double end = length;
};

struct Placement {
  AxisPlacement x;
  AxisPlacement y;
  /// The size before the last resize.
  std::optional<Size> resized_from;
  /// A hash of each resize that changed a length, and of what it was given.
  std::uint64_t resizes = 0;

  [[nodiscard]] Extent extent() const { return {x.length, y.length}; }
  [[nodiscard]] Size size() const;
  [[nodiscard]] bool is_padded() const;
  /// Equal where the same methods give the same result.
  [[nodiscard]] std::uint64_t signature() const;
};

/// Follows the resizes, crops and pads among `steps`, and the first of any tiles. Nothing where one
/// refuses the size, or does what a placement cannot say.
std::optional<Placement> placed(Placement start, std::span<const step::Any> steps,
                                Sampling sampling = Sampling::centres);

/// What gives the first of a picture's tiles alone, but for the method.
std::vector<step::Any> steps_to_first_tile(const step::Tile& tile, Size picture);

/// The size that a resize gives a picture, if any.
std::optional<Size> size_after(const step::Resize& resize, Extent from);

}  // namespace halfpixel::diagnosis
