#pragma once

#include <tiffio.h>

#include <string>
#include <string_view>

namespace halfpixel::io {

/// libtiff over a file in memory. A thread may have one at a time.
class Tiff {
 public:
  /// `mode` is libtiff's. To write, `file` is empty.
  Tiff(std::string_view file, const char* mode);
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;
  ~Tiff();

  operator TIFF*() const { return handle_; }

  /// A tag of one number or text, whose type must be the tag's own.
  template <class Number>
  [[nodiscard]] Number field(ttag_t tag, Number fallback) const {
    TIFFGetField(handle_, tag, &fallback);
    return fallback;
  }

  /// Throws with libtiff's message if a call failed, or if it said that it made up pixels.
  void check(bool succeeded) const;
  /// Forgets complaints about tags that libtiff went on without.
  static void forgive();

  /// The bytes written.
  std::string finish() &&;

 private:
  std::string_view file_;
  std::string written_;
  std::size_t position_ = 0;
  bool writes_;
  TIFF* handle_ = nullptr;
};

}  // namespace halfpixel::io
