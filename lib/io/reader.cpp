#include "io/reader.hpp"

#include <algorithm>
#include <numeric>

#include "plan/reading.hpp"

namespace halfpixel::io {
namespace {

using Rules = ReadingRules;
using Narrowing = Rules::Narrowing;

std::vector<int> first_channels(std::int64_t count) {
  std::vector<int> channels(count);
  std::iota(channels.begin(), channels.end(), 0);
  return channels;
}

bool stands_for_gray(const Palette& palette, Rules::Palettes rule) {
  for (std::size_t k = 0; k < palette.colors.size(); ++k) {
    const Rgba& color = palette.colors[k];
    if (color[0] != color[1] || color[0] != color[2]) return false;
    if (rule == Rules::Palettes::gray_if_ramp && color[0] != k) return false;
  }
  return rule == Rules::Palettes::gray_if_ramp || rule == Rules::Palettes::gray_if_gray;
}

/// The colour of the one entry that is transparent, if all others are opaque.
std::vector<std::uint16_t> key_of(const Palette& palette) {
  std::vector<Rgba> hidden = palette.colors;
  std::erase_if(hidden, [](const Rgba& color) { return color[3] == 255; });
  if (hidden.size() != 1 || hidden[0][3] != 0) return {};
  return {hidden[0].begin(), hidden[0].end() - 1};
}

/// Each method applies the rules on one matter.
class Reading {
 public:
  Reading(Conversions& image, const Rules& rules, Form form, std::vector<std::string>& losses)
      : image_(image), header_(image.header), rules_(rules), form_(form), losses_(losses) {}

  void apply() {
    if (header_.samples == Samples::indices && !settle_palette()) return;
    settle_bands();
    const Narrowing how = narrowing();
    settle_key();
    settle_depth(how);
    if (header_.samples == Samples::inks && !settle_inks()) return;
    settle_alpha();
    settle_channels();
    if (rules_.keys == Rules::Keys::remembered) recall_key();
    if (image_.channels() == 1 && std::ranges::count(rules_.widens, header_.dtype) != 0) {
      image_.widen_to_int32();
    }
    if (converts()) header_.bilevel = false;
  }

 private:
  [[nodiscard]] bool caller_converts() const {
    return form_ == Form::for_gray || form_ == Form::for_color;
  }

  /// Whether the caller or the reader asks the library for certain channels.
  [[nodiscard]] bool converts() const {
    return caller_converts() || rules_.channels != Rules::Channels::stored;
  }

  /// False if the samples stay indices.
  bool settle_palette() {
    if (rules_.drops_palette_alpha || rules_.channels != Rules::Channels::stored) {
      header_.palette->has_alpha = false;
      if (image_.channels() == 2) image_.select({0});
    }
    if (stands_for_gray(*header_.palette, rules_.palettes)) {
      image_.take_palette_levels();
    } else if (form_ == Form::unmixed && rules_.channels != Rules::Channels::gray) {
      return false;
    } else if (rules_.palettes == Rules::Palettes::indices && !converts()) {
      header_.samples = Samples::levels;
      header_.palette.reset();
    } else {
      if (rules_.keys == Rules::Keys::remembered && !header_.palette->has_alpha)
        header_.transparent = key_of(*header_.palette);
      image_.expand_palette();
    }
    return true;
  }

  void settle_key() {
    if (header_.transparent.empty() || rules_.keys == Rules::Keys::remembered) return;
    if (rules_.channels != Rules::Channels::stored) {
      header_.transparent.clear();
    } else if (converts() || rules_.keys == Rules::Keys::alpha ||
               (rules_.keys == Rules::Keys::alpha_in_color && image_.channels() == 3)) {
      image_.make_key_alpha();
    }
  }

  void recall_key() {
    if (header_.transparent.empty()) return;
    header_.transparent.resize(image_.channels(), header_.transparent[0]);
    if (caller_converts()) image_.make_key_alpha();
  }

  void settle_bands() {
    if (header_.samples != Samples::bands) return;
    // Libraries open RGB with any number of bands, but grey with only one, and no other types.
    const bool opens = header_.image_channels >= 3
                           ? header_.dtype == DType::uint8 || header_.dtype == DType::uint16
                           : image_.channels() == 2 && header_.dtype == DType::uint8;
    if (rules_.channels == Rules::Channels::stored && !(rules_.drops_bands && opens)) return;
    losses_.push_back(
        concat("keeps ", header_.image_channels, " of the ", image_.channels(), " channels"));
    image_.select(first_channels(header_.image_channels));
    header_.samples = Samples::levels;
  }

  [[nodiscard]] Narrowing narrowing() const {
    const bool is_16_bits = header_.dtype == DType::uint16 || header_.dtype == DType::int16;
    if (header_.dtype == DType::uint8) return Narrowing::none;
    Narrowing how = image_.channels() == 1 ? rules_.narrows_gray : rules_.narrows_color;
    if (image_.channels() == 1 && form_ == Form::for_color && how == Narrowing::none)
      how = rules_.narrows_spread_gray;
    // Where the library would not open the file, its samples stay as they are.
    const bool takes_16_bits = how == Narrowing::high_byte || how == Narrowing::scaled;
    return header_.samples == Samples::bands || (takes_16_bits && !is_16_bits) ? Narrowing::none
                                                                               : how;
  }

  void settle_depth(Narrowing how) {
    if (how == Narrowing::truncated || how == Narrowing::rounded || how == Narrowing::unit) {
      losses_.push_back(concat("clips ", header_.dtype, " to 8 bits"));
    } else if (how != Narrowing::none) {
      losses_.emplace_back("keeps 8 of the 16 bits");
    }
    if (rules_.gray_alpha == Rules::GrayAlpha::rgba_if_16_bits && header_.dtype == DType::uint16)
      spread_gray_alpha();
    const std::vector<std::uint16_t> stored_key = header_.transparent;
    if (header_.maxval != 0)
      image_.stretch(how == Narrowing::scaled ? DType::uint8 : header_.dtype);
    if (rules_.keys == Rules::Keys::remembered && !header_.bilevel)
      header_.transparent = stored_key;
    if (how == Narrowing::none || header_.dtype == DType::uint8) return;
    if (rules_.keys != Rules::Keys::remembered) header_.transparent.clear();
    image_.narrow(how);
  }

  void spread_gray_alpha() {
    if (header_.samples == Samples::levels && image_.channels() == 2) image_.select({0, 0, 0, 1});
  }

  /// False if the samples stay inks.
  bool settle_inks() {
    if (form_ == Form::unmixed && rules_.resizes_as_stored) return false;
    const bool overrules = converts() && rules_.inks == Rules::Inks::complemented;
    image_.mix_inks(overrules ? Rules::Inks::rounded : rules_.inks);
    if (rules_.inks_gain_alpha) image_.select({0, 1, 2, Conversions::opaque});
    return true;
  }

  void settle_alpha() {
    if (!rules_.premultiplies) {
      if (header_.premultiplied) image_.unpremultiply();
    } else if (!header_.premultiplied && header_.samples == Samples::levels &&
               header_.dtype == DType::uint8 && image_.channels() == 4) {
      image_.premultiply();
    }
  }

  void settle_channels() {
    if (header_.samples != Samples::levels) return;
    const std::int64_t channels = image_.channels();
    if (rules_.channels == Rules::Channels::rgb) {
      if (channels != 3) image_.select(channels == 4 ? std::vector{0, 1, 2} : std::vector{0, 0, 0});
    } else if (rules_.channels == Rules::Channels::gray && channels > 2) {
      if (header_.dtype != DType::uint8)
        fail("this reader makes grey only of 8 or 16 bits, not of ", header_.dtype);
      image_.make_gray(rules_.gray_bits);
    } else if (rules_.channels == Rules::Channels::gray ||
               rules_.gray_alpha == Rules::GrayAlpha::dropped) {
      if (channels == 2) image_.select({0});
    } else if (rules_.gray_alpha == Rules::GrayAlpha::rgba) {
      spread_gray_alpha();
    }
  }

  Conversions& image_;
  StoredHeader& header_;
  const Rules& rules_;
  Form form_;
  std::vector<std::string>& losses_;
};

}  // namespace

ReadingRules rules_of(std::string_view reader, Format format) {
  const Reader& found = find_reader(reader);
  Rules rules = found.rules;
  for (const Reader::Exception& exception : found.exceptions) {
    if (std::ranges::count(exception.formats, name_of(format)) != 0) exception.change(rules);
  }
  return rules;
}

Conversions conversions_for(const StoredHeader& stored, const ReadingRules& rules, Form form,
                            std::vector<std::string>& losses) {
  Conversions image(stored);
  if (stored.samples == Samples::array) return image;
  const bool holds_labels = stored.samples == Samples::indices || image.channels() == 1;
  if (form == Form::labels && holds_labels) {
    if (image.channels() == 2) image.select({0});
    image.header.transparent.clear();
  } else {
    Reading(image, rules, form, losses).apply();
  }
  return image;
}

}  // namespace halfpixel::io
