#pragma once

#include <tiffio.h>

#include <bit>
#include <string>
#include <vector>

#include "io/codec.hpp"

namespace halfpixel::io {

/// libtiff over a file that is being read, or over memory that is being written.
class Tiff {
 public:
  /// `mode` is libtiff's. To write, `source` is null.
  Tiff(Source* source, const char* mode);
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;
  ~Tiff();

  operator TIFF*() const { return handle_; }

  [[nodiscard]] std::endian byte_order() const {
    return TIFFIsBigEndian(handle_) != 0 ? std::endian::big : std::endian::little;
  }

  /// A tag of one number or text, whose type must be the tag's own.
  template <class Number>
  [[nodiscard]] Number field(ttag_t tag, Number fallback) const {
    TIFFGetField(handle_, tag, &fallback);
    return fallback;
  }

  /// The length of a tag as the file has it, since libtiff makes some up. Zero if
  /// absent.
  [[nodiscard]] std::uint64_t stored_count(ttag_t tag) const;

  template <class... Values>
  void set(ttag_t tag, Values... values) {
    check(TIFFSetField(handle_, tag, values...) != 0);
  }

  /// Throws with libtiff's message if a call failed, or if it said that it made up pixels.
  void check(bool succeeded) const;
  /// Forgets complaints about tags that libtiff went on without.
  static void forgive();

  /// Growing would copy the file, while pages that stay untouched cost nothing.
  void reserve(std::int64_t bytes) { written_.reserve(bytes); }
  void end_page();
  /// The bytes written, once the last page has ended.
  std::string finish() && { return std::move(written_); }

 private:
  [[nodiscard]] std::uint64_t length() const { return source_length_ + written_.size(); }

  Source* source_;
  std::uint64_t source_length_;
  std::string written_;
  std::uint64_t position_ = 0;
  TIFF* handle_ = nullptr;
};

/// The profile, orientation, resolution, and the tags of GeoTIFF and GDAL.
void read_metadata(const Tiff& tiff, Metadata& metadata);
void write_metadata(Tiff& tiff, const Metadata& metadata);

Encoded encode_tiff(const Tensor& image, const WriteOptions& options);

}  // namespace halfpixel::io
