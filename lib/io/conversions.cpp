#include "io/conversions.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/element.hpp"

namespace halfpixel::io {
namespace {

using Byte = std::uint8_t;
using Word = std::uint16_t;

/// Calls `work` with a zero of the type, which is uint8 or uint16.
void with_sample(DType dtype, const auto& work) {
  if (dtype == DType::uint8) {
    work(Byte{});
  } else {
    work(Word{});
  }
}

/// Calls `work` with the count, as a constant where it is small.
void with_count(std::int64_t count, const auto& work) {
  switch (count) {
    case 1: work(std::integral_constant<std::int64_t, 1>{}); break;
    case 3: work(std::integral_constant<std::int64_t, 3>{}); break;
    default: work(count);
  }
}

double white_of(DType dtype) { return is_float(dtype) ? 1 : range_of(dtype).highest; }

/// For a conversion after which other samples may have its value.
void leave_nodata_behind(Metadata& metadata) {
  if (std::exchange(metadata.nodata, {})) metadata.left_behind.emplace_back("the no-data value");
}

std::array<Rgba, 256> every_color(const Palette& palette) {
  std::array<Rgba, 256> colors;
  colors.fill({0, 0, 0, 255});
  std::ranges::copy(palette.colors, colors.begin());
  return colors;
}

}  // namespace

void Conversions::add(DType dtype, std::int64_t channels, Work work) {
  header.dtype = dtype;
  header.shape = image_shape(header.shape[0], header.shape[1], channels);
  steps_.push_back({channels * size_of(dtype), std::move(work)});
}

template <class From, class To, class Change>
void Conversions::add_each(DType dtype, std::int64_t channels, Change change) {
  add(dtype, channels,
      [change, in = this->channels(), out = channels](const std::byte* from, std::byte* to,
                                                      std::int64_t pixels) {
        // Copies, which the compiler knows that no store changes.
        const auto [own_change, from_step, to_step] = std::tuple(change, in, out);
        for (std::int64_t k = 0; k < pixels; ++k) {
          own_change(reinterpret_cast<const From*>(from) + (k * from_step),
                     reinterpret_cast<To*>(to) + (k * to_step));
        }
      });
}

void Conversions::run(const Tensor& rows, std::byte* to) const {
  const std::int64_t pixels = rows.shape()[0] * rows.shape()[1];
  Tensor last;
  for (const Step& step : steps_) {
    const bool ends = &step == &steps_.back();
    Tensor next(DType::uint8, {ends ? 0 : pixels * step.pixel_bytes});
    step.work(&step == &steps_.front() ? rows.data() : last.data(), ends ? to : next.data(),
              pixels);
    last = std::move(next);
  }
}

void Conversions::select(const std::vector<int>& channels) {
  const DType dtype = header.dtype;
  const std::int64_t count = std::ssize(channels);
  if (dtype == DType::uint8 && count == 3 && channels[2] != opaque) {
    add_each<Byte, Byte>(
        dtype, 3, [a = channels[0], b = channels[1], c = channels[2]](const Byte* from, Byte* to) {
          to[0] = from[a];
          to[1] = from[b];
          to[2] = from[c];
        });
    return;
  }
  add(dtype, count,
      [=, in = this->channels()](const std::byte* from, std::byte* to, std::int64_t pixels) {
        const std::int64_t size = size_of(dtype);
        Tensor white(dtype, {1});
        white.set(0, white_of(dtype));
        for (std::int64_t k = 0; k < count; ++k) {
          copy(channels[k] == opaque
                   ? View(white.data(), dtype, {pixels}, {0})
                   : View(from + (channels[k] * size), dtype, {pixels}, {in * size}),
               {to + (k * size), dtype, {pixels}, {count * size}});
        }
      });
}

void Conversions::stretch(DType dtype) {
  const unsigned maxval = std::exchange(header.maxval, 0);
  std::vector<Word> table(header.dtype == DType::uint8 ? 1U << 8U : 1U << 16U);
  const double white = white_of(dtype);
  for (unsigned level = 0; level <= maxval; ++level) {
    table[level] = static_cast<Word>(std::rint(static_cast<double>(level) / maxval * white));
  }
  for (Word& level : header.transparent) level = table[level];
  if (header.nodata) header.nodata = std::rint(*header.nodata / maxval * white);
  if (header.dtype == DType::uint8 && channels() == 1 && 255 % maxval == 0) {
    add(dtype, 1,
        [factor = 255 / maxval](const std::byte* from, std::byte* to, std::int64_t pixels) {
          std::transform(from, from + pixels, to,
                         [factor](std::byte level) { return std::byte(Byte(level) * factor); });
        });
    return;
  }
  with_sample(header.dtype, [&]<class From>(From) {
    with_sample(dtype, [&]<class To>(To) {
      add(dtype, channels(),
          [table, count = channels()](const std::byte* from, std::byte* to, std::int64_t pixels) {
            const auto* const first = reinterpret_cast<const From*>(from);
            std::transform(first, first + (pixels * count), reinterpret_cast<To*>(to),
                           [levels = table.data()](From level) { return levels[level]; });
          });
    });
  });
}

void Conversions::narrow(ReadingRules::Narrowing how) {
  using enum ReadingRules::Narrowing;
  const DType dtype = header.dtype;
  for (Word& level : header.transparent) level &= 0xffU;
  leave_nodata_behind(header);
  add(DType::uint8, channels(),
      [=, count = channels()](const std::byte* from, std::byte* to, std::int64_t pixels) {
        const auto* const words = reinterpret_cast<const Word*>(from);
        auto* const bytes = reinterpret_cast<Byte*>(to);
        const std::int64_t samples = pixels * count;
        if (how == high_byte) {
          std::transform(words, words + samples, bytes, [](Word level) { return level >> 8U; });
        } else if (how == scaled) {
          std::transform(words, words + samples, bytes,
                         [](Word level) { return (level + 128) / 257; });
        } else {
          for (std::int64_t k = 0; k < samples; ++k) {
            const float value =
                static_cast<float>(load_element(from, dtype, k)) * (how == unit ? 255.0F : 1.0F);
            const float level = value > 0 ? std::min(value, 255.0F) : 0;
            bytes[k] = static_cast<Byte>(how == truncated ? level : std::rint(level));
          }
        }
      });
}

void Conversions::widen_to_int32() {
  add(DType::int32, 1,
      [dtype = header.dtype](const std::byte* from, std::byte* to, std::int64_t pixels) {
        for (std::int64_t k = 0; k < pixels; ++k) {
          reinterpret_cast<std::int32_t*>(to)[k] =
              static_cast<std::int32_t>(static_cast<std::int64_t>(load_element(from, dtype, k)));
        }
      });
}

void Conversions::clip_to_16_bits() {
  add_each<std::int32_t, Word>(DType::uint16, 1, [](const std::int32_t* from, Word* to) {
    *to = std::clamp(*from, 0, 0xffff);
  });
}

void Conversions::make_key_alpha() {
  std::array<Word, 3> key{};
  std::ranges::copy(std::exchange(header.transparent, {}), key.begin());
  const unsigned white =
      header.maxval != 0 ? header.maxval : static_cast<unsigned>(white_of(header.dtype));
  with_sample(header.dtype, [&]<class Sample>(Sample) {
    with_count(channels(), [&](auto colors) {
      add_each<Sample, Sample>(header.dtype, colors + 1, [=](const Sample* from, Sample* to) {
        bool hidden = true;
        for (std::int64_t k = 0; k < colors; ++k) {
          to[k] = from[k];
          hidden &= from[k] == key[k];
        }
        to[colors] = hidden ? 0 : white;
      });
    });
  });
}

void Conversions::premultiply() {
  add_each<Byte, Byte>(DType::uint8, 4, [](const Byte* from, Byte* to) {
    for (int k = 0; k < 3; ++k) to[k] = (from[k] * from[3] + 127) / 255;
    to[3] = from[3];
  });
}

/// Integers are truncated, as in Pillow.
void Conversions::unpremultiply() {
  const DType dtype = header.dtype;
  const std::int64_t colors = header.image_channels - 1;
  add(dtype, channels(),
      [=, count = channels()](const std::byte* from, std::byte* to, std::int64_t pixels) {
        const double white = white_of(dtype);
        const Store store{dtype, Rounding::toward_zero};
        std::copy_n(from, pixels * count * size_of(dtype), to);
        for (std::int64_t pixel = 0; pixel < pixels * count; pixel += count) {
          const double alpha = load_element(from, dtype, pixel + colors);
          if (alpha == 0 || alpha == white) continue;
          for (std::int64_t k = pixel; k < pixel + colors; ++k) {
            store_element(to, store, k, load_element(from, dtype, k) * white / alpha);
          }
        }
      });
}

void Conversions::expand_palette() {
  const std::array<Rgba, 256> colors = every_color(*header.palette);
  if (channels() == 2) {
    add_each<Byte, Byte>(DType::uint8, 4, [colors](const Byte* from, Byte* to) {
      std::memcpy(to, colors[from[0]].data(), 3);
      to[3] = from[1];
    });
  } else if (header.palette->has_alpha) {
    add_each<Byte, Byte>(DType::uint8, 4, [colors](const Byte* from, Byte* to) {
      std::memcpy(to, colors[*from].data(), 4);
    });
  } else {
    add_each<Byte, Byte>(DType::uint8, 3, [colors](const Byte* from, Byte* to) {
      std::memcpy(to, colors[*from].data(), 3);
    });
  }
  header.samples = Samples::levels;
  header.palette.reset();
  leave_nodata_behind(header);
}

void Conversions::take_palette_levels() {
  const std::array<Rgba, 256> colors = every_color(*header.palette);
  add_each<Byte, Byte>(DType::uint8, 1,
                       [colors](const Byte* from, Byte* to) { *to = colors[*from][0]; });
  const auto* const hidden =
      std::ranges::find(colors, 0, [](const Rgba& color) { return color[3]; });
  if (hidden != colors.end()) header.transparent = {(*hidden)[0]};
  header.samples = Samples::levels;
  header.palette.reset();
}

void Conversions::mix_inks(ReadingRules::Inks how) {
  using enum ReadingRules::Inks;
  header.samples = how == complemented ? Samples::bands : Samples::levels;
  with_sample(header.dtype, [&]<class Sample>(Sample) {
    constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
    if (how == complemented) {
      add_each<Sample, Sample>(header.dtype, 4, [](const Sample* from, Sample* to) {
        for (int k = 0; k < 4; ++k) to[k] = full - from[k];
      });
    } else if (how == shifted) {
      add_each<Sample, Sample>(header.dtype, 3, [](const Sample* from, Sample* to) {
        const std::uint32_t light = full - from[3];
        for (int k = 0; k < 3; ++k) to[k] = light - (from[k] * light / (full + 1));
      });
    } else {
      add_each<Sample, Sample>(
          header.dtype, 3, [bias = how == rounded ? full / 2 : 0](const Sample* from, Sample* to) {
            for (int k = 0; k < 3; ++k) to[k] = ((full - from[k]) * (full - from[3]) + bias) / full;
          });
    }
  });
}

void Conversions::make_gray(int bits) {
  const int whole = 1 << bits;
  const auto red = static_cast<int>(std::lround(0.299 * whole));
  const auto green = static_cast<int>(std::lround(0.587 * whole));
  add_each<Byte, Byte>(
      DType::uint8, 1, [=, blue = whole - red - green](const Byte* from, Byte* to) {
        *to = (from[0] * red + from[1] * green + from[2] * blue + whole / 2) >> bits;
      });
}

}  // namespace halfpixel::io
