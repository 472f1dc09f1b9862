// The changes that readers make to the samples of a file, pixel by pixel.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "io/codec.hpp"

namespace halfpixel::io {

/// Each call adds a step, and makes `header` describe its result. No pixel is touched until `run`.
class Conversions {
 public:
  explicit Conversions(StoredHeader stored) : header(std::move(stored)) {}

  /// In `select`, a new channel that is opaque.
  static constexpr int opaque = -1;

  void select(const std::vector<int>& channels);
  /// Makes `maxval` the highest value of `dtype`.
  void stretch(DType dtype);
  void narrow(ReadingRules::Narrowing how);
  void widen_to_int32();
  /// From int32 grey.
  void clip_to_16_bits();
  void make_key_alpha();
  void premultiply();
  void unpremultiply();
  /// To RGB or RGBA.
  void expand_palette();
  /// For a palette of greys. A transparent entry becomes the transparent level.
  void take_palette_levels();
  void mix_inks(ReadingRules::Inks how);
  /// From uint8 RGB.
  void make_gray(int bits);

  [[nodiscard]] std::int64_t channels() const { return channels_of(header.shape); }
  [[nodiscard]] bool empty() const { return steps_.empty(); }

  /// Converts any number of rows.
  void run(const Tensor& rows, std::byte* to) const;

  StoredHeader header;

 private:
  using Work = std::function<void(const std::byte* from, std::byte* to, std::int64_t pixels)>;
  struct Step {
    std::int64_t pixel_bytes;
    Work work;
  };

  void add(DType dtype, std::int64_t channels, Work work);
  /// `change` takes one pixel's samples, and writes the result's.
  template <class From, class To, class Change>
  void add_each(DType dtype, std::int64_t channels, Change change);

  std::vector<Step> steps_;
};

}  // namespace halfpixel::io
