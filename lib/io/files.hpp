// Reading and writing whole files. The path "-" is standard input or output.
// Every function throws Error, with a message that starts with the path.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "io/content.hpp"
#include "io/limits.hpp"

namespace halfpixel {
class Plan;
}

namespace halfpixel::io {

/// What the samples are wanted as.
enum class Form : std::uint8_t {
  /// As the reader gives them, with colours for indices and inks.
  plain,
  /// The same, but indices stay, and so do inks that the reader's library resizes.
  unmixed,
  /// As the library would convert them: colours, with a transparent colour as alpha.
  for_gray,
  for_color,
  /// A palette's indices, or grey as it is stored.
  labels,
};

struct ReadOptions {
  std::string reader = "native";
  /// Turns an image upright by its orientation. By default, as the reader does.
  std::optional<bool> orient;
  Form form = Form::plain;
  std::int64_t max_bytes = default_max_bytes;
  /// White must be the type's highest value, as --depth takes it to be, even in a 12-bit file.
  bool needs_white = false;
  /// Of a file that has several frames or pages. From 0. Without it, they are read as one stack or
  /// refused.
  std::optional<std::int64_t> frame;
  /// In place of that refusal.
  bool takes_first_frame = false;
};

/// Reads an image or an array, in the format that its first bytes show.
Content read_file(const std::string& path, const ReadOptions& options = {});
/// The same without the samples, which are neither decoded nor checked. Of several frames that are
/// no stack, it describes the first by default.
Header read_header(const std::string& path, const ReadOptions& options = {});

/// Two files to compare. Palette images keep their indices where their colours would hide a
/// difference between them.
std::array<Content, 2> read_pair(const std::string& a, const std::string& b, ReadOptions options);

/// The bytes of a file, as they are.
std::string read_text(const std::string& path);

struct WriteOptions : Metadata {
  /// By default, the one that the path's extension names.
  std::optional<Format> format;
  /// 1 to 100. Without it, JPEG takes 90 and WebP is lossless.
  std::optional<int> quality;
  /// These two are as in Header.
  Samples samples = Samples::levels;
  std::optional<Palette> palette;
  /// What made the array. An archive takes its name, and the further outputs, from this.
  const Plan* plan = nullptr;
  /// Where it goes. A stack in a file named .ome.tif is described as OME does.
  std::string_view path;
  int threads = 1;
};

/// A file's bytes: `head`, then `tail`, which is the array's own memory in a .npy file.
struct Encoded {
  std::string head;
  std::string_view tail;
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

}  // namespace halfpixel::io
