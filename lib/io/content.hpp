// What a file holds: an array, and for an image what says how it looks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "halfpixel/request.hpp"
#include "io/format.hpp"

namespace halfpixel::io {

using Rgba = std::array<std::uint8_t, 4>;

struct Palette {
  std::vector<Rgba> colors;
  bool has_alpha = false;
};

/// What the samples mean. It is carried to the output, never applied.
struct ColorSpace {
  std::string icc;
  /// A PNG's gAMA, cHRM, sRGB and cICP chunks, each as its name and then its data.
  std::vector<std::string> png_chunks;
};

struct Content {
  /// An image is HW when grey or indexed, else HWC: grey and alpha, RGB or RGBA.
  Tensor tensor;
  Format format = Format::npy;
  ColorSpace color_space;
  /// Present when the tensor holds its uint8 indices.
  std::optional<Palette> palette;
  /// A TIFF whose channels are not just colours and alpha, such as RGB and infrared. It is an HWC
  /// tensor rather than an image.
  bool has_bands = false;

  /// A draft is the image of `full_size`, shrunk by a whole factor and rounded up.
  struct Draft {
    Size full_size;
    int factor = 1;
    /// The incomplete column or row is the first rather than the last, after turning upright.
    bool partial_left = false;
    bool partial_top = false;
  };
  std::optional<Draft> draft;

  /// What `Request::image` should be.
  [[nodiscard]] bool is_image() const { return format != Format::npy && !has_bands; }
};

/// Replaces a palette's indices by their colours, RGB or RGBA.
void expand_palette(Content& content);

/// Whether an ICC profile is for the colours of an image with this many channels.
bool icc_fits(std::string_view icc, std::int64_t channels);

/// An image of 1 to 4 channels, as HW or HWC.
inline Shape image_shape(std::int64_t height, std::int64_t width, std::int64_t channels) {
  return channels == 1 ? Shape{height, width} : Shape{height, width, channels};
}
inline std::int64_t channels_of(const Shape& image) { return image.size() == 3 ? image[2] : 1; }

}  // namespace halfpixel::io
