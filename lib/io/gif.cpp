// stb_image gives only colours, so it is handed a copy whose palette holds each entry's index.
#include "io/bytes.hpp"
#include "io/stb.hpp"

namespace halfpixel::io {
namespace {

constexpr unsigned extension_block = 0x21;
constexpr unsigned image_block = 0x2c;
constexpr unsigned control_label = 0xf9;
constexpr std::size_t background_at = 11;

/// Reads the table that `flags` announce, if any, and numbers its entries in `numbered`.
void take_palette(Cursor& at, unsigned flags, Palette& palette, std::string& numbered) {
  if ((flags & 0x80U) == 0) return;
  palette.colors.assign(2U << (flags & 7U), {0, 0, 0, 255});
  for (std::size_t index = 0; index < palette.colors.size(); ++index) {
    const std::size_t entry = at.position();
    for (int k = 0; k < 3; ++k) palette.colors[index][k] = at.number(1);
    numbered[entry] = static_cast<char>(index);
  }
}

void skip_sub_blocks(Cursor& at) {
  while (const unsigned size = at.number(1)) at.take(size);
}

}  // namespace

Decoded decode_gif(std::string_view file, const ReadOptions& options) {
  std::string numbered(file);
  Palette palette;
  Cursor at(file, std::endian::little);
  const unsigned screen_flags = at.seek(10).number(1);
  take_palette(at.seek(13), screen_flags, palette, numbered);
  numbered[background_at] = 0;

  std::optional<unsigned> transparent;
  bool has_frame = false;
  // The closing byte may be missing, and anything may follow it.
  while (!has_frame || !at.rest().empty()) {
    const unsigned block = at.number(1);
    if (block == image_block) {
      if (std::exchange(has_frame, true)) refuse_frames("an animated GIF");
      at.take(8);
      const unsigned flags = at.number(1);
      take_palette(at, flags, palette, numbered);
      at.take(1);
    } else if (block == extension_block) {
      if (at.number(1) == control_label && !has_frame) {
        const std::string_view control = Cursor(at).take(5);
        if ((control[1] & 1) != 0) transparent = static_cast<std::uint8_t>(control[4]);
      }
    } else if (block == 0) {
      continue;
    } else {
      break;
    }
    skip_sub_blocks(at);
  }

  const Tensor rgba = decode_with_stb(Format::gif, numbered, options);
  Decoded image{{Tensor(DType::uint8, {rgba.shape()[0], rgba.shape()[1]})}};
  const auto* pixel = rgba.data<std::uint8_t>();
  for (std::uint8_t& index : std::span(image.tensor.data<std::uint8_t>(), image.tensor.size())) {
    index = pixel[3] == 0 ? transparent.value_or(0) : pixel[0];
    pixel += 4;
  }
  if (transparent) {
    palette.colors.resize(std::max<std::size_t>(palette.colors.size(), *transparent + 1),
                          {0, 0, 0, 255});
    palette.colors[*transparent][3] = 0;
    palette.has_alpha = true;
  }
  image.palette = std::move(palette);
  return image;
}

}  // namespace halfpixel::io
