#include <gif_lib.h>

#include <algorithm>
#include <cstring>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/formats/canvas.hpp"

namespace halfpixel::io {
namespace {

void skip_sub_blocks(Cursor& at) {
  while (const unsigned size = at.number(1)) at.take(size);
}

/// `rest` starts at the first frame's pixels. The closing byte may be missing, and anything may
/// follow it, which giflib would refuse.
std::int64_t count_frames(std::string_view rest) {
  constexpr unsigned has_color_table = 0x80;
  Cursor at(rest, std::endian::little);
  skip_sub_blocks(at);
  std::int64_t count = 1;
  while (!at.rest().empty()) {
    const unsigned block = at.number(1);
    if (block == 0) continue;
    if (block == ',') {
      ++count;
      at.take(8);
      if (const unsigned flags = at.number(1); (flags & has_color_table) != 0)
        at.take(std::size_t{6} << (flags & 7U));
    } else if (block != '!') {
      break;
    }
    at.take(1);
    skip_sub_blocks(at);
  }
  return count;
}

Rgba color_in(const ColorMapObject* table, int index) {
  const auto level = static_cast<std::uint8_t>(index);
  if (table == nullptr) return {level, level, level, 255};
  if (index >= table->ColorCount) return {0, 0, 0, 255};
  return {table->Colors[index].Red, table->Colors[index].Green, table->Colors[index].Blue, 255};
}

class GifDecoder final : public Decoder {
 public:
  GifDecoder(Source& source, const DecodeOptions& options)
      : rest_(source.whole()), as_pillow_(options.animates_as_pillow) {
    int error = 0;
    gif_.reset(DGifOpen(this, read_bytes, &error));
    if (!gif_) refuse(error);
    find_frame();
    wanted_ = declare_frames(count_frames(rest_), "an animated GIF", options);
    const int transparent = control_.TransparentColor;
    // Each frame may have its own palette, so a later one is colours, as in Pillow.
    const int colors = transparent == NO_TRANSPARENT_COLOR ? 3 : 4;
    // A frame that reaches past the screen enlarges it, as in Pillow.
    const GifImageDesc& frame = gif_->Image;
    declare(DType::uint8, std::max(gif_->SHeight, frame.Top + frame.Height),
            std::max(gif_->SWidth, frame.Left + frame.Width), wanted_ == 0 ? 1 : colors, options);
    block_rows_ = rows();
    if (options.backdrop == Decoding::Backdrop::background) uncovered_ = gif_->SBackGroundColor;
    if (transparent != NO_TRANSPARENT_COLOR) uncovered_ = transparent;
    if (wanted_ > 0) return;
    header_.samples = Samples::indices;
    header_.palette = palette(transparent, options.backdrop);
  }

 private:
  struct Close {
    void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
  };

  static int read_bytes(GifFileType* gif, GifByteType* to, int count) {
    auto& self = *static_cast<GifDecoder*>(gif->UserData);
    const std::size_t done = self.rest_.copy(reinterpret_cast<char*>(to), count);
    self.rest_.remove_prefix(done);
    return static_cast<int>(done);
  }

  [[noreturn]] void refuse(int error) const {
    if (rest_.empty()) fail_truncated();
    const char* const reason = GifErrorString(error);
    fail("damaged GIF: ", reason == nullptr ? "no image" : reason);
  }

  void check(int status) const {
    if (status == GIF_ERROR) refuse(gif_->Error);
  }

  /// Reads up to the next frame's pixels.
  void find_frame() {
    control_ = {.TransparentColor = NO_TRANSPARENT_COLOR};
    for (;;) {
      while (rest_.starts_with('\0')) rest_.remove_prefix(1);
      GifRecordType record = UNDEFINED_RECORD_TYPE;
      check(DGifGetRecordType(gif_.get(), &record));
      if (record == IMAGE_DESC_RECORD_TYPE) break;
      if (record != EXTENSION_RECORD_TYPE) fail("the GIF has no image");
      int label = 0;
      GifByteType* block = nullptr;
      check(DGifGetExtension(gif_.get(), &label, &block));
      if (label == GRAPHICS_EXT_FUNC_CODE && block != nullptr) {
        DGifExtensionToGCB(block[0], block + 1, &control_);
      }
      while (block != nullptr) check(DGifGetExtensionNext(gif_.get(), &block));
    }
    check(DGifGetImageDesc(gif_.get()));
  }

  [[nodiscard]] const ColorMapObject* color_table() const {
    return gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
  }

  [[nodiscard]] Palette palette(int transparent, Decoding::Backdrop backdrop) const {
    const ColorMapObject* const table = color_table();
    Palette palette{.has_alpha = transparent != NO_TRANSPARENT_COLOR};
    const int count = std::max(table == nullptr ? 256 : table->ColorCount, transparent + 1);
    for (int index = 0; index < count; ++index) palette.colors.push_back(color_in(table, index));
    if (palette.has_alpha) {
      Rgba& hidden = palette.colors[transparent];
      if (backdrop != Decoding::Backdrop::entry) hidden = {};
      if (backdrop == Decoding::Backdrop::background && gif_->SColorMap != nullptr) {
        hidden = color_in(gif_->SColorMap, gif_->SBackGroundColor);
      }
      hidden[3] = 0;
    }
    return palette;
  }

  /// Reads the frame's rows into the places that `place_of(y)` gives, calling `done(y)` for each.
  void read_frame(const auto& place_of, const auto& done) {
    const GifImageDesc& frame = gif_->Image;
    const auto read_pass = [&](int start, int step) {
      for (int y = start; y < frame.Height && frame.Width > 0; y += step) {
        check(DGifGetLine(gif_.get(), place_of(y), frame.Width));
        done(y);
      }
    };
    read_pass(0, frame.Interlace ? 8 : 1);
    for (int step = 8; frame.Interlace && step > 1; step /= 2) read_pass(step / 2, step);
  }

  [[nodiscard]] Canvas::Pixel pixel_of(int index) const {
    const ColorMapObject* const table = color_table();
    const bool takes_first = as_pillow_ && table != nullptr && index >= table->ColorCount;
    Rgba color = color_in(table, takes_first ? 0 : index);
    if (index == control_.TransparentColor) color[3] = 0;
    const auto bytes = std::as_bytes(std::span(color)).first(header_.shape[2]);
    return {bytes.begin(), bytes.end()};
  }

  void draw_frame(Canvas& canvas, bool is_first) {
    using Disposal = Canvas::Frame::Disposal;
    const GifImageDesc& frame = gif_->Image;
    const int transparent = control_.TransparentColor;
    Disposal disposal = Disposal::keep;
    if (!as_pillow_ || control_.DisposalMode != DISPOSAL_UNSPECIFIED)
      disposal_ = control_.DisposalMode;
    if (disposal_ == DISPOSE_BACKGROUND) disposal = Disposal::clear;
    const bool has_nothing_before = as_pillow_ && is_first && transparent == NO_TRANSPARENT_COLOR;
    if (disposal_ == DISPOSE_PREVIOUS && !has_nothing_before) disposal = Disposal::restore;
    canvas.start(
        {{frame.Top, frame.Top + frame.Height},
         {frame.Left, frame.Left + frame.Width},
         disposal,
         pixel_of(transparent == NO_TRANSPARENT_COLOR ? gif_->SBackGroundColor : transparent)});
    std::array<Rgba, 256> colors;
    for (int index = 0; index < 256; ++index) colors[index] = color_in(color_table(), index);
    std::vector<GifPixelType> row(frame.Width);
    read_frame([&](int) { return row.data(); },
               [&](int y) {
                 canvas.draw_row(y, [&](std::int64_t x, std::byte* pixel) {
                   if (row[x] != transparent)
                     std::memcpy(pixel, colors[row[x]].data(), header_.shape[2]);
                 });
               });
  }

  void decode(std::int64_t /*first*/, std::int64_t count, std::byte* to) override {
    const GifImageDesc& frame = gif_->Image;
    const std::int64_t width = header_.shape[1];
    if (wanted_ > 0) {
      Canvas canvas(to, count, width, pixel_of(uncovered_));
      draw_frame(canvas, true);
      for (std::int64_t k = 0; k < wanted_; ++k) {
        find_frame();
        draw_frame(canvas, false);
      }
      return;
    }
    auto* const pixels = reinterpret_cast<GifPixelType*>(to);
    if (frame.Width != width || frame.Height != count)
      std::fill_n(pixels, count * width, uncovered_);
    read_frame([&](int y) { return pixels + ((frame.Top + y) * width) + frame.Left; }, [](int) {});
  }

  std::string_view rest_;
  bool as_pillow_;
  int disposal_ = DISPOSAL_UNSPECIFIED;
  std::unique_ptr<GifFileType, Close> gif_;
  GraphicsControlBlock control_{};
  std::int64_t wanted_ = 0;
  GifPixelType uncovered_ = 0;
};

}  // namespace

extern constexpr Codec gif_codec{
    .name = "GIF",
    .extensions = {"gif"},
    .recognizes = [](std::string_view head) { return head.starts_with("GIF8"); },
    .open = open_as<GifDecoder>,
    .quantizes_photos = true,
};

}  // namespace halfpixel::io
