// The crops, pads and size rules that fit where each output was measured to lie.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/identify/locate.hpp"
#include "analysis/identify/placement.hpp"

namespace halfpixel::diagnosis {

/// The geometry of one pair.
struct Sighting {
  /// The input, or the region of it that was given.
  Placement start;
  Size output;
  std::optional<Location> location;
  /// Of how many tiles the output is the first, or 0.
  std::int64_t tiles = 0;

  /// Whether steps that end so could have given the output.
  [[nodiscard]] bool suits(const std::optional<Placement>& end) const;
};

/// Resizes without their methods, crops and pads, in order; or tiles.
struct Framing {
  std::vector<step::Any> steps;
  double oddness = 0;

  /// Null if there is none.
  [[nodiscard]] const step::Resize* last_resize() const;
  /// The same, with another last resize.
  [[nodiscard]] Framing resized_by(const step::Resize& other) const;
};

/// Framings that place every pair alike, so that no pixel can tell them apart.
struct Fit {
  /// The least odd first.
  std::vector<Framing> framings;
  /// How far it lies from the measurements, in pixels of the coarser side.
  double distance = 0;
  /// Of the first pair's placement.
  std::uint64_t lead_signature = 0;
  /// One resize takes the whole input to the whole output.
  bool is_whole = false;
  /// Of all pairs' placements.
  std::uint64_t signature = 0;

  [[nodiscard]] double cost() const { return framings.front().oddness + (8 * distance); }
};

/// With at most one resize, the best first. The whole input is among them wherever a rule gives the
/// outputs' sizes. Nothing is cut off before the resize if `has_region`.
std::vector<Fit> fit_framings(std::span<const Sighting> sightings, bool has_region);

/// The same for outputs that are first tiles, in a stack with so many axes before its own.
std::vector<Fit> fit_tiles(std::span<const Sighting> sightings, int batch_axes);

/// With two after the steps `before`, where nothing but their filters shows the size between them.
/// `is_whole` says that nothing else is cropped or padded.
std::vector<Fit> fit_two_resizes(std::span<const Sighting> sightings, const Framing& before,
                                 bool is_whole);

}  // namespace halfpixel::diagnosis
