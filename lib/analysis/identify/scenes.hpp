// Guesses at what surrounds a resize: layouts, colour order, crop, letterbox and EXIF turn.
#pragma once

#include "analysis/identify/excerpt.hpp"
#include "analysis/measure/methods.hpp"
#include "halfpixel/identify.hpp"
#include "kernels/reference.hpp"
#include "profiles/call.hpp"

namespace halfpixel::diagnosis {

/// Up to this many elements, a search is cheap enough to leave nothing out.
inline constexpr std::int64_t most_for_small_input = 500'000;

/// Everything about a pipeline but its method and its levels. Axes are those of the recipe: the
/// input's, and one for channels if a grey input gains some.
struct Scene {
  bool unturned = false;
  /// Empty where the shapes fit none.
  std::string layout;
  Color color = Color::keep;
  /// Those that the geometry covers.
  std::vector<int> resized_axes;
  /// For each axis, where the output has it, or `no_axis`.
  std::vector<int> output_axes;
  /// The lengths right after the resize, and where the output starts in them: negative in a pad.
  Shape resized;
  Shape first;

  /// For each axis, the part of the input that `--roi` or `--box` picks, from 0 to 1.
  std::vector<RoiAxis> region;

  Flags geometry;
  /// Layout, colour and output layout.
  Flags surroundings;

  [[nodiscard]] int axis_of(char letter) const;
  [[nodiscard]] View input_of(const ResizePair& pair) const;
  /// The output with its axes in the input's order.
  [[nodiscard]] View output_of(const ResizePair& pair) const;
  /// The outputs along an axis that are not padding.
  [[nodiscard]] Span content(int axis, const View& output) const;
  /// It neither crops nor pads.
  [[nodiscard]] bool is_whole(const View& output) const;
};

/// Each reading of the two shapes, with the whole input resized to the whole output.
/// Those that change least come first.
std::vector<Scene> whole_scenes(const ResizePair& pair, const IdentifyOptions& options);

/// The centre crops and letterboxes that could replace a whole scene of height and width.
std::vector<Scene> framed_scenes(const Scene& whole, const ResizePair& pair,
                                 const IdentifyOptions& options);

}  // namespace halfpixel::diagnosis
