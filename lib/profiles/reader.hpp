// How a library opens image files, as data. lib/io follows it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

/// The choices that a codec itself has to make.
struct Decoding {
  /// The colour of a GIF's transparent pixels: their entry's, the background's, or black.
  enum class Backdrop : std::uint8_t { entry, background, black };

  /// JPEG's fast integer transform, in place of the accurate one.
  bool fast_transform = false;
  /// The codec makes the grey: a JPEG's own luma, or libpng's, which heeds gamma.
  bool makes_gray = false;
  /// Samples of 5, 6 or 9 to 15 bits are shifted to the top of their type.
  bool shifts_samples = false;
  /// Samples of 9 to 15 bits are stretched to 16.
  bool stretches_samples = false;
  /// Raw Netpbm samples stay as they are, and plain ones are stretched by truncation.
  bool ignores_maxval = false;
  /// The bits that a BMP or TGA pixel has to spare are alpha, whatever the header says.
  bool spare_bits_are_alpha = false;
  /// An animation's frames are put together as Pillow does it, and not as viewers do.
  bool animates_as_pillow = false;
  Backdrop backdrop = Backdrop::entry;
};

/// The defaults are halfpixel's own way.
struct ReadingRules {
  /// `by_any` also heeds XMP, and the EXIF in a PNG's text chunks.
  enum class Turning : std::uint8_t { never, by_tag, by_any };
  enum class Channels : std::uint8_t { stored, rgb, gray };
  /// How wider samples become bytes. `high_byte` and `scaled` take 16 bits, and `unit` takes 0..1.
  /// `truncated` and `rounded` keep the value, and clip it.
  enum class Narrowing : std::uint8_t { none, high_byte, scaled, unit, truncated, rounded };
  /// A ramp has each level at its own index.
  enum class Palettes : std::uint8_t { colors, gray_if_ramp, gray_if_gray, indices };
  /// The first three make RGB, with the product of ink and black rounded, truncated, or divided by
  /// 256. `complemented` gives four channels in which zero is full ink.
  enum class Inks : std::uint8_t { rounded, truncated, shifted, complemented };
  /// Whether a transparent colour becomes an alpha channel. One that is `remembered` outlasts the
  /// reader's conversions, as its stored low bytes, and becomes alpha when the caller converts the
  /// image.
  enum class Keys : std::uint8_t { alpha, alpha_in_color, ignored, remembered };
  enum class GrayAlpha : std::uint8_t { kept, dropped, rgba, rgba_if_16_bits };

  Decoding decoding;
  Turning turning = Turning::by_any;
  Channels channels = Channels::stored;
  /// Rec. 601, in so many bits.
  int gray_bits = 14;
  Narrowing narrows_gray = Narrowing::none;
  /// Grey with alpha counts as colour here.
  Narrowing narrows_color = Narrowing::none;
  /// For grey that `--color` spreads over three channels.
  Narrowing narrows_spread_gray = Narrowing::none;
  /// The types of grey that become int32.
  std::vector<DType> widens;
  Palettes palettes = Palettes::colors;
  bool drops_palette_alpha = false;
  Inks inks = Inks::rounded;
  bool inks_gain_alpha = false;
  Keys keys = Keys::alpha;
  GrayAlpha gray_alpha = GrayAlpha::kept;
  /// Colours of 8 bits come multiplied by their alpha.
  bool premultiplies = false;
  /// Channels that are neither colours nor alpha are left out.
  bool drops_bands = false;
  /// The library's own resize works on indices, bits and inks, and takes nearest for the first two.
  bool resizes_as_stored = false;
};

struct Reader {
  struct Exception {
    /// As io::name_of gives them.
    std::vector<std::string_view> formats;
    void (*change)(ReadingRules&);
  };

  /// The value of --reader.
  std::string_view name;
  ReadingRules rules;
  std::vector<Exception> exceptions;
};

std::span<const Reader> pillow_readers();
std::span<const Reader> opencv_readers();
std::span<const Reader> torchvision_readers();
std::span<const Reader> tf_readers();

}  // namespace halfpixel
