// What a file holds: an array, and for an image what says how it looks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "halfpixel/tensor.hpp"
#include "io/format.hpp"
#include "io/metadata.hpp"

namespace halfpixel::io {

using Rgba = std::array<std::uint8_t, 4>;

struct Palette {
  std::vector<Rgba> colors;
  bool has_alpha = false;
};

/// An image is HW if it has one channel, and otherwise HWC.
enum class Samples : std::uint8_t {
  /// Any shape. Nothing is known of it, unless it is a scan.
  array,
  /// Grey, grey and alpha, RGB or RGBA.
  levels,
  /// Channels that are not just colours and alpha, such as RGB and infrared.
  bands,
  /// Into a palette, as uint8. A second channel is alpha.
  indices,
  /// CMYK, where zero is no ink.
  inks,
};

struct Header : Metadata {
  Format format = Format::npy;
  DType dtype = DType::uint8;
  Shape shape;
  Samples samples = Samples::levels;
  /// Present for indices.
  std::optional<Palette> palette;
  /// The file has one bit for each pixel, black or white.
  bool bilevel = false;
  /// How many frames or pages the file has. The rest describes one of them, or their stack.
  std::int64_t frames = 1;
  /// What the user should know of how it is read.
  std::vector<std::string> remarks;

  /// What `Request::image` should be.
  [[nodiscard]] bool is_image() const {
    return samples == Samples::levels || samples == Samples::indices;
  }
};

struct Content : Header {
  Tensor tensor;
};

inline Shape image_shape(std::int64_t height, std::int64_t width, std::int64_t channels) {
  return channels == 1 ? Shape{height, width} : Shape{height, width, channels};
}
inline std::int64_t channels_of(const Shape& image) { return image.size() == 3 ? image[2] : 1; }

}  // namespace halfpixel::io
