#include "io/formats/canvas.hpp"

#include <algorithm>

namespace halfpixel::io {

Canvas::Canvas(std::byte* pixels, std::int64_t height, std::int64_t width, const Pixel& blank)
    : pixels_(pixels),
      height_(height),
      width_(width),
      pixel_bytes_(std::ssize(blank)),
      frame_{{0, height}, {0, width}, Frame::Disposal::clear, blank} {}

std::byte* Canvas::place_of(std::int64_t y) const {
  return pixels_ + (((frame_.rows.begin + y) * width_ + frame_.columns.begin) * pixel_bytes_);
}

void Canvas::start(Frame frame) {
  const auto row_bytes = [&] { return frame_.columns.size() * pixel_bytes_; };
  for (std::int64_t y = 0; y < frame_.rows.size(); ++y) {
    if (frame_.disposal == Frame::Disposal::restore) {
      std::copy_n(saved_.data() + (y * row_bytes()), row_bytes(), place_of(y));
    } else if (frame_.disposal == Frame::Disposal::clear) {
      draw_row(y, [&](std::int64_t, std::byte* to) { std::ranges::copy(frame_.cleared, to); });
    }
  }
  const auto within = [](Span span, std::int64_t length) {
    return Span{std::min(span.begin, length), std::min(span.end, length)};
  };
  frame_ = std::move(frame);
  frame_.rows = within(frame_.rows, height_);
  frame_.columns = within(frame_.columns, width_);
  saved_.clear();
  for (std::int64_t y = 0; y < frame_.rows.size(); ++y) {
    if (frame_.disposal == Frame::Disposal::restore)
      saved_.insert(saved_.end(), place_of(y), place_of(y) + row_bytes());
  }
}

}  // namespace halfpixel::io
