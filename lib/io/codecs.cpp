#include "io/codecs.hpp"

#include <limits>

namespace halfpixel::io {
namespace {

template <class Sample>
void mix_inks(const Tensor& inks, bool inverted, Tensor& rgb) {
  constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
  const std::uint32_t flip = inverted ? 0 : full;
  const auto* from = inks.data<Sample>();
  auto* to = rgb.data<Sample>();
  for (std::int64_t pixel = 0; pixel < inks.size() / 4; ++pixel, from += 4, to += 3) {
    for (int k = 0; k < 3; ++k) to[k] = ((from[k] ^ flip) * (from[3] ^ flip) + full / 2) / full;
  }
}

}  // namespace

Tensor new_image(DType dtype, std::int64_t height, std::int64_t width, std::int64_t channels,
                 const ReadOptions& options) {
  if (height < 1 || width < 1) fail("the header declares ", width, "x", height, " pixels");
  const Shape shape = image_shape(height, width, channels);
  check_limit("the image", dtype, shape, options.max_bytes);
  return {dtype, shape};
}

Tensor rgb_from_inks(const Tensor& inks, bool inverted) {
  Tensor rgb(inks.dtype(), {inks.shape()[0], inks.shape()[1], 3});
  (inks.dtype() == DType::uint8 ? mix_inks<std::uint8_t> : mix_inks<std::uint16_t>)(inks, inverted,
                                                                                    rgb);
  return rgb;
}

void refuse_frames(std::string_view what) {
  fail("is ", what, ", and all but the first image would be lost; split it first");
}

}  // namespace halfpixel::io
