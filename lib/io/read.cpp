#include <algorithm>
#include <array>

#include "io/about.hpp"
#include "io/codecs.hpp"

namespace halfpixel::io {
namespace {

using Text = std::string_view;
using namespace std::string_view_literals;

bool has_at(Text head, std::size_t offset, Text signature) {
  return head.size() >= offset && head.substr(offset).starts_with(signature);
}

std::optional<Format> netpbm_format(Text head) {
  using enum Format;
  constexpr Text kinds = "1234567fF";
  constexpr std::array formats{pbm, pgm, ppm, pbm, pgm, ppm, pam, pfm, pfm};
  if (head.size() < 3 || head[0] != 'P' || " \t\r\n#"sv.find(head[2]) == Text::npos) return {};
  const std::size_t kind = kinds.find(head[1]);
  return kind == Text::npos ? std::nullopt : std::optional(formats.at(kind));
}

/// Names what often stands in an image's place.
[[noreturn]] void refuse_unknown(Text head) {
  if (head.empty()) fail("the file is empty");
  if (head.starts_with("version https://git-lfs")) fail("is a Git LFS pointer; run 'git lfs pull'");
  if (head.starts_with("PK\3\4"))
    fail("is a zip archive, such as .npz or .pt; save one array as .npy");
  if (has_at(head, 4, "ftyp")) fail("is HEIF, AVIF or video, which halfpixel does not read");
  if (has_at(head, head.find_first_not_of(" \t\r\n\xef\xbb\xbf"), "<")) {
    fail("is HTML or XML text, not an image");
  }
  fail("is not a JPEG, PNG, TIFF, WebP, BMP, GIF, TGA, HDR, Netpbm or .npy file");
}

Format format_by_content(Text head) {
  if (head.starts_with("\xff\xd8\xff")) return Format::jpeg;
  if (head.starts_with("\x89PNG")) return Format::png;
  if (head.starts_with("\x93NUMPY")) return Format::npy;
  for (const Text signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (head.starts_with(signature)) return Format::tiff;
  }
  if (head.starts_with("RIFF") && has_at(head, 8, "WEBP")) return Format::webp;
  if (head.starts_with("BM")) return Format::bmp;
  if (head.starts_with("GIF8")) return Format::gif;
  if (head.starts_with("#?RADIANCE") || head.starts_with("#?RGBE")) return Format::hdr;
  if (const auto format = netpbm_format(head)) return *format;
  if (may_be_tga(head)) return Format::tga;
  refuse_unknown(head);
}

Decoded decode(Format format, Text file, const ReadOptions& options) {
  switch (format) {
    case Format::jpeg: return decode_jpeg(file, options);
    case Format::png: return decode_png(file, options);
    case Format::tiff: return decode_tiff(file, options);
    case Format::webp: return decode_webp(file, options);
    case Format::bmp: return decode_bmp(file, options);
    case Format::gif: return decode_gif(file, options);
    case Format::tga: return decode_tga(file, options);
    case Format::hdr: return decode_hdr(file, options);
    default: return decode_netpbm(file, options);
  }
}

Content read_content(Source& source, const ReadOptions& options) {
  const Format format = format_by_content(source.head(64));
  if (format == Format::npy) return {read_npy(source, options)};
  Decoded image = decode(format, source.whole(), options);
  image.format = format;
  if (options.orient) image.tensor = upright(std::move(image.tensor), image.orientation);
  if (image.palette) {
    const Shape& shape = image.tensor.shape();
    check_limit("the image", DType::uint8, {shape[0], shape[1], image.palette->has_alpha ? 4 : 3},
                options.max_bytes);
  }
  if (!options.keep_palette) expand_palette(image);
  return image;
}

}  // namespace

Content read_file(const std::string& path, const ReadOptions& options) {
  return about(input_name(path), [&] {
    Source source(path, options.max_bytes);
    return read_content(source, options);
  });
}

std::string read_text(const std::string& path) {
  return about(input_name(path),
               [&] { return std::string(Source(path, default_max_bytes).whole()); });
}

}  // namespace halfpixel::io
