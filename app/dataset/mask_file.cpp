#include "dataset/mask_file.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/scan_policy.hpp"
#include "io/write.hpp"

namespace halfpixel::dataset {

io::Format mask_format_of(const std::string& output) {
  if (!io::format_by_extension(output)) fail("has no format's extension, such as .png");
  const io::Format format = io::output_format_of(output);
  if (!format.is_lossless({})) fail(name_of(format), " would change a mask's labels; write .png");
  return format;
}

MaskFile::MaskFile(const std::string& path, std::int64_t max_bytes)
    : file_(path, {.orient = false, .form = io::Form::labels, .max_bytes = max_bytes}),
      output_(file_.header()) {
  if (output_.shape.size() < 2) fail("is no mask, with the shape ", output_.shape);
}

std::string MaskFile::layout_beside(Size picture) const {
  const io::Header& header = file_.header();
  const Shape& shape = header.shape;
  if (io::is_scan(header)) return header.scan->layout();
  if (shape.size() != 3) return {};
  const auto is_picture = [&](std::int64_t a, std::int64_t b) {
    return std::minmax(a, b) == std::minmax(picture.width, picture.height);
  };
  const bool only_hwc_fits = is_picture(shape[0], shape[1]) && !is_picture(shape[1], shape[2]);
  return header.samples != io::Samples::array || only_hwc_fits ? "HWC" : "";
}

Size MaskFile::size_beside(Size picture) const {
  const Shape& shape = file_.header().shape;
  const std::size_t across = std::min(layout_beside(picture).find('W'), shape.size() - 1);
  return {shape[across], shape[across - 1]};
}

std::optional<Frame> MaskFile::frame_beside(Size stored, io::Orientation picture) const {
  if (file_.header().orientation.turns()) return std::nullopt;
  return frame_by_size(stored, picture, size_beside(stored));
}

Route MaskFile::route_beside(const Placement& picture, std::optional<Frame> asked,
                             const std::function<Frame()>& usual) {
  constexpr std::string_view what = "the mask is ";
  const Size size = size_beside(picture.from_stored.input_size());
  io::Orientation own = file_.header().orientation;
  if (own.turns()) asked = own.tag == picture.orientation.tag ? Frame::stored : Frame::upright;
  if (asked == Frame::stored) own = {};
  const Frame frame = picture.frame_of(turned_size(size, own), asked, usual, what);
  output_.orientation = frame == Frame::stored ? picture.carried : io::Orientation{};
  return picture.route(frame).from_stored(own.tag);
}

/// One bit becomes a palette of black and white, which every reader takes as it took the bit.
void MaskFile::keep_labels(const std::vector<double>& fill) {
  const io::Palette two_levels{{{0, 0, 0, 255}, {255, 255, 255, 255}}};
  if (output_.bilevel && !output_.palette) {
    if (io::holds_palette(output_.format, two_levels)) {
      output_.palette = two_levels;
    } else if (std::ranges::max(fill) <= 1) {
      output_.dtype = DType::boolean;
    }
  }
  if (output_.palette && !io::holds_palette(output_.format, *output_.palette))
    output_.palette.reset();
  if (output_.palette) output_.samples = io::Samples::indices;
  if (!output_.palette && output_.samples == io::Samples::indices)
    output_.samples = io::Samples::levels;
}

void MaskFile::plan(const Placement& picture, const Options& options,
                    const std::function<Frame()>& usual, io::Format format,
                    const std::vector<double>& from_spacing) {
  const Route route = route_beside(picture, options.drawn_on, usual);
  output_.format = format;
  keep_labels(options.mask_fill);
  plan_ = route.mask_plan({output_.dtype, output_.shape},
                          {options.mask_fill, layout_beside(picture.from_stored.input_size())});
  output_.shape = plan_->output_shape();
  if (!io::holds_dtype(format, output_.dtype))
    fail(name_of(format), " cannot hold its labels of ", output_.dtype, "; write .tif or .npy");
  io::check_holds(format, output_.dtype, output_.shape, output_.samples, output_.scan);
  io::follow(route.mapping().forward, output_);
  if (output_.scan && !from_spacing.empty()) output_.scan->restate_spacing(from_spacing);
  io::move_scan_of_mask(route.mapping(), output_);
}

Tensor MaskFile::run(int threads) {
  const Tensor labels = file_.read();
  return plan_->run({labels.data(), output_.dtype, labels.shape()}, threads);
}

io::Encoded MaskFile::encode(const Tensor& result, std::string_view path, int threads) const {
  return io::encode(
      result, output_.format,
      {output_, output_.format, {}, output_.samples, output_.palette, &*plan_, path, threads});
}

}  // namespace halfpixel::dataset
