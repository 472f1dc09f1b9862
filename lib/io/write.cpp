#include "io/write.hpp"

#include <algorithm>
#include <cmath>

#include "io/about.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"

namespace halfpixel::io {
namespace {

std::string_view dtype_advice(Format format, DType dtype) {
  if (!holds_dtype(format, DType::uint8)) return "--dtype float32 converts it";
  if (dtype == DType::uint16) return "--depth 8 converts it";
  if (is_float(dtype)) return "--depth 8 maps 0..1 to 0..255, and --dtype uint8 keeps the values";
  if (holds_dtype(format, DType::uint16)) return "--dtype uint8 or --dtype uint16 converts it";
  return "--dtype uint8 converts it";
}

Tensor black_and_white(const Tensor& mask) {
  Tensor image(DType::uint8, mask.shape());
  std::transform(mask.data<char>(), mask.data<char>() + mask.size(), image.data<std::uint8_t>(),
                 [](char set) { return set != 0 ? 255 : 0; });
  return image;
}

void give_every_index_a_color(const Tensor& image, Palette& palette) {
  const auto* const first = image.data<std::uint8_t>();
  const std::size_t needed = *std::max_element(first, first + image.size()) + 1;
  palette.colors.resize(std::max(palette.colors.size(), needed), {0, 0, 0, 255});
}

bool icc_fits(std::string_view icc, std::int64_t channels) {
  constexpr std::size_t header_size = 128;
  return icc.size() > header_size && icc.substr(16, 4) == (channels <= 2 ? "GRAY" : "RGB ");
}

/// Whether a PNG's chunk says the same as its absence, which stands for sRGB.
bool says_srgb(std::string_view chunk) {
  const auto is_near = [&](std::initializer_list<int> numbers) {
    Cursor at(chunk.substr(4), std::endian::big);
    return at.rest().size() == 4 * numbers.size() && std::ranges::all_of(numbers, [&](int number) {
             return std::abs(std::int64_t{at.number(4)} - number) <= 1000;
           });
  };
  if (chunk.starts_with("gAMA")) return is_near({45455});
  if (chunk.starts_with("cHRM"))
    return is_near({31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000});
  return chunk.starts_with("sRGB") || chunk.starts_with("cICP\1\15");
}

/// Writers state 72 or 96 dots per inch when they know of none.
bool is_placeholder(const Resolution& resolution) {
  const double dots = std::round(resolution.x);
  return resolution.x == resolution.y && (dots == 72 || dots == 96);
}

}  // namespace

bool holds_palette(Format format, const Palette& palette) {
  return palette.has_alpha ? format->holds.palette_alpha : format->holds.palette;
}

bool holds_dtype(Format format, DType dtype) {
  return (format->holds.dtypes & types(dtype == DType::boolean ? DType::uint8 : dtype)) != 0;
}

bool holds_as_array(Format format, const std::optional<Scan>& scan) {
  return format->holds.arrays || (format->holds.scans && scan && scan->is_stack());
}

void check_holds(Format format, DType dtype, const Shape& shape, Samples samples,
                 const std::optional<Scan>& scan) {
  const Capacity& holds = format->holds;
  const auto refuse = [&](const auto&... what) { fail(name_of(format), " cannot hold ", what...); };
  if (holds_as_array(format, scan)) {
    if (!holds_dtype(format, dtype)) refuse(dtype, "; --dtype float32 converts it");
    if (holds.scans && scan) in_scan_order({nullptr, dtype, shape}, scan->axes);
    return;
  }
  const std::int64_t channels = channels_of(shape);
  if (shape.size() < 2 || shape.size() > 3 || channels > holds.most_channels ||
      element_count(shape) == 0) {
    refuse("the shape ", shape,
           "; an image is HW, or HWC with 1 to 4 channels, and .npy holds any");
  }
  if (channels % 2 == 0 && samples == Samples::bands && !holds.bands) {
    refuse("a last channel that is not alpha; TIFF and .npy keep it");
  }
  if (channels > 2 && !holds.color) refuse("colour; --color gray converts it");
  if (channels % 2 == 0 && !holds.alpha) {
    refuse("alpha; --color ", channels == 2 ? "gray" : "rgb", " drops it");
  }
  if (!holds_dtype(format, dtype)) {
    refuse(dtype == DType::uint16 ? "16 bits" : name_of(dtype), "; ", dtype_advice(format, dtype));
  }
  if (std::max(shape[0], shape[1]) > holds.longest_side) {
    refuse("a side over ", holds.longest_side, " pixels; PNG and TIFF can");
  }
  if (element_count(shape) > holds.most_bytes / size_of(dtype)) {
    refuse("over ", (holds.most_bytes >> 30) + 1, " GiB; TIFF can");
  }
}

std::vector<std::string> fit_metadata(Format format, std::int64_t channels, Metadata& metadata) {
  const Capacity& holds = format->holds;
  std::vector<std::string> lost = std::exchange(metadata.left_behind, {});
  const auto fit = [&](bool has_place, auto& part, bool matters, const char* name) {
    if (!has_place && matters) lost.emplace_back(name);
    if (!has_place) part = {};
  };
  fit(holds.georeference, metadata.georeference, metadata.georeference.has_value(),
      "the georeferencing");
  if (const std::optional<Scan>& scan = metadata.scan) {
    const bool is_placed = scan->world() != nullptr;
    if (holds.scans && !holds.arrays && is_placed) lost.emplace_back("the place in the world");
    fit(holds.scans, metadata.scan, is_placed || (scan->spacing[0] != 0 && !metadata.resolution),
        is_placed ? "the place in the world" : "the voxel size");
  }
  // Nobody expects an array to say how it looks.
  if (holds.arrays) return lost;
  fit(holds.georeference, metadata.nodata, metadata.nodata.has_value(), "the no-data value");
  auto& [icc, chunks] = metadata.color_space;
  fit(holds.icc && icc_fits(icc, holds.gray ? channels : 3), icc, !icc.empty(), "the ICC profile");
  fit(holds.png_chunks, chunks, icc.empty() && !std::ranges::all_of(chunks, says_srgb),
      "the gamma or colour space");
  fit(holds.transparent_color, metadata.transparent, !metadata.transparent.empty(),
      "the transparent colour");
  fit(holds.orientation, metadata.orientation, metadata.orientation.turns(), "the orientation");
  fit(holds.resolution, metadata.resolution,
      metadata.resolution && !is_placeholder(*metadata.resolution), "the resolution");
  return lost;
}

Encoded encode(const Tensor& tensor, Format format, const WriteOptions& options) {
  check_holds(format, tensor.dtype(), tensor.shape(), options.samples, options.scan);
  if (format->holds.arrays) return format->encode(tensor, options);
  if (tensor.dtype() == DType::boolean) return encode(black_and_white(tensor), format, options);
  WriteOptions fitting = options;
  fit_metadata(format, options.palette ? 3 : channels_of(tensor.shape()), fitting);
  if (fitting.palette) give_every_index_a_color(tensor, *fitting.palette);
  return format->encode(tensor, fitting);
}

std::string encode_png(const Tensor& image) { return encode(image, Format::png).head; }

void write_file(const std::string& path, const Tensor& tensor, const WriteOptions& options) {
  write_bytes(path, about(output_name(path), [&] {
                return encode(tensor, options.format ? *options.format : output_format_of(path),
                              options);
              }));
}

}  // namespace halfpixel::io
