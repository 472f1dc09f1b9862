#pragma once

#include <cstddef>
#include <vector>

#include "core/share.hpp"

namespace halfpixel::io {

/// The picture that an animation's frames are drawn on, one after another.
class Canvas {
 public:
  /// The bytes of one.
  using Pixel = std::vector<std::byte>;
  struct Frame {
    Span rows;
    Span columns;
    /// What becomes of its area before the next frame is drawn.
    enum class Disposal : std::uint8_t { keep, clear, restore } disposal = Disposal::keep;
    Pixel cleared;
  };

  /// `pixels` is dense memory of this size, which is `blank` until a frame covers it.
  Canvas(std::byte* pixels, std::int64_t height, std::int64_t width, const Pixel& blank);

  /// Disposes of the frame before. What lies outside the canvas is left out.
  void start(Frame frame);
  /// Calls `paint(x, pixel)` along a row of the frame, counting from the frame's corner.
  template <class Paint>
  void draw_row(std::int64_t y, const Paint& paint) {
    if (y >= frame_.rows.size()) return;
    std::byte* pixel = place_of(y);
    for (std::int64_t x = 0; x < frame_.columns.size(); ++x, pixel += pixel_bytes_) paint(x, pixel);
  }

 private:
  [[nodiscard]] std::byte* place_of(std::int64_t y) const;

  std::byte* pixels_;
  std::int64_t height_;
  std::int64_t width_;
  std::int64_t pixel_bytes_;
  Frame frame_;
  std::vector<std::byte> saved_;
};

}  // namespace halfpixel::io
