// A model's inputs by name, as numpy.savez writes them: a zip archive of uncompressed .npy files.
// Reading gives the pixel_values of an archive that starts with them.
#include <zlib.h>

#include "halfpixel/plan.hpp"
#include "io/bytes.hpp"
#include "io/formats/npy.hpp"
#include "pipeline/outputs.hpp"

namespace halfpixel::io {
namespace {

using Text = std::string_view;

constexpr Text entry_mark = "PK\3\4";
constexpr Text directory_mark = "PK\1\2";
constexpr Text end_mark = "PK\5\6";
constexpr std::int64_t entry_header_size = 30;
constexpr std::int64_t end_size = 22;
/// Beyond this, an archive needs the fields of Zip64.
constexpr std::int64_t most_bytes = 0xFFFF0000;

bool starts_with_pixel_values(Text head) {
  const bool is_uncompressed = has_at(head, 8, Text("\0\0", 2));
  return head.starts_with(entry_mark) && is_uncompressed &&
         has_at(head, entry_header_size, default_output_name);
}

std::unique_ptr<Decoder> open_npz(Source& source, const DecodeOptions& options) {
  Cursor lengths(source.head(entry_header_size), std::endian::little);
  const std::int64_t name_size = lengths.seek(26).number(2);
  const std::int64_t start = entry_header_size + name_size + lengths.number(2);
  // The first array may be whole where the others are not.
  if (const auto size = source.size()) {
    std::string end(end_mark.size(), '\0');
    source.read_at(*size - end_size, end.data(), std::ssize(end));
    if (end != end_mark) fail_truncated();
  }
  return open_npy_at(source, start, options);
}

class Archive {
 public:
  void add(Text name, const Tensor& tensor) {
    const std::string file = concat(name, ".npy");
    const std::string header = npy_header(tensor.dtype(), tensor.shape());
    const std::int64_t size = std::ssize(header) + tensor.byte_size();
    if (size > most_bytes - std::ssize(bytes_)) fail(".npz cannot hold over 4 GiB; .npy can");
    uLong checksum = 0;
    for (const Text part : {Text(header), bytes_of(tensor)}) {
      if (!part.empty())
        checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(part.data()), part.size());
    }
    // Version 2.0, no flags, no compression, and midnight of 1 January 1980, so that equal arrays
    // give equal files.
    std::string fields("\x14\0\0\0\0\0\0\0\x21\0", 10);
    append_little_endian(fields, checksum, 4);
    append_little_endian(fields, size, 4);
    append_little_endian(fields, size, 4);
    append_little_endian(fields, file.size(), 4);

    directory_ += concat(directory_mark, fields.substr(0, 2), fields, std::string(10, '\0'));
    append_little_endian(directory_, bytes_.size(), 4);
    directory_ += file;
    bytes_ += concat(entry_mark, fields, file, header);
    bytes_ += bytes_of(tensor);
    ++count_;
  }

  std::string finish() && {
    std::string end = concat(end_mark, std::string(4, '\0'));
    append_little_endian(end, count_, 2);
    append_little_endian(end, count_, 2);
    append_little_endian(end, directory_.size(), 4);
    append_little_endian(end, bytes_.size(), 6);
    return std::move(bytes_ += directory_ + end);
  }

  void reserve(std::int64_t bytes) { bytes_.reserve(std::min(bytes, most_bytes)); }

 private:
  std::string bytes_;
  std::string directory_;
  std::size_t count_ = 0;
};

Encoded encode_npz(const Tensor& tensor, const WriteOptions& options) {
  const Plan* const plan = options.plan;
  const auto further = plan != nullptr ? plan->further_outputs() : std::vector<NamedTensor>();
  constexpr std::int64_t room_for_headers = 1024;
  std::int64_t bytes = tensor.byte_size() + room_for_headers;
  for (const NamedTensor& each : further) bytes += each.tensor.byte_size() + room_for_headers;
  Archive archive;
  archive.reserve(bytes);
  archive.add(plan != nullptr ? plan->output_name() : concat(default_output_name), tensor);
  for (const auto& [name, array] : further) archive.add(name, array);
  return {std::move(archive).finish()};
}

}  // namespace

extern constexpr Codec npz_codec{
    .name = ".npz",
    .extensions = {"npz"},
    .recognizes = starts_with_pixel_values,
    .open = open_npz,
    .encode = encode_npz,
    .holds = {.arrays = true, .dtypes = ~0U},
};

}  // namespace halfpixel::io
