#include "pipeline/windows.hpp"

#include "pipeline/formulas/frames.hpp"

namespace halfpixel {
namespace {

using Lengths = formula::Sides<std::int64_t>;

Window plain_window(const formula::Frame<std::int64_t>& frame) {
  return {{frame.offset.width, frame.offset.height}, plain(frame.size)};
}

}  // namespace

Window window_of(const step::Crop& crop, Size picture, CropRounding rounding) {
  return plain_window(frame_of(crop, Lengths::of(picture), rounding));
}

Window window_of(const step::Pad& pad, Size picture, std::optional<Size> resized_from) {
  const auto before = resized_from ? std::optional(Lengths::of(*resized_from)) : std::nullopt;
  return plain_window(frame_of(pad, Lengths::of(picture), before));
}

}  // namespace halfpixel
