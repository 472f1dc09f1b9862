#include <gif_lib.h>

#include <algorithm>

#include "io/bytes.hpp"
#include "io/codec.hpp"

namespace halfpixel::io {
namespace {

void skip_sub_blocks(Cursor& at) {
  while (const unsigned size = at.number(1)) at.take(size);
}

/// `rest` starts at the first frame's pixels. The closing byte may be missing, and anything may
/// follow it, which giflib would refuse.
void check_single_frame(std::string_view rest) {
  Cursor at(rest, std::endian::little);
  skip_sub_blocks(at);
  while (!at.rest().empty()) {
    const unsigned block = at.number(1);
    if (block == ',') refuse_frames("an animated GIF");
    if (block == 0) continue;
    if (block != '!') break;
    at.take(1);
    skip_sub_blocks(at);
  }
}

class GifDecoder final : public Decoder {
 public:
  GifDecoder(Source& source, const DecodeOptions& options) : rest_(source.whole()) {
    int error = 0;
    gif_.reset(DGifOpen(this, read_bytes, &error));
    if (!gif_) refuse(error);
    const int transparent = find_frame();
    check_single_frame(rest_);
    // A frame that reaches past the screen enlarges it, as in Pillow.
    const GifImageDesc& frame = gif_->Image;
    declare(DType::uint8, std::max(gif_->SHeight, frame.Top + frame.Height),
            std::max(gif_->SWidth, frame.Left + frame.Width), 1, options);
    block_rows_ = rows();
    header_.samples = Samples::indices;
    header_.palette = palette(transparent, options.backdrop);
    if (options.backdrop == Decoding::Backdrop::background) uncovered_ = gif_->SBackGroundColor;
    if (transparent != NO_TRANSPARENT_COLOR) uncovered_ = transparent;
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

  /// Reads up to the first frame's pixels, and returns its transparent index.
  int find_frame() {
    GraphicsControlBlock control{.TransparentColor = NO_TRANSPARENT_COLOR};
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
        DGifExtensionToGCB(block[0], block + 1, &control);
      }
      while (block != nullptr) check(DGifGetExtensionNext(gif_.get(), &block));
    }
    check(DGifGetImageDesc(gif_.get()));
    return control.TransparentColor;
  }

  [[nodiscard]] Palette palette(int transparent, Decoding::Backdrop backdrop) const {
    const auto color_in = [](const ColorMapObject* table, int index) -> Rgba {
      const auto level = static_cast<std::uint8_t>(index);
      if (table == nullptr) return {level, level, level, 255};
      if (index >= table->ColorCount) return {0, 0, 0, 255};
      return {table->Colors[index].Red, table->Colors[index].Green, table->Colors[index].Blue, 255};
    };
    const ColorMapObject* const table =
        gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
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

  void decode(std::int64_t /*first*/, std::int64_t count, std::byte* to) override {
    const GifImageDesc& frame = gif_->Image;
    const std::int64_t width = header_.shape[1];
    auto* const pixels = reinterpret_cast<GifPixelType*>(to);
    if (frame.Width != width || frame.Height != count)
      std::fill_n(pixels, count * width, uncovered_);
    const auto read_pass = [&](int start, int step) {
      for (int y = start; y < frame.Height && frame.Width > 0; y += step) {
        check(
            DGifGetLine(gif_.get(), pixels + ((frame.Top + y) * width) + frame.Left, frame.Width));
      }
    };
    read_pass(0, frame.Interlace ? 8 : 1);
    for (int step = 8; frame.Interlace && step > 1; step /= 2) read_pass(step / 2, step);
  }

  std::string_view rest_;
  std::unique_ptr<GifFileType, Close> gif_;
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
