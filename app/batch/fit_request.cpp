#include "batch/fit_request.hpp"

#include <algorithm>

#include "pipeline/pipeline.hpp"
#include "plan/resolve.hpp"
#include "profiles/native.hpp"

namespace halfpixel::batch {
namespace {

using io::Format;

bool normalizes(const Request& request) { return lower(request).has<step::Normalize>(); }
bool changes_color(const Request& request) { return lower(request).has<step::Recolor>(); }
bool resamples(const Request& request) { return lower(request).resamples(); }

bool is_nearest(const Request& request) {
  const Pipeline pipeline = lower(request);
  return std::ranges::all_of(pipeline.all<step::Resize>(), [&](const step::Resize* resize) {
    if (!resize->like.empty()) return Profile(resize->like).mode_entry().family == Family::nearest;
    return resize->native.mode ? resize->native.mode == Mode::nearest : request.labels;
  });
}

/// The lengths that the request asks for, by the native rule.
Shape resized_shape(const Request& request, const TensorType& input) {
  Shape shape;
  for (const CallAxis& axis : resolve(request, input).axes) shape.push_back(axis.output);
  return shape;
}

/// Makes nearest the default for what may hold labels, and returns what that is, if anything.
std::string default_to_nearest(Request& request, const io::Content& content, bool lossless) {
  if (!lower(request).leaves_mode_open()) return {};
  if (lower(request).input.wants_indices) {
    request.labels = true;
    return {};
  }
  const DType dtype = request.cast.value_or(content.tensor.dtype());
  if (default_mode(dtype) == Mode::nearest) return to_text(dtype);
  if (!lossless || is_float(dtype)) return {};
  const bool is_indexed = content.palette && !changes_color(request) &&
                          (content.format == Format::png || content.format == Format::tiff);
  request.labels = is_indexed || holds_labels(content.tensor.view());
  if (!request.labels) return {};
  return is_indexed ? "a palette image" : "an array of flat regions";
}

void check_index(const Request& request, const io::Content& content, bool lossless) {
  if (content.is_image() && content.tensor.shape().size() == 3) {
    fail("--color index needs a palette or a grey image, and this one has ",
         content.tensor.shape()[2], " channels");
  }
  if (resamples(request) && !is_nearest(request))
    fail("--color index gives labels, which only nearest keeps");
  if (!lossless) fail("--color index gives labels, which a lossy file would change");
}

/// Leaves `content` with its palette only if the output is to have it.
void settle_palette(const Request& request, Format format, io::Content& content) {
  if (!content.palette) return;
  const bool keeps_indices = !changes_color(request) && !normalizes(request) && !request.cast &&
                             !request.dtype && !request.depth && request.fill.size() <= 1 &&
                             request.steps.empty() && (!resamples(request) || is_nearest(request));
  if (keeps_indices && io::holds_palette(format, *content.palette)) return;
  if (lower(request).input.wants_indices) content.palette.reset();
  io::expand_palette(content);
}

/// Asks a draft for the size that the whole image would have got, and for the same view.
void aim_at_draft(Request& request, const io::Content& content) {
  const auto [full, factor, partial_left, partial_top] = *content.draft;
  Shape shape = content.tensor.shape();
  const Size size =
      least_draft_size(request, io::image_shape(full.height, full.width, io::channels_of(shape)));
  const double width = static_cast<double>(full.width) / factor;
  const double height = static_cast<double>(full.height) / factor;
  const double left = partial_left ? static_cast<double>(shape[1]) - width : 0;
  const double top = partial_top ? static_cast<double>(shape[0]) - height : 0;
  request.size = size;
  request.box = {left, top, left + width, top + height};
  request.scale.clear();
  request.short_edge = request.max_edge = std::nullopt;
  request.fit = request.cover = std::nullopt;
}

/// The draft's coordinate is `origin` plus the whole image's over `factor`.
void undo_draft(Affine& forward, Affine& inverse, double origin, int factor) {
  forward = {forward.scale / factor, forward(origin)};
  inverse = {inverse.scale * factor, (inverse.offset - origin) * factor};
}

/// Asks for what an image file needs: HWC, and the input's own bits where floats came of them.
void ask_for_image(Request& request, Format format, const Plan& plan, const Tensor& input) {
  const Shape& shape = plan.output_shape();
  if (request.out_layout.empty() && shape.size() > 2 && !plan.output_layout().empty()) {
    const std::string& layout = plan.output_layout();
    if (layout == "CHW" || ((layout == "NCHW" || layout == "NHWC") && shape[0] == 1)) {
      request.out_layout = "HWC";
    } else if (layout != "HWC") {
      fail(io::name_of(format), " cannot hold ", layout, " ", shape, "; write .npy");
    }
  }
  if (!request.out_layout.empty() && request.out_layout != "HW" && request.out_layout != "HWC") {
    fail(io::name_of(format), " cannot hold the layout ", request.out_layout, "; write .npy");
  }
  const bool wants_floats = normalizes(request) || lower(request).has<step::Retype>() ||
                            (request.cast && io::holds_dtype(format, plan.output_dtype()));
  if (is_float(plan.output_dtype()) && !wants_floats && format != Format::pfm) {
    if (input.dtype() == DType::uint8) request.depth = 8;
    if (input.dtype() == DType::uint16) request.depth = 16;
  }
}

}  // namespace

Size least_draft_size(const Request& request, const Shape& image) {
  // Other requests count on the whole image's own pixels.
  const bool plain = request.shape.empty() && request.scale.size() <= 1 && request.axes.empty() &&
                     request.layout.empty() && request.roi.empty() && request.box.empty() &&
                     request.steps.empty() && !request.flip && !request.rotate &&
                     !request.multiple_of && !request.min_pixels && !request.max_pixels &&
                     request.enlarge && !request.offsets && !request.coord &&
                     request.mode != Mode::nearest;
  Request for_image = request;
  for_image.image = true;
  const Shape shape = plain ? resized_shape(for_image, {DType::uint8, image}) : image;
  if (shape[0] == 0 || shape[1] == 0) return {image[1], image[0]};
  return {shape[1], shape[0]};
}

Fitted fit_request(const Settings& settings, Format format, io::Content& content) {
  Request request = settings.request;
  request.image = content.is_image();
  if (content.has_bands && request.layout.empty()) request.layout = "HWC";
  if (content.has_bands && changes_color(request) && content.tensor.shape()[2] != 3) {
    fail("--color would take the last channel for alpha, and the TIFF does not say that it is");
  }
  const bool is_draft = content.draft && content.draft->factor > 1;
  if (is_draft) aim_at_draft(request, content);

  const bool lossless = format != Format::jpeg && (format != Format::webp || !settings.quality);
  const std::string labels = default_to_nearest(request, content, lossless);
  if (lower(request).input.wants_indices) check_index(request, content, lossless);
  settle_palette(request, format, content);

  const Tensor& input = content.tensor;
  Plan plan = cached_plan(request, input.shape(), input.dtype());
  if (format != Format::npy) {
    const Request asked = request;
    ask_for_image(request, format, plan, input);
    if (request != asked) plan = cached_plan(request, input.shape(), input.dtype());
  }

  Fitted fitted{
      request,
      plan,
      plan.mapping(),
      {.quality = settings.quality, .palette = content.palette, .has_bands = content.has_bands}};
  if (request.color != Color::bgr && request.mean.empty() && request.std.empty()) {
    fitted.write_options.color_space = content.color_space;
  }
  if (is_draft) {
    auto& [forward, inverse] = fitted.mapping;
    undo_draft(forward.x, inverse.x, request.box[0], content.draft->factor);
    undo_draft(forward.y, inverse.y, request.box[1], content.draft->factor);
  }
  if (!labels.empty() && resamples(request)) {
    fitted.notes.push_back(
        concat(labels, " may hold labels, so the mode is nearest; --mode picks another"));
  }
  return fitted;
}

}  // namespace halfpixel::batch
