#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <memory>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"

namespace halfpixel::io {
namespace {

using Mux = std::unique_ptr<WebPMux, void (*)(WebPMux*)>;

/// libwebp's scale of effort runs to 9.
constexpr int lossless_effort = 3;

WebPData data_of(std::string_view bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

std::string_view text_of(WebPData data) {
  return {reinterpret_cast<const char*>(data.bytes), data.size};
}

/// Returns the number of frames, which is zero unless it is an animation.
std::int64_t read_webp_chunks(std::string_view file, Header& image) {
  Cursor header(file, std::endian::little);
  const std::size_t size = header.seek(4).number(4);
  Cursor at(header.take(size), std::endian::little);
  at.take(4);
  std::string_view exif;
  std::string_view xmp;
  std::int64_t frames = 0;
  while (at.rest().size() >= 8) {
    const std::string_view name = at.take(4);
    const std::string_view data = at.take(at.number(4));
    if (name == "ANMF") ++frames;
    if (name == "ICCP") image.color_space.icc = data;
    if (name == "EXIF") exif = data;
    if (name == "XMP ") xmp = data;
    if (data.size() % 2 != 0 && !at.rest().empty()) at.take(1);
  }
  image.orientation = exif_orientation(exif, xmp);
  return frames;
}

void fill_picture(WebPPicture& picture, const Tensor& image) {
  const std::int64_t channels = channels_of(image.shape());
  const int step = channels <= 2 ? 0 : 1;
  const auto* pixel = image.data<std::uint8_t>();
  for (std::int64_t y = 0; y < picture.height; ++y) {
    std::uint32_t* const row = picture.argb + (y * picture.argb_stride);
    for (int x = 0; x < picture.width; ++x, pixel += channels) {
      const unsigned alpha = channels % 2 == 0 ? pixel[channels - 1] : 255;
      row[x] = alpha << 24U | pixel[0] << 16U | pixel[step] << 8U | pixel[2 * step];
    }
  }
}

std::string with_chunk(std::string_view file, const char* name, std::string_view data) {
  const WebPData plain = data_of(file);
  const WebPData chunk = data_of(data);
  const Mux mux(WebPMuxCreate(&plain, 0), WebPMuxDelete);
  WebPData whole{};
  const std::unique_ptr<WebPData, void (*)(WebPData*)> owner(&whole, WebPDataClear);
  if (WebPMuxSetChunk(mux.get(), name, &chunk, 0) != WEBP_MUX_OK ||
      WebPMuxAssemble(mux.get(), &whole) != WEBP_MUX_OK) {
    fail("cannot add the ", name, " chunk to the WebP");
  }
  return std::string(text_of(whole));
}

class WebpDecoder final : public Decoder {
 public:
  WebpDecoder(Source& source, const DecodeOptions& options) : data_(data_of(source.whole())) {
    if (const std::int64_t frames = read_webp_chunks(text_of(data_), header_); frames > 0)
      frame_ = declare_frames(frames, "an animated WebP", options);
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(data_.bytes, data_.size, &features) != VP8_STATUS_OK)
      fail("damaged WebP header");
    declare(DType::uint8, features.height, features.width, features.has_alpha != 0 ? 4 : 3,
            options);
    block_rows_ = rows();
  }

 private:
  void decode_frame(std::byte* to) const {
    const std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> animation(
        WebPAnimDecoderNew(&data_, nullptr), WebPAnimDecoderDelete);
    std::uint8_t* rgba = nullptr;
    int time = 0;
    for (std::int64_t k = 0; k <= *frame_; ++k) {
      if (!animation || WebPAnimDecoderGetNext(animation.get(), &rgba, &time) == 0)
        fail("damaged WebP");
    }
    const Shape& shape = header_.shape;
    copy({rgba, DType::uint8, shape, {4 * shape[1], 4, 1}}, {to, DType::uint8, shape});
  }

  void decode(std::int64_t /*first*/, std::int64_t count, std::byte* to) override {
    if (frame_) return decode_frame(to);
    const auto decode_into = header_.shape[2] == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    if (decode_into(data_.bytes, data_.size, reinterpret_cast<std::uint8_t*>(to),
                    count * row_bytes(), static_cast<int>(row_bytes())) == nullptr) {
      fail("damaged WebP");
    }
  }

  WebPData data_;
  /// Of an animation.
  std::optional<std::int64_t> frame_;
};

Encoded encode_webp(const Tensor& image, const WriteOptions& options) {
  const Shape& shape = image.shape();
  WebPConfig config;
  WebPPicture picture;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
    fail("libwebp is of another version");
  const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> owner(&picture, WebPPictureFree);
  if (options.quality) {
    config.quality = static_cast<float>(*options.quality);
  } else {
    WebPConfigLosslessPreset(&config, lossless_effort);
    config.exact = 1;  // Keeps the colours under transparent pixels.
  }

  std::string file;
  picture.use_argb = 1;
  picture.height = static_cast<int>(shape[0]);
  picture.width = static_cast<int>(shape[1]);
  picture.custom_ptr = &file;
  picture.writer = [](const std::uint8_t* data, std::size_t count, const WebPPicture* self) -> int {
    return try_append(*static_cast<std::string*>(self->custom_ptr), data, count);
  };
  if (WebPPictureAlloc(&picture) == 0) throw std::bad_alloc();
  fill_picture(picture, image);
  if (WebPEncode(&config, &picture) == 0)
    fail("cannot encode as WebP: error ", int{picture.error_code});
  if (!options.color_space.icc.empty()) file = with_chunk(file, "ICCP", options.color_space.icc);
  if (options.orientation.turns()) file = with_chunk(file, "EXIF", exif_block(options.orientation));
  return {std::move(file)};
}

}  // namespace

extern constexpr Codec webp_codec{
    .name = "WebP",
    .extensions = {"webp"},
    .recognizes =
        [](std::string_view head) { return head.starts_with("RIFF") && has_at(head, 8, "WEBP"); },
    .open = open_as<WebpDecoder>,
    .encode = encode_webp,
    .holds = {.longest_side = WEBP_MAX_DIMENSION,
              .gray = false,
              .alpha = true,
              .icc = true,
              .orientation = true},
    .loss = Loss::with_quality,
};

}  // namespace halfpixel::io
