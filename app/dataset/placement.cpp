#include "dataset/placement.hpp"

#include "core/text.hpp"

namespace halfpixel::dataset {
namespace {

/// Only the two quarter turns are not their own inverses.
unsigned inverse_tag(unsigned tag) { return tag == 6 || tag == 8 ? 14 - tag : tag; }

std::string size_text(Size size) { return concat(size.width, "x", size.height); }

}  // namespace

Size turned_size(Size size, io::Orientation orientation) {
  return orientation.transposes() ? Size{size.height, size.width} : size;
}

std::optional<Frame> frame_by_size(Size stored, io::Orientation orientation, Size drawn) {
  const Size upright = turned_size(stored, orientation);
  if ((drawn == stored) == (drawn == upright)) return std::nullopt;
  return drawn == stored ? Frame::stored : Frame::upright;
}

Route turning(Size size, io::Orientation orientation) {
  const auto [width, height] = turned_size(size, orientation);
  return Route({}, {height, width}, DType::uint8).from_stored(orientation.tag);
}

Route Placement::route(Frame frame) const {
  const bool is_upright = frame == Frame::upright;
  Route route = from_stored.from_stored(is_upright ? inverse_tag(orientation.tag) : 1);
  if (!carried.turns() || !(is_upright || ends_upright)) return route;
  return route.then(turning(route.output_size(), carried));
}

Frame Placement::frame_of(std::optional<Size> drawn, std::optional<Frame> asked,
                          const std::function<Frame()>& usual, std::string_view what) const {
  const Size stored = from_stored.input_size();
  const Size upright = turned_size(stored, orientation);
  if (drawn && drawn != stored && drawn != upright) {
    fail(what, size_text(*drawn), ", and the picture is ", size_text(upright),
         stored == upright ? "" : concat(" upright and ", size_text(stored), " as stored"));
  }
  if (!orientation.turns()) return Frame::stored;
  const auto told = drawn ? frame_by_size(stored, orientation, *drawn) : std::nullopt;
  if (told && asked && told != asked) {
    fail(what, size_text(*drawn), ", as the picture is ",
         told == Frame::stored ? "stored" : "upright", ", which contradicts --drawn-on");
  }
  if (told) return *told;
  return asked ? *asked : usual();
}

}  // namespace halfpixel::dataset
