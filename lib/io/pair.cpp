#include <algorithm>
#include <bitset>
#include <utility>

#include "io/input.hpp"

namespace halfpixel::io {
namespace {

Rgba color_at(const Content& image, std::size_t index) {
  const std::vector<Rgba>& colors = image.palette->colors;
  return index < colors.size() ? colors[index] : Rgba{0, 0, 0, 255};
}

/// Whether some pixels differ in their labels but not in their colours. A palette that was only
/// put in another order changes no label.
bool colors_hide_labels(const Content& a, const Content& b) {
  if (!a.palette || !b.palette || a.shape != b.shape || a.shape.size() != 2) return false;
  std::vector<std::bitset<256>> meets(256);
  for (std::int64_t k = 0; k < a.tensor.size(); ++k) {
    meets[a.tensor.data<std::uint8_t>()[k]].set(b.tensor.data<std::uint8_t>()[k]);
  }
  std::bitset<256> taken;
  for (std::size_t i = 0; i < 256; ++i) {
    bool is_matched = false;
    for (std::size_t j = 0; j < 256; ++j) {
      const Rgba color = color_at(a, i);
      if (!meets[i][j] || color != color_at(b, j)) continue;
      const bool is_other_label = i != j && color == color_at(a, j) && color == color_at(b, i);
      if (is_other_label || std::exchange(is_matched, true) || taken[j]) return true;
      taken.set(j);
    }
  }
  return false;
}

}  // namespace

std::array<Content, 2> read_pair(const std::string& a, const std::string& b, ReadOptions options) {
  if (options.reader == ReadOptions{}.reader) options.form = Form::unmixed;
  std::array pair{read_file(a, options), read_file(b, options)};
  const bool keeps_labels = colors_hide_labels(pair[0], pair[1]);
  for (Content& image : pair) {
    if (image.palette && !keeps_labels) image = {mixed(image), mixed(image, image.tensor)};
  }
  return pair;
}

}  // namespace halfpixel::io
