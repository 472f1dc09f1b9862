// A model's inputs by name, as numpy.savez writes them: a zip archive of uncompressed .npy files.
// Reading gives an archive's pixel_values, its only array, or the one that --frame picks.
#include <algorithm>

#include "halfpixel/plan.hpp"
#include "io/bytes.hpp"
#include "io/formats/npy.hpp"
#include "io/formats/zip.hpp"
#include "pipeline/outputs.hpp"

namespace halfpixel::io {
namespace {

using Text = std::string_view;

/// Beyond this, an archive needs the fields of Zip64.
constexpr std::int64_t most_bytes = 0xFFFF0000;

/// The rest of a model's inputs only describe this one.
bool holds_pixels(const ZipEntry& entry) { return entry.name.starts_with(default_output_name); }

std::vector<ZipEntry> arrays_in(Source& source) {
  std::vector<ZipEntry> entries = zip_entries(source);
  if (entries.empty()) fail("is a truncated zip archive, such as .npz");
  const auto ends_in = [](Text end) {
    return [=](const ZipEntry& entry) { return entry.name.ends_with(end); };
  };
  if (std::ranges::any_of(entries, ends_in("/data.pkl")))
    refuse_tensor_file("a PyTorch file", "torch.load(FILE).detach().cpu().numpy()");
  std::erase_if(entries, std::not_fn(ends_in(".npy")));
  if (entries.empty()) fail("is a zip archive without arrays, so no .npz; unpack it first");
  std::ranges::stable_partition(entries, holds_pixels);
  return entries;
}

std::string description_of(const std::vector<ZipEntry>& arrays) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  for (const ZipEntry& array : std::span(arrays).first(std::min(arrays.size(), most_named))) {
    std::string name = array.name.substr(0, std::min<std::size_t>(array.name.size() - 4, 40));
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, '?');
    names.push_back(std::move(name));
  }
  return concat("an archive of the arrays ", join(names, ", "),
                arrays.size() > most_named ? " and more" : "");
}

class NpzDecoder final : public Decoder {
 public:
  NpzDecoder(Source& source, const DecodeOptions& options)
      : arrays_(arrays_in(source)),
        entry_(arrays_[declare_frames(count(), description_of(arrays_), options)]),
        member_(source, entry_),
        bytes_([this](std::byte* to, std::int64_t count) { return member_.pull(to, count); },
               entry_.size, options.max_bytes),
        array_(Format::npy->open(bytes_, options)) {
    header_ = array_->header();
    header_.frames = count();
    for (const ZipEntry& array : arrays_)
      header_.array_names.push_back(array.name.substr(0, array.name.size() - 4));
  }

 private:
  [[nodiscard]] std::int64_t count() const {
    return holds_pixels(arrays_[0]) ? 1 : std::ssize(arrays_);
  }

  void decode(std::int64_t /*first*/, std::int64_t rows, std::byte* to) override {
    array_->read_rows(rows, to);
  }

  std::vector<ZipEntry> arrays_;
  const ZipEntry& entry_;
  ZipMember member_;
  Source bytes_;
  std::unique_ptr<Decoder> array_;
};

class Archive {
 public:
  void add(Text name, const Tensor& tensor) {
    const std::string file = concat(name, ".npy");
    const std::string header = npy_header(tensor.dtype(), tensor.shape());
    const std::int64_t size = std::ssize(header) + tensor.byte_size();
    if (size > most_bytes - std::ssize(bytes_)) fail(".npz cannot hold over 4 GiB; .npy can");
    const std::uint32_t checksum = crc_of(bytes_of(tensor), crc_of(header));
    // Version 2.0, no flags, no compression, and midnight of 1 January 1980, so that equal arrays
    // give equal files.
    std::string fields("\x14\0\0\0\0\0\0\0\x21\0", 10);
    append_little_endian(fields, checksum, 4);
    append_little_endian(fields, size, 4);
    append_little_endian(fields, size, 4);
    append_little_endian(fields, file.size(), 4);

    directory_ += concat(zip_directory_mark, fields.substr(0, 2), fields, std::string(10, '\0'));
    append_little_endian(directory_, bytes_.size(), 4);
    directory_ += file;
    bytes_ += concat(zip_entry_mark, fields, file, header);
    bytes_ += bytes_of(tensor);
    ++count_;
  }

  std::string finish() && {
    std::string end = concat(zip_end_mark, std::string(4, '\0'));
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
    .recognizes = [](Text head) { return head.starts_with(zip_entry_mark); },
    .open = open_as<NpzDecoder>,
    .encode = encode_npz,
    .holds = {.arrays = true, .dtypes = ~0U},
};

}  // namespace halfpixel::io
