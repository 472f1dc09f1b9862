#include "io/format.hpp"

#include <algorithm>
#include <array>

#include "io/bytes.hpp"
#include "io/codec.hpp"

namespace halfpixel::io {

extern const Codec npy_codec, npz_codec, png_codec, jpeg_codec, tiff_codec, webp_codec, bmp_codec,
    pbm_codec, pgm_codec, ppm_codec, pam_codec, pfm_codec, gif_codec, hdr_codec, tga_codec,
    nifti_codec, gzipped_nifti_codec;

constinit const Format Format::npy(npy_codec);
constinit const Format Format::png(png_codec);

namespace {

using Text = std::string_view;

/// Each is defined in formats/. TGA has no signature, so it is tried last.
constexpr std::array codecs{
    &npy_codec, &jpeg_codec, &png_codec,   &tiff_codec,          &webp_codec, &bmp_codec,
    &pbm_codec, &pgm_codec,  &ppm_codec,   &pam_codec,           &pfm_codec,  &gif_codec,
    &hdr_codec, &npz_codec,  &nifti_codec, &gzipped_nifti_codec, &tga_codec};

std::optional<Format> format_by_word(Text word) {
  const std::string lower = lower_case(word);
  for (const Codec* codec : codecs) {
    if (!word.empty() && std::ranges::count(codec->extensions, lower) != 0) return Format(*codec);
  }
  return std::nullopt;
}

/// Names what often stands in an image's place.
[[noreturn]] void refuse_unknown(Text head) {
  if (head.empty()) fail("the file is empty");
  if (head.starts_with("version https://git-lfs")) fail("is a Git LFS pointer; run 'git lfs pull'");
  if (head.starts_with("\x80\2\x8a\n"))
    refuse_tensor_file("a PyTorch file", "torch.load(FILE).detach().cpu().numpy()");
  if (head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5)
    refuse_tensor_file("a Python pickle", "pickle.load(open(FILE, 'rb'))");
  if (has_at(head, 4, {"\0\0\0\0{\"", 6}))
    refuse_tensor_file("a safetensors file", "safetensors.numpy.load_file(FILE)[NAME]");
  if (head.starts_with("\x89HDF") || head.starts_with("MATLAB 7"))
    refuse_tensor_file("an HDF5 file", "h5py.File(FILE)[NAME]");
  if (head.starts_with("MATLAB"))
    refuse_tensor_file("a MATLAB file", "scipy.io.loadmat(FILE)[NAME]");
  if (head.starts_with("NRRD") || head.starts_with("ObjectType = Image"))
    fail("is NRRD or MetaImage; convert it with SimpleITK.WriteImage(image, 'scan.nii.gz')");
  if (has_at(head, 4, "ftyp")) fail("is HEIF, AVIF or video, which halfpixel does not read");
  if (has_at(head, head.find_first_not_of(" \t\r\n\xef\xbb\xbf"), "<")) {
    fail("is HTML or XML text, not an image");
  }
  std::vector<Text> names;
  for (const Codec* codec : codecs) {
    if (!codec->holds.arrays) names.push_back(codec->name);
  }
  fail("is not a ", join(names, ", "), ", NIfTI or .npy file");
}

}  // namespace

bool Format::is_lossless(std::optional<int> quality) const {
  return codec_->loss == Loss::none || (codec_->loss == Loss::with_quality && !quality);
}

Text name_of(Format format) { return format->name; }

std::span<const Text> output_format_words() {
  static const std::vector<Text> words = [] {
    std::vector<Text> all;
    for (const Codec* codec : codecs) {
      for (const Text word : codec->extensions) {
        if (codec->encode != nullptr && !word.empty()) all.push_back(word);
      }
    }
    return all;
  }();
  return words;
}

Format parse_output_format(Text word) {
  const std::optional<Format> format = format_by_word(word);
  if (!format) fail(unknown_word("format", word, output_format_words()));
  if ((*format)->encode == nullptr) {
    fail(name_of(*format), " is only read; name another format by the extension or with --format");
  }
  return *format;
}

Text extension_of(Text path) {
  constexpr Text double_extension = ".nii.gz";
  const Text name = path.substr(path.rfind('/') + 1);
  const std::size_t dot = lower_case(name).ends_with(double_extension)
                              ? name.size() - double_extension.size()
                              : name.rfind('.');
  return dot == Text::npos ? Text{} : name.substr(dot + 1);
}

Text stem_of(Text path) {
  const Text name = path.substr(path.rfind('/') + 1);
  if (name.find('.', 1) == Text::npos) return name;
  return name.substr(0, name.size() - extension_of(name).size() - 1);
}

std::optional<Format> format_by_extension(Text path) { return format_by_word(extension_of(path)); }

Format output_format_of(Text path) {
  if (extension_of(path).empty()) fail("no extension names the format; add one, or give --format");
  return parse_output_format(extension_of(path));
}

Format format_by_content(Text head) {
  for (const Codec* codec : codecs) {
    if (codec->recognizes(head)) return Format(*codec);
  }
  refuse_unknown(head);
}

}  // namespace halfpixel::io
