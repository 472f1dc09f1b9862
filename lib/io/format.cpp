#include "io/format.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace halfpixel::io {
namespace {

using Text = std::string_view;

constexpr auto names = std::to_array<Text>({".npy", "PNG", "JPEG", "TIFF", "WebP", "BMP", "PBM",
                                            "PGM", "PPM", "PAM", "PFM", "GIF", "TGA", "HDR"});

struct Extension {
  Text word;
  Format format;
};

using enum Format;

constexpr auto extensions = std::to_array<Extension>({{"npy", npy},
                                                      {"png", png},
                                                      {"jpg", jpeg},
                                                      {"jpeg", jpeg},
                                                      {"jfif", jpeg},
                                                      {"tif", tiff},
                                                      {"tiff", tiff},
                                                      {"webp", webp},
                                                      {"bmp", bmp},
                                                      {"pbm", pbm},
                                                      {"pgm", pgm},
                                                      {"ppm", ppm},
                                                      {"pnm", ppm},
                                                      {"pam", pam},
                                                      {"pfm", pfm},
                                                      {"gif", gif},
                                                      {"tga", tga},
                                                      {"hdr", hdr}});

constexpr auto output_words = [] {
  std::array<Text, std::ranges::find(extensions, gif, &Extension::format) - extensions.begin()>
      words;
  for (std::size_t k = 0; k < words.size(); ++k) words[k] = extensions[k].word;
  return words;
}();

Text extension_of(Text path) {
  const std::size_t dot = path.find_last_of("./");
  return dot == Text::npos || path[dot] == '/' ? Text{} : path.substr(dot + 1);
}

}  // namespace

Text name_of(Format format) { return names.at(static_cast<std::size_t>(format)); }

std::span<const Text> output_format_words() { return output_words; }

Format parse_output_format(Text word) {
  if (const auto format = format_by_extension(concat(".", word)); format && *format >= gif) {
    fail(name_of(*format), " is only read; name another format by the extension or with --format");
  }
  return extensions.at(parse_choice("format", word, output_words)).format;
}

std::optional<Format> format_by_extension(Text path) {
  const auto* const found =
      std::ranges::find(extensions, lower_case(extension_of(path)), &Extension::word);
  return found == extensions.end() ? std::nullopt : std::optional(found->format);
}

Format output_format_of(Text path) {
  if (extension_of(path).empty()) fail("no extension names the format; add one, or give --format");
  return parse_output_format(extension_of(path));
}

}  // namespace halfpixel::io
