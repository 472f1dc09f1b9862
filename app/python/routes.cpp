#include "python/routes.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "halfpixel/limits.hpp"
#include "plan/route_state.hpp"
#include "python/inputs.hpp"

namespace halfpixel::python {
namespace {

namespace nb = nanobind;

Route route_of_source(const nb::tuple& source, bool as_stored, std::int64_t max_bytes) {
  const ByteLimit limit(max_bytes);
  const Input input(source);
  const nb::gil_scoped_release released;
  return Input::Opened(input).route(as_stored);
}

/// Changes the rows of a C-ordered float64 array in place. Gives what `move` says of each.
template <class Row>
nb::object move_rows(nb::handle rows, const auto& move) {
  const Buffer values(rows);
  const std::int64_t count = values.view().shape[0];
  nb::object remain = new_array({count}, DType::boolean);
  const Buffer flags(remain);
  for (std::int64_t k = 0; k < count; ++k)
    static_cast<bool*>(flags.view().data)[k] = move(static_cast<Row*>(values.view().data)[k]);
  return remain;
}

nb::object move_boxes(const Route& route, nb::handle boxes, bool back) {
  return move_rows<Route::Box>(boxes, [&](Route::Box& box) {
    const auto moved = back ? route.box_back(box) : route.box(box);
    box = moved.value_or(Route::Box{});
    return moved.has_value();
  });
}

nb::object move_points(const Route& route, nb::handle points, bool back) {
  return move_rows<Route::Point>(points, [&](Route::Point& point) {
    const bool remains = back ? route.shows(point) : route.keeps(point);
    point = back ? route.point_back(point) : route.point(point);
    return remains;
  });
}

template <Plan (Route::*plan_for_type)(const TensorType&, const Route::MaskOptions&) const>
nb::object move_array(const Route& route, nb::handle array, std::vector<double> fill,
                      std::string_view layout, bool align_corners, int threads,
                      std::int64_t max_bytes) {
  const ByteLimit limit(max_bytes);
  const Buffer input(array);
  const Plan plan = (route.*plan_for_type)({input.view().dtype, input.view().shape},
                                           {std::move(fill), layout, align_corners});
  nb::object result = new_array(plan.output_shape(), plan.output_dtype());
  const Buffer output(result);
  {
    const nb::gil_scoped_release released;
    plan.run(input.view(), output.view(), threads);
  }
  return result;
}

nb::tuple width_and_height(Size size) { return nb::make_tuple(size.width, size.height); }

/// Calls `visit` with each field, so that pickling and unpickling share one order.
void for_each_field(auto& state, const auto& visit) {
  const auto each = [&](auto&... fields) { (visit(fields), ...); };
  each(state.has_depth);
  for (auto* const axes : {&state.mapping.forward, &state.mapping.inverse}) {
    auto& [x, y, z, swaps_xy] = *axes;
    each(x.scale, x.offset, y.scale, y.offset, z.scale, z.offset, swaps_xy);
  }
  for (auto& [length, kept] : state.input) each(length, kept.low, kept.high);
  for (auto& [picks, content] : state.output) each(picks, content.low, content.high);
}

nb::list fields_of(const Route& route) {
  nb::list fields;
  for_each_field(Route::State::of(route), [&](const auto& field) { fields.append(field); });
  return fields;
}

void restore_route(Route* place, const nb::list& fields) {
  Route::State state;
  std::size_t next = 0;
  for_each_field(state,
                 [&]<class Field>(Field& field) { field = nb::cast<Field>(fields[next++]); });
  new (place) Route(std::move(state).route());
}

}  // namespace

void define_routes(nb::module_& module) {
  nb::class_<Route>(module, "Route")
      .def("__getstate__", fields_of)
      .def("__setstate__", restore_route)
      .def("from_stored", &Route::from_stored)
      .def("input_size", [](const Route& route) { return width_and_height(route.input_size()); })
      .def("output_size", [](const Route& route) { return width_and_height(route.output_size()); })
      .def("kept", &Route::kept)
      .def("content", &Route::content)
      .def("boxes", move_boxes)
      .def("points", move_points)
      .def("mask", move_array<&Route::mask_plan>)
      .def("mask_back", move_array<&Route::mask_back_plan>)
      .def("scores_back", move_array<&Route::scores_back_plan>);
  module.def("route", route_of_source);
}

}  // namespace halfpixel::python
