#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace halfpixel::io {

struct Codec;

/// An entry in the table of codecs.
class Format {
 public:
  static const Format npy;
  static const Format png;

  explicit constexpr Format(const Codec& codec) : codec_(&codec) {}

  const Codec* operator->() const { return codec_; }
  bool operator==(const Format&) const = default;

  /// Whether a file written with this --quality keeps every value.
  [[nodiscard]] bool is_lossless(std::optional<int> quality) const;

 private:
  const Codec* codec_;
};

/// For people: "JPEG".
std::string_view name_of(Format format);

/// The words for the formats that can be written, which are also their extensions.
std::span<const std::string_view> output_format_words();
Format parse_output_format(std::string_view word);

/// "scan" and "nii.gz" for "data/scan.nii.gz". A name such as ".png" is its own stem.
std::string_view stem_of(std::string_view path);
std::string_view extension_of(std::string_view path);

/// The format that a file's extension stands for, in any letter case.
std::optional<Format> format_by_extension(std::string_view path);
/// The same, but throws unless it is one that can be written.
Format output_format_of(std::string_view path);

/// From a file's first 64 bytes. Throws if they are of no format, naming what they are.
Format format_by_content(std::string_view head);

}  // namespace halfpixel::io
