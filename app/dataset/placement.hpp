// The way that a picture takes, from either frame in which it may have been annotated.
#pragma once

#include <functional>
#include <optional>

#include "dataset/options.hpp"
#include "halfpixel/route.hpp"
#include "io/metadata.hpp"

namespace halfpixel::dataset {

Size turned_size(Size size, io::Orientation orientation);

/// The frame that something of size `drawn` is in, if the picture's sizes in the two differ.
std::optional<Frame> frame_by_size(Size stored, io::Orientation orientation, Size drawn);

/// A route that turns an array of that size as the orientation says.
Route turning(Size size, io::Orientation orientation);

struct Placement {
  /// From the pixels as they are stored to those of the output.
  Route from_stored;
  /// The input's.
  io::Orientation orientation;
  /// What the output still has of it, where the reader did not turn the picture.
  io::Orientation carried;
  /// All routes end where the output is seen upright.
  bool ends_upright = false;

  /// Where the orientation is carried, what was drawn upright suits the output seen upright.
  [[nodiscard]] Route route(Frame frame) const;

  /// Asks `usual` where there are two frames, and the size fits both or is unknown. Throws if it
  /// fits neither, or not the one `asked` for; `what` starts that message.
  [[nodiscard]] Frame frame_of(std::optional<Size> drawn, std::optional<Frame> asked,
                               const std::function<Frame()>& usual, std::string_view what) const;
};

}  // namespace halfpixel::dataset
