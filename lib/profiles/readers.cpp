// What each library does to each kind of file. tests/cli/test_readers.py holds them to it.
#include "profiles/reader.hpp"

namespace halfpixel {
namespace {

using Rules = ReadingRules;
using Backdrop = Decoding::Backdrop;
using Channels = Rules::Channels;
using GrayAlpha = Rules::GrayAlpha;
using Inks = Rules::Inks;
using Keys = Rules::Keys;
using Narrowing = Rules::Narrowing;
using Palettes = Rules::Palettes;
using Turning = Rules::Turning;

/// Image.open
Reader pillow_reader() {
  return {"pillow",
          {.decoding = {.animates_as_pillow = true},
           .turning = Turning::never,
           .narrows_color = Narrowing::high_byte,
           .narrows_spread_gray = Narrowing::truncated,
           .keys = Keys::remembered,
           .drops_bands = true,
           .resizes_as_stored = true},
          {{{"PNG"}, [](Rules& rules) { rules.gray_alpha = GrayAlpha::rgba_if_16_bits; }},
           {{"TIFF"},
            [](Rules& rules) {
              rules.turning = Turning::by_any;
              rules.widens = {DType::int16, DType::int64};
            }},
           {{"GIF"}, [](Rules& rules) { rules.palettes = Palettes::gray_if_ramp; }},
           {{"TGA"},
            [](Rules& rules) {
              rules.decoding.spare_bits_are_alpha = true;
              rules.keys = Keys::ignored;
            }},
           {{"PGM"}, [](Rules& rules) { rules.widens = {DType::uint16}; }},
           {{"PPM"}, [](Rules& rules) { rules.narrows_color = Narrowing::scaled; }},
           {{"PAM"}, [](Rules& rules) { rules.narrows_color = Narrowing::none; }}}};
}

/// load_image: Image.open, exif_transpose and convert("RGB").
Reader transformers() {
  Reader reader = pillow_reader();
  reader.name = "transformers";
  reader.rules.turning = Turning::by_any;
  reader.rules.channels = Channels::rgb;
  reader.rules.narrows_gray = Narrowing::truncated;
  reader.rules.resizes_as_stored = false;
  reader.exceptions.push_back(
      {{"PAM"}, [](Rules& rules) { rules.narrows_color = Narrowing::high_byte; }});
  return reader;
}

/// What all of imread's flags share.
Reader imread(std::string_view name) {
  return {name,
          {.decoding = {.shifts_samples = true,
                        .ignores_maxval = true,
                        .backdrop = Backdrop::background},
           .turning = Turning::by_tag,
           .inks = Inks::shifted,
           .gray_alpha = GrayAlpha::rgba},
          {{{"BMP"}, [](Rules& rules) { rules.palettes = Palettes::gray_if_gray; }},
           {{"GIF", "WebP"}, [](Rules& rules) { rules.gray_bits = 15; }},
           {{"TIFF"}, [](Rules& rules) {
              rules.turning = Turning::by_tag;
              rules.inks = Inks::truncated;
              rules.premultiplies = true;
            }}}};
}

Reader imread_as_bytes(std::string_view name, Channels channels) {
  Reader reader = imread(name);
  reader.rules.channels = channels;
  reader.rules.decoding.makes_gray = channels == Channels::gray;
  reader.rules.narrows_gray = reader.rules.narrows_color = Narrowing::high_byte;
  reader.exceptions.insert(
      reader.exceptions.end(),
      {{{"TIFF"}, [](Rules& rules) { rules.narrows_color = Narrowing::scaled; }},
       {{"PFM"},
        [](Rules& rules) { rules.narrows_gray = rules.narrows_color = Narrowing::rounded; }},
       {{"HDR"}, [](Rules& rules) { rules.narrows_color = Narrowing::unit; }}});
  // A PFM keeps its channels.
  if (channels == Channels::rgb)
    reader.exceptions.push_back({{"PFM"}, [](Rules& rules) { rules.channels = Channels::stored; }});
  return reader;
}

Reader imread_unchanged() {
  Reader reader = imread("opencv-unchanged");
  reader.rules.turning = Turning::never;
  reader.rules.keys = Keys::alpha_in_color;
  reader.exceptions.push_back({{"TIFF"}, [](Rules& rules) {
                                 rules.drops_palette_alpha = true;
                                 rules.inks_gain_alpha = true;
                                 rules.gray_alpha = GrayAlpha::dropped;
                               }});
  return reader;
}

/// decode_image. A format that it does not open is read natively.
Reader torchvision() {
  return {"torchvision",
          {},
          {{{"JPEG", "PNG", "WebP"}, [](Rules& rules) { rules.turning = Turning::never; }},
           {{"JPEG"}, [](Rules& rules) { rules.inks = Inks::complemented; }},
           {{"PNG"},
            [](Rules& rules) {
              rules.palettes = Palettes::indices;
              rules.keys = Keys::ignored;
            }},
           {{"GIF"}, [](Rules& rules) {
              rules.decoding.backdrop = Backdrop::background;
              rules.drops_palette_alpha = true;
            }}}};
}

/// The same for tf.io.decode_image.
Reader tf() {
  return {"tf",
          {},
          {{{"JPEG", "PNG", "WebP"}, [](Rules& rules) { rules.turning = Turning::never; }},
           {{"JPEG"},
            [](Rules& rules) {
              rules.decoding.fast_transform = true;
              rules.inks = Inks::truncated;
            }},
           {{"PNG"},
            [](Rules& rules) {
              rules.narrows_gray = rules.narrows_color = Narrowing::high_byte;
              rules.keys = Keys::ignored;
            }},
           {{"BMP"},
            [](Rules& rules) {
              rules.decoding.spare_bits_are_alpha = true;
              rules.palettes = Palettes::indices;
            }},
           {{"GIF"}, [](Rules& rules) {
              rules.decoding.backdrop = Backdrop::black;
              rules.drops_palette_alpha = true;
            }}}};
}

/// With channels=1, which it takes for JPEG and PNG.
Reader tf_gray() {
  Reader reader = tf();
  reader.name = "tf-gray";
  reader.rules.channels = Channels::gray;
  reader.rules.decoding.makes_gray = true;
  reader.rules.narrows_gray = reader.rules.narrows_color = Narrowing::high_byte;
  return reader;
}

}  // namespace

std::span<const Reader> pillow_readers() {
  static const std::vector<Reader> readers{pillow_reader(), transformers()};
  return readers;
}

std::span<const Reader> opencv_readers() {
  static const std::vector<Reader> readers{imread_as_bytes("opencv", Channels::rgb),
                                           imread_as_bytes("opencv-gray", Channels::gray),
                                           imread_unchanged(), imread("opencv-auto")};
  return readers;
}

std::span<const Reader> torchvision_readers() {
  static const Reader reader = torchvision();
  return {&reader, 1};
}

std::span<const Reader> tf_readers() {
  static const std::vector<Reader> readers{tf(), tf_gray()};
  return readers;
}

}  // namespace halfpixel
