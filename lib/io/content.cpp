#include "io/content.hpp"

#include <algorithm>
#include <cstring>

namespace halfpixel::io {
namespace {

template <int channels>
Tensor colors_of(const Tensor& indices, const std::vector<Rgba>& colors) {
  Tensor image(DType::uint8, {indices.shape()[0], indices.shape()[1], channels});
  const auto* index = indices.data<std::uint8_t>();
  for (std::int64_t k = 0; k < indices.size(); ++k) {
    std::memcpy(image.data() + (k * channels), colors[index[k]].data(), channels);
  }
  return image;
}

}  // namespace

void expand_palette(Content& content) {
  if (!content.palette) return;
  std::vector<Rgba>& colors = content.palette->colors;
  colors.resize(256, {0, 0, 0, 255});
  content.tensor = content.palette->has_alpha ? colors_of<4>(content.tensor, colors)
                                              : colors_of<3>(content.tensor, colors);
  content.palette.reset();
}

bool icc_fits(std::string_view icc, std::int64_t channels) {
  constexpr std::size_t header_size = 128;
  return icc.size() > header_size && icc.substr(16, 4) == (channels <= 2 ? "GRAY" : "RGB ");
}

}  // namespace halfpixel::io
