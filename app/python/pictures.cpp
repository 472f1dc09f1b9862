#include "python/pictures.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/input.hpp"
#include "plan/reading.hpp"

namespace halfpixel::python {
namespace {

namespace nb = nanobind;

nb::dict needs_of(const Request& request) {
  const Pipeline pipeline = lower(request);
  const std::optional<Color> conversion = first_conversion(pipeline);
  nb::dict needs;
  needs["reader"] = default_reader(pipeline);
  needs["converts"] = conversion.has_value();
  needs["converts_later"] = !conversion && pipeline.has<step::Recolor>();
  needs["spreads_gray"] = conversion && conversion != Color::gray;
  needs["wants_indices"] = pipeline.input.wants_indices;
  needs["keeps_values"] = only_moves_pixels(pipeline);
  needs["resizes_as_stored"] = std::ranges::all_of(
      pipeline.all<step::Resize>(),
      [](const step::Resize* resize) { return resizes_as_stored(resize->like); });
  return needs;
}

Request for_bands(Request request) {
  request.image = false;
  request.bands = true;
  if (lower(request).input.layout.empty()) request.layout = "HWC";
  return request;
}

Request for_labels(Request request) {
  request.labels = true;
  return request;
}

Request for_picking(Request request) {
  request.labels = true;
  force_nearest(request);
  return request;
}

/// The groups before the first that converts the colours, and the rest.
std::pair<Request, Request> split_at_conversion(const Request& request) {
  Request head = request_of(lower(request));
  Request tail = head;
  const auto converts = [](const Request& group) { return step::Recolor::from(group).has_value(); };
  const auto count = std::ranges::find_if(head.steps, converts) - head.steps.begin();
  head.steps.erase(head.steps.begin() + count, head.steps.end());
  tail.steps.erase(tail.steps.begin(), tail.steps.begin() + count);
  return {head, tail};
}

/// A file's format, height and width; whether it holds inks; and whether it is plain 8-bit RGB.
nb::tuple header_of(const nb::bytes& contents, std::string_view reader) {
  const io::InputFile file(File::in_memory({contents.c_str(), contents.size()}),
                           {.reader = std::string(reader), .form = io::Form::for_color});
  const io::Header& header = file.header();
  if (header.samples == io::Samples::array) fail("the file holds an array, and no picture");
  const bool is_rgb = file.stored_samples() == io::Samples::levels &&
                      file.stored_dtype() == DType::uint8 && io::channels_of(header.shape) == 3;
  return nb::make_tuple(name_of(header.format), header.shape[0], header.shape[1],
                        file.stored_samples() == io::Samples::inks, is_rgb);
}

}  // namespace

void define_pictures(nb::module_& module) {
  module.def("header", header_of);
  module.def("picture_needs", needs_of);
  module.def("split_at_conversion", split_at_conversion);
  module.def("for_bands", for_bands);
  module.def("for_labels", for_labels);
  module.def("for_picking", for_picking);
}

}  // namespace halfpixel::python
