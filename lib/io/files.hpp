// Reading and writing whole files. The path "-" is standard input or output.
// Every function throws Error, with a message that starts with the path.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/content.hpp"
#include "io/limits.hpp"

namespace halfpixel::io {

struct ReadOptions {
  /// Turns an image upright by its EXIF orientation.
  bool orient = true;
  /// Leaves a palette's indices in the tensor rather than their colours.
  bool keep_palette = false;
  std::int64_t max_bytes = default_max_bytes;
  /// Lets a JPEG shrink while decoding: from the upright shape, the least size to keep.
  std::function<Size(const Shape&)> draft;
};

/// Reads an image or an array, in the format that its first bytes show.
Content read_file(const std::string& path, const ReadOptions& options = {});

/// The bytes of a file, as they are.
std::string read_text(const std::string& path);

struct WriteOptions {
  /// By default, the one that the path's extension names.
  std::optional<Format> format;
  /// 1 to 100. Without it, JPEG takes 90 and WebP is lossless.
  std::optional<int> quality;
  ColorSpace color_space;
  /// These two are as in Content.
  std::optional<Palette> palette;
  bool has_bands = false;
};

/// Whether an image of this format can stay indexed.
bool holds_palette(Format format, const Palette& palette);
bool holds_dtype(Format format, DType dtype);

/// A file's bytes: `head`, then `tail`, which is the array's own memory in a .npy file.
struct Encoded {
  std::string head;
  std::string_view tail;
  /// The image format has no place for the ICC profile, or the profile is for other colours.
  bool dropped_icc = false;
};

/// Refuses, with the flag that converts it, what the format cannot hold. An image is HW or HWC.
Encoded encode(const Tensor& tensor, Format format, const WriteOptions& options = {});
/// A PNG file's bytes, from uint8 or uint16 of 1 to 4 channels.
std::string encode_png(const Tensor& image);

// These write beside the path and then rename, so that it holds the old file or the whole new
// one. They make missing folders.

void write_file(const std::string& path, const Tensor& tensor, const WriteOptions& options = {});
void write_bytes(const std::string& path, const Encoded& bytes);
void write_text(const std::string& path, std::string_view text);

/// Makes the folders that lead to a file. The message of a failure lacks the path.
void make_folder_of(const std::string& path);

/// Whether both paths exist and lead to one file, for refusing an output that is an input.
bool same_file(const std::string& first, const std::string& second);

}  // namespace halfpixel::io
