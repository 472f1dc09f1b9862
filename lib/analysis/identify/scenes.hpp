// Guesses at what the axes and channels of a pair mean.
#pragma once

#include <memory>

#include "analysis/identify/example.hpp"
#include "analysis/identify/excerpt.hpp"
#include "analysis/identify/framings.hpp"
#include "halfpixel/identify.hpp"

namespace halfpixel::diagnosis {

/// Some elements of an output.
struct Excerpt {
  Picks picks;
  Tensor values;
};

/// Axes are the input's, and one for channels if a grey input gains some.
struct Scene {
  const Reading* reading = nullptr;
  /// Among the reading's scenes.
  std::ptrdiff_t rank = 0;
  /// What is said of the input, with any region of it.
  Request given;
  /// Empty where the shapes fit none.
  std::string layout;
  std::string out_layout;
  Color color = Color::keep;
  /// The grey is repeated in three channels.
  bool spreads_gray = false;
  std::vector<int> resized_axes;
  /// For each axis, where the output has it, or `no_axis`.
  std::vector<int> output_axes;
  /// A flip and a turn that come last.
  std::vector<step::Any> turns;

  /// One for each pair of shapes, the lead's first. Empty unless it is a picture.
  std::vector<Sighting> sightings;
  std::shared_ptr<const std::vector<Fit>> fits;

  /// Of the lead: two that are clear of padding, and one that reaches the output's edges.
  Excerpt few;
  Excerpt more;
  Excerpt edges;
  /// The standard deviation of `more`, or 1 if that is flat.
  double spread = 1;

  [[nodiscard]] int axis_of(char letter) const { return axis_in(layout, letter); }
  [[nodiscard]] bool is_picture() const {
    return resized_axes.size() == 2 && axis_of('H') != no_axis;
  }
  /// Whether it has the same axes and colours, in whatever reading.
  [[nodiscard]] bool is_like(const Scene& other) const {
    return layout == other.layout && out_layout == other.out_layout && color == other.color;
  }
  [[nodiscard]] const Example& lead() const { return reading->lead(); }
  /// The output with its axes in the input's order, and before the `turns`.
  [[nodiscard]] View output_of(const Example& example) const;
  /// The first picture, as HWC, of an array with these axes or with the input's.
  [[nodiscard]] View picture_in(const View& array) const;
  /// The lead's outputs along an axis that are clear of padding.
  [[nodiscard]] Span content(int axis) const;
  /// Where a picture starts out: the whole input, or the region that was given.
  [[nodiscard]] Placement start_of(const Shape& input) const;
  /// Null if no one rule takes each whole input to its output.
  [[nodiscard]] const Fit* whole_fit() const;
};

/// Those that change least come first. The reading must outlive them. `known` are those of another
/// decoding of the same pictures, with the same lead, in which the outputs need not be found again.
std::vector<Scene> scenes_of(const Reading& reading, const IdentifyOptions& options,
                             std::span<const Scene> known = {});

}  // namespace halfpixel::diagnosis
