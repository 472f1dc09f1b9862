#include <algorithm>

#include "io/about.hpp"
#include "io/bytes.hpp"
#include "io/codecs.hpp"

namespace halfpixel::io {
namespace {

bool holds_alpha(Format format) {
  using enum Format;
  return format == png || format == tiff || format == webp || format == bmp || format == pam;
}

bool holds_icc(Format format) {
  using enum Format;
  return format == png || format == jpeg || format == tiff || format == webp;
}

std::string_view dtype_advice(Format format, DType dtype) {
  if (format == Format::pfm) return "--dtype float32 converts it";
  if (dtype == DType::uint16) return "--depth 8 converts it";
  if (is_float(dtype)) return "--depth 8 maps 0..1 to 0..255, and --dtype uint8 keeps the values";
  if (holds_dtype(format, DType::uint16)) return "--dtype uint8 or --dtype uint16 converts it";
  return "--dtype uint8 converts it";
}

void check_holds(const Tensor& tensor, Format format, const WriteOptions& options) {
  const auto refuse = [&](const auto&... what) { fail(name_of(format), " cannot hold ", what...); };
  const Shape& shape = tensor.shape();
  const std::int64_t channels = channels_of(shape);
  if (shape.size() < 2 || shape.size() > 3 || (channels > 4 && format != Format::tiff) ||
      tensor.size() == 0) {
    refuse("the shape ", shape,
           "; an image is HW, or HWC with 1 to 4 channels, and .npy holds any");
  }
  if (channels % 2 == 0 && options.has_bands && format != Format::tiff) {
    refuse("a last channel that is not alpha; TIFF and .npy keep it");
  }
  if (channels > 2 && (format == Format::pbm || format == Format::pgm)) {
    refuse("colour; --color gray converts it");
  }
  if (channels % 2 == 0 && !holds_alpha(format)) {
    refuse("alpha; --color ", channels == 2 ? "gray" : "rgb", " drops it");
  }
  if (!holds_dtype(format, tensor.dtype())) {
    refuse(tensor.dtype() == DType::uint16 ? "16 bits" : name_of(tensor.dtype()), "; ",
           dtype_advice(format, tensor.dtype()));
  }
}

Tensor black_and_white(const Tensor& mask) {
  Tensor image(DType::uint8, mask.shape());
  std::transform(mask.data<char>(), mask.data<char>() + mask.size(), image.data<std::uint8_t>(),
                 [](char set) { return set != 0 ? 255 : 0; });
  return image;
}

/// Leaves out a profile for other colours, and gives every index a colour.
WriteOptions fitted(WriteOptions options, const Tensor& image, Format format) {
  const bool in_color = options.palette || format == Format::webp;
  if (!holds_icc(format) ||
      !icc_fits(options.color_space.icc, in_color ? 3 : channels_of(image.shape()))) {
    options.color_space.icc.clear();
  }
  if (options.palette) {
    const auto* const first = image.data<std::uint8_t>();
    const std::size_t needed = *std::max_element(first, first + image.size()) + 1;
    std::vector<Rgba>& colors = options.palette->colors;
    colors.resize(std::max(colors.size(), needed), {0, 0, 0, 255});
  }
  return options;
}

std::string encode_image(const Tensor& image, Format format, const WriteOptions& options) {
  switch (format) {
    case Format::png: return encode_png(image, options);
    case Format::jpeg: return encode_jpeg(image, options);
    case Format::tiff: return encode_tiff(image, options);
    case Format::webp: return encode_webp(image, options);
    case Format::bmp: return encode_bmp(image, options);
    default: return encode_netpbm(image, format);
  }
}

}  // namespace

bool holds_palette(Format format, const Palette& palette) {
  return format == Format::png ||
         ((format == Format::tiff || format == Format::bmp) && !palette.has_alpha);
}

bool holds_dtype(Format format, DType dtype) {
  using enum Format;
  if (format == npy || format == tiff) return true;
  if (format == pfm) return dtype == DType::float32;
  if (dtype == DType::uint16)
    return format == png || format == pgm || format == ppm || format == pam;
  return dtype == DType::uint8 || dtype == DType::boolean;
}

Encoded encode(const Tensor& tensor, Format format, const WriteOptions& options) {
  if (format == Format::npy) return {npy_header(tensor), bytes_of(tensor)};
  check_holds(tensor, format, options);
  if (tensor.dtype() == DType::boolean) return encode(black_and_white(tensor), format, options);
  const WriteOptions fitting = fitted(options, tensor, format);
  return {.head = encode_image(tensor, format, fitting),
          .dropped_icc = fitting.color_space.icc != options.color_space.icc};
}

std::string encode_png(const Tensor& image) { return encode(image, Format::png).head; }

void write_file(const std::string& path, const Tensor& tensor, const WriteOptions& options) {
  write_bytes(path, about(output_name(path), [&] {
                return encode(tensor, options.format ? *options.format : output_format_of(path),
                              options);
              }));
}

}  // namespace halfpixel::io
