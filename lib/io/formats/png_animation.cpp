// The later frames of an animated PNG. Each is decoded as a small file of its own.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/element.hpp"
#include "io/bytes.hpp"
#include "io/conversions.hpp"
#include "io/formats/canvas.hpp"
#include "io/formats/png.hpp"

namespace halfpixel::io {
namespace {

/// The bytes of a pixel that shows nothing, or zeros if none does.
Canvas::Pixel clear_pixel(const Header& header) {
  Tensor pixel(header.dtype, {channels_of(header.shape)});
  for (std::int64_t k = 0; k < pixel.size(); ++k)
    pixel.set(k, header.transparent.empty() ? 0 : header.transparent[k]);
  if (header.palette) {
    const std::vector<Rgba>& colors = header.palette->colors;
    const auto found = std::ranges::find(colors, 0, [](const Rgba& color) { return color[3]; });
    if (found != colors.end()) pixel.set(0, static_cast<double>(found - colors.begin()));
  }
  return {pixel.data(), pixel.data() + pixel.byte_size()};
}

/// Indices cannot hold a blend.
Conversions to_blendable(const StoredHeader& header) {
  Conversions image(header);
  const auto is_translucent = [](const Rgba& color) { return color[3] % 255 != 0; };
  if (header.palette && std::ranges::any_of(header.palette->colors, is_translucent))
    image.expand_palette();
  return image;
}

class PngAnimation final : public Decoder {
 public:
  PngAnimation(Source& source, const StoredHeader& header, std::vector<PngFrame> frames,
               bool as_pillow)
      : source_(source),
        as_pillow_(as_pillow),
        frames_(std::move(frames)),
        blendable_(to_blendable(header)) {
    header_ = blendable_.header;
    block_rows_ = rows();
    clear_ = clear_pixel(header_);
    for (PngChunk chunk(source, png_signature.size()); chunk.name != "IDAT";
         chunk = PngChunk(source, chunk.end())) {
      if (chunk.name == "IHDR") {
        size_ = chunk.read(source).substr(4, 8);
        kind_ = chunk.read(source).substr(12);
      }
      if (chunk.name == "PLTE") append_png_chunk(palette_, "PLTE", chunk.read(source).substr(4));
    }
  }

 private:
  /// `size` is the width and the height, as a file has them.
  [[nodiscard]] Tensor samples_of(const PngFrame& frame, std::string_view size) const {
    std::string file(png_signature);
    append_png_chunk(file, "IHDR", concat(size, kind_));
    file += palette_;
    for (std::int64_t offset = frame.pixels; source_.length() - offset >= PngChunk::overhead;) {
      const PngChunk chunk(source_, offset);
      if (chunk.name == "fcTL" || chunk.name == "IEND") break;
      offset = chunk.end();
      if (chunk.name != "IDAT" && chunk.name != "fdAT") continue;
      const std::string data = PngChunkReader(source_, chunk).rest();
      // A sequence number comes first.
      append_png_pixels(file,
                        Cursor(data, std::endian::big).seek(chunk.name == "fdAT" ? 4 : 0).rest());
    }
    Source source(File::in_memory(file), std::ssize(file));
    const auto decoder = Format::png->open(source, {{}, std::numeric_limits<std::int64_t>::max()});
    Tensor stored(decoder->header().dtype, decoder->header().shape);
    decoder->read_rows(stored.shape()[0], stored.data());
    if (blendable_.empty()) return stored;
    Tensor colors(header_.dtype, {stored.shape()[0], stored.shape()[1], blendable_.channels()});
    blendable_.run(stored, colors.data());
    return colors;
  }

  void blend(const std::byte* top, std::byte* pixel) const {
    const DType dtype = header_.dtype;
    const std::int64_t alpha = channels_of(header_.shape) - 1;
    const double opaque = range_of(dtype).highest;
    const double over = load_element(top, dtype, alpha);
    if (over == 0) return;
    if (as_pillow_) {
      // It mixes alpha like any other channel.
      for (std::int64_t k = 0; k <= alpha; ++k) {
        const double sum = (load_element(top, dtype, k) * over) +
                           (load_element(pixel, dtype, k) * (opaque - over));
        store_element(pixel, {dtype}, k, sum / opaque);
      }
      return;
    }
    const double under = load_element(pixel, dtype, alpha) * (opaque - over) / opaque;
    for (std::int64_t k = 0; k < alpha; ++k) {
      const double sum =
          (load_element(top, dtype, k) * over) + (load_element(pixel, dtype, k) * under);
      store_element(pixel, {dtype}, k, sum / (over + under));
    }
    store_element(pixel, {dtype}, alpha, over + under);
  }

  /// For pixels without an alpha channel.
  [[nodiscard]] bool is_clear(const std::byte* pixel) const {
    if (!header_.palette)
      return !header_.transparent.empty() && std::equal(clear_.begin(), clear_.end(), pixel);
    const auto index = static_cast<std::size_t>(*pixel);
    return index < header_.palette->colors.size() && header_.palette->colors[index][3] == 0;
  }

  void draw(const PngFrame& frame, Canvas& canvas) const {
    // A still image covers the canvas, and stays.
    const std::string control = frame.control
                                    ? PngChunkReader(source_, *frame.control).rest()
                                    : concat(std::string(4, 0), size_, std::string(14, 0));
    Cursor at(control, std::endian::big);
    const std::int64_t width = at.seek(4).number(4);
    const std::int64_t height = at.number(4);
    const std::int64_t left = at.number(4);
    const std::int64_t top = at.number(4);
    const unsigned disposal = at.seek(24).number(1);
    const bool blends = at.number(1) != 0 && (!as_pillow_ || &frame != frames_.data());
    if (left + width > header_.shape[1] || top + height > rows() || disposal > 2)
      fail("damaged PNG: a frame's place or disposal is invalid");
    const Tensor samples = samples_of(frame, at.seek(4).take(8));
    canvas.start({{top, top + height},
                  {left, left + width},
                  static_cast<Canvas::Frame::Disposal>(disposal),
                  clear_});
    const bool has_alpha = channels_of(header_.shape) % 2 == 0;
    for (std::int64_t y = 0; y < height; ++y) {
      canvas.draw_row(y, [&](std::int64_t x, std::byte* pixel) {
        const std::byte* const own = samples.data() + ((y * width + x) * clear_.size());
        if (blends && has_alpha) {
          blend(own, pixel);
        } else if (!blends || !is_clear(own)) {
          std::memcpy(pixel, own, clear_.size());
        }
      });
    }
  }

  void decode(std::int64_t /*first*/, std::int64_t count, std::byte* to) override {
    Canvas canvas(to, count, header_.shape[1], clear_);
    for (const PngFrame& frame : frames_) {
      if (frame.control || as_pillow_) draw(frame, canvas);
    }
  }

  Source& source_;
  bool as_pillow_;
  std::vector<PngFrame> frames_;
  Conversions blendable_;
  Canvas::Pixel clear_;
  std::string size_;
  /// What every frame's file has: the end of the header chunk, and the palette's chunk.
  std::string kind_;
  std::string palette_;
};

}  // namespace

std::unique_ptr<Decoder> open_png_animation(Source& source, const StoredHeader& header,
                                            std::vector<PngFrame> frames, bool as_pillow) {
  return std::make_unique<PngAnimation>(source, header, std::move(frames), as_pillow);
}

}  // namespace halfpixel::io
