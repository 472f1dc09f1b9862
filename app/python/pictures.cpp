#include "python/pictures.hpp"

#include <nanobind/stl/string_view.h>

#include <algorithm>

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

Request for_picking(Request request) {
  request.labels = true;
  force_nearest(request);
  return request;
}

}  // namespace

void define_pictures(nb::module_& module) {
  module.def("picture_needs", needs_of);
  module.def("for_bands", for_bands);
  module.def("for_picking", for_picking);
}

}  // namespace halfpixel::python
