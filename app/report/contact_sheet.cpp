#include "report/contact_sheet.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/planes.hpp"
#include "core/text.hpp"
#include "dataset/run_lengths.hpp"
#include "files/names.hpp"
#include "halfpixel/plan.hpp"
#include "io/exif.hpp"
#include "io/input.hpp"

namespace halfpixel::report {
namespace {

constexpr double longest_thumbnail_side = 448;
constexpr std::size_t most_figures = 300;

/// Bright, and far in hue from those of the numbers near it.
io::Rgba color_for(std::uint64_t number) {
  const double hue = std::fmod(static_cast<double>(number % 1000) * 0.618034, 1) * 6;
  const auto level = [&](double centre) {
    const double distance = std::abs(std::remainder(hue - centre, 6));
    return static_cast<std::uint8_t>(40 + (215 * std::clamp(2 - distance, 0.0, 1.0)));
  };
  return {level(0), level(2), level(4), 255};
}

/// Up to three channels of the middle slice, as HWC.
View middle_slice(const Tensor& tensor, std::string_view layout) {
  const Planes planes(tensor.view(), layout);
  const std::int64_t first = planes.count() / planes.channels() / 2 * planes.channels();
  const std::int64_t channels = planes.channels() < 3 ? 1 : 3;
  const std::byte* const start = planes.at(first, 0, 0);
  const auto step_to = [&](std::int64_t length, std::int64_t plane, std::int64_t y,
                           std::int64_t x) {
    return length > 1 ? planes.at(first + plane, y, x) - start : 0;
  };
  return {start,
          tensor.dtype(),
          {planes.height(), planes.width(), channels},
          {step_to(planes.height(), 0, 1, 0), step_to(planes.width(), 0, 0, 1),
           step_to(channels, 1, 0, 0)}};
}

Tensor shrunk_to(Size size, const View& image, bool are_labels) {
  const Request request{.size = size,
                        .layout = "HWC",
                        .mode = are_labels ? Mode::nearest : Mode::linear,
                        .cast = are_labels ? std::nullopt : std::optional(DType::float32)};
  return Plan(request, image.shape, image.dtype).run(image, 1);
}

/// Anything but bytes is stretched over its range.
std::string picture_file(const View& image, Size size) {
  const Tensor small = shrunk_to(size, image, false);
  const std::span values(small.data<float>(), small.size());
  double low = image.dtype == DType::uint8 ? 0 : HUGE_VAL;
  double high = image.dtype == DType::uint8 ? 255 : -HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  Tensor bytes(DType::uint8, io::image_shape(size.height, size.width, image.shape[2]));
  for (std::int64_t k = 0; k < bytes.size(); ++k)
    bytes.set(k, (values[k] - low) * 255 / (high - low));
  return io::encode(bytes, io::parse_output_format("jpg")).head;
}

/// Tints each label but zero, and draws its rim in full.
void paint_labels(Tensor& overlay, const View& mask, std::optional<io::Rgba> color) {
  const std::int64_t height = overlay.shape()[0];
  const std::int64_t width = overlay.shape()[1];
  const Tensor small = shrunk_to({width, height}, mask, true);
  std::vector<std::uint64_t> labels(height * width);
  for (std::int64_t k = 0; k < small.size(); ++k) {
    std::uint64_t& label = labels[k / mask.shape[2]];
    label = (label * 257) + static_cast<std::uint64_t>(std::fmin(std::abs(small.at(k)), 0x1p62));
  }
  for (std::int64_t k = 0; k < height * width; ++k) {
    if (labels[k] == 0) continue;
    const auto differs = [&](bool is_there, std::int64_t step) {
      return is_there && labels[k + step] != labels[k];
    };
    const bool is_rim = differs(k % width > 0, -1) || differs(k % width < width - 1, 1) ||
                        differs(k >= width, -width) || differs(k / width < height - 1, width);
    io::Rgba& pixel = overlay.data<io::Rgba>()[k] = color.value_or(color_for(labels[k]));
    pixel[3] = is_rim ? 255 : 90;
  }
}

Thumbnail::Mark mark_of(const dataset::Figure& figure, io::Rgba color) {
  Thumbnail::Mark mark{figure.label,
                       concat("rgb(", color[0] + 0, ",", color[1] + 0, ",", color[2] + 0, ")")};
  const auto path_through = [](const dataset::Polygon& points, std::string_view between) {
    std::string path;
    for (const auto& [x, y] : points) {
      dataset::append_decimal(path += path.empty() ? "M" : between, x, 2);
      dataset::append_decimal(path += ' ', y, 2);
    }
    return path.empty() ? path : path + 'z';
  };
  std::vector<dataset::Polygon> outlines = figure.polygons;
  if (figure.box) {
    const auto [left, top, right, bottom] = *figure.box;
    outlines.insert(outlines.begin(), {{left, top}, {right, top}, {right, bottom}, {left, bottom}});
  }
  for (const dataset::Polygon& outline : outlines) mark.lines += path_through(outline, "L");
  mark.dots = path_through(figure.keypoints, "zM");
  if (!outlines.empty()) mark.corner = outlines[0][0];
  return mark;
}

}  // namespace

Thumbnail thumbnail_of(std::string name, const Drawing& drawing) {
  const auto& [tensor, layout] = drawing.picture;
  const io::Header* const header = drawing.header;
  const Tensor colors = header->palette ? io::mixed(*header, *tensor) : Tensor();
  const View picture = io::seen_upright(
      header->palette ? middle_slice(colors, "HWC") : middle_slice(*tensor, layout),
      drawing.orientation);
  const Size whole{picture.shape[1], picture.shape[0]};
  const double share = std::min(
      1.0, longest_thumbnail_side / static_cast<double>(std::max(whole.width, whole.height)));
  const auto shrunk = [&](std::int64_t length) {
    return std::max<std::int64_t>(std::llround(static_cast<double>(length) * share), 1);
  };
  const Size size{shrunk(whole.width), shrunk(whole.height)};
  Thumbnail thumbnail{std::move(name), whole.width, whole.height, picture_file(picture, size)};

  Tensor overlay(DType::uint8, {size.height, size.width, 4});
  std::fill_n(overlay.data(), overlay.byte_size(), std::byte{});
  if (drawing.mask.tensor != nullptr)
    paint_labels(overlay, middle_slice(*drawing.mask.tensor, drawing.mask.layout), {});
  for (const dataset::Figure& figure :
       drawing.figures.first(std::min(drawing.figures.size(), most_figures))) {
    const io::Rgba color = color_for(files::stable_hash(figure.label));
    thumbnail.marks.push_back(mark_of(figure, color));
    if (figure.runs.empty()) continue;
    const Tensor columns = dataset::columns_of(figure.runs, whole);
    paint_labels(overlay, io::seen_upright(middle_slice(columns, "HW"), {5}), color);
  }
  thumbnail.overlay = io::encode_png(overlay);
  return thumbnail;
}

}  // namespace halfpixel::report
