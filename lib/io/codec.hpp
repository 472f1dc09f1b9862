// All that there is to know of a format. Each has a file in formats/ and an entry in format.cpp.
#pragma once

#include <array>
#include <limits>
#include <memory>
#include <string_view>

#include "core/share.hpp"
#include "io/files.hpp"
#include "io/source.hpp"
#include "profiles/reader.hpp"

namespace halfpixel::io {

/// An image as its file has it, before any reader's rules.
struct StoredHeader : Header {
  /// The level of white, if it is not the type's highest.
  unsigned maxval = 0;
  bool premultiplied = false;
  /// Of bands, how many of the first make an image.
  std::int64_t image_channels = 0;
  /// Those of an archive, with any that is read by default in front.
  std::vector<std::string> array_names;
};

struct DecodeOptions : Decoding {
  std::int64_t max_bytes = default_max_bytes;
  std::optional<std::int64_t> frame;
  bool takes_first_frame = false;
};

/// Gives a file's header, and then its rows, from the top. Making one decodes nothing.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  [[nodiscard]] const StoredHeader& header() const { return header_; }

  /// Asks for an image that is smaller by a factor of up to 8, rounded up. False if the format
  /// cannot.
  virtual bool shrink(int /*factor*/) { return false; }

  /// Allows the samples outside these to be left unwritten. Damage there is still refused.
  virtual void narrow_to(Span /*rows*/, Span /*columns*/) {}
  /// Allows what follows those rows to be left unread, and so unchecked.
  virtual void stop_early() {}

  [[nodiscard]] bool decodes_whole() const { return block_rows_ >= rows(); }

  /// Decodes the next `count` entries of the first axis.
  void read_rows(std::int64_t count, std::byte* to);

 protected:
  /// Sets the header's type and shape, once the limit allows them.
  void declare(DType dtype, std::int64_t height, std::int64_t width, std::int64_t channels,
               const DecodeOptions& options);
  /// Sets the header's frames, and returns the one asked for, as `pick_frame` does.
  std::int64_t declare_frames(std::int64_t count, std::string_view what,
                              const DecodeOptions& options);
  [[nodiscard]] std::int64_t rows() const { return header_.shape.empty() ? 1 : header_.shape[0]; }
  [[nodiscard]] std::int64_t row_bytes() const;

  /// Is asked for each row once, in order, and in whole blocks but for the last.
  virtual void decode(std::int64_t first, std::int64_t count, std::byte* to) = 0;

  StoredHeader header_;
  /// How many rows can only be decoded together.
  std::int64_t block_rows_ = 1;

 private:
  std::int64_t decoded_ = 0;
  /// A block of which only a part was asked for. Its last `spare_bytes_` are still to be given.
  Tensor block_;
  std::int64_t spare_bytes_ = 0;
};

template <class Kind>
std::unique_ptr<Decoder> open_as(Source& source, const DecodeOptions& options) {
  return std::make_unique<Kind>(source, options);
}

/// A set of types.
constexpr unsigned types(auto... dtypes) { return ((1U << static_cast<unsigned>(dtypes)) | ...); }

/// What a format can hold.
struct Capacity {
  /// Any shape, and so no image's rules apply.
  bool arrays = false;
  /// Volumes and stacks, with their voxel size.
  bool scans = false;
  /// bool counts as uint8, and an image has it as 0 and 255.
  unsigned dtypes = types(DType::uint8);
  std::int64_t longest_side = std::numeric_limits<std::int32_t>::max();
  std::int64_t most_bytes = std::numeric_limits<std::int64_t>::max();
  std::int64_t most_channels = 4;
  /// Without it, grey is written as RGB.
  bool gray = true;
  bool color = true;
  /// Only black and white, which the encoder checks.
  bool two_levels = false;
  bool alpha = false;
  bool bands = false;
  bool palette = false;
  bool palette_alpha = false;
  bool transparent_color = false;
  bool icc = false;
  bool png_chunks = false;
  bool orientation = false;
  bool resolution = false;
  /// With no-data and the bands' descriptions.
  bool georeference = false;
};

enum class Loss : std::uint8_t { none, with_quality, always };

struct Codec {
  /// For people, and for the readers' exceptions.
  std::string_view name;
  std::array<std::string_view, 3> extensions;
  /// From a file's first 64 bytes.
  bool (*recognizes)(std::string_view head);
  /// The source outlives the decoder.
  std::unique_ptr<Decoder> (*open)(Source& source, const DecodeOptions& options);
  /// Is given only what the format holds. Null for a format that is only read.
  Encoded (*encode)(const Tensor& tensor, const WriteOptions& options) = nullptr;
  Capacity holds;
  Loss loss = Loss::none;
  /// Its palettes are as often a photo's, for want of more colours, as a mask's.
  bool quantizes_photos = false;
};

/// The one that is asked for, of frames that cannot be read together. `what` is "an animated GIF".
std::int64_t pick_frame(std::int64_t count, std::string_view what, const DecodeOptions& options);
/// Throws unless the file has the frame that is asked for.
void check_frame(std::optional<std::int64_t> frame, std::int64_t count);
/// `loading` is the Python that gives the array.
[[noreturn]] void refuse_tensor_file(std::string_view what, std::string_view loading);
/// For the files of several images that --frame cannot take apart.
[[noreturn]] void refuse_frames(std::string_view what);

}  // namespace halfpixel::io
