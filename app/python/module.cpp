// halfpixel._core. The package's Python files put the public API on top; _core.pyi has the types.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "halfpixel/halfpixel.hpp"
#include "models/named_model.hpp"
#include "plan/parse.hpp"
#include "plan/spelling.hpp"
#include "python/analysis.hpp"
#include "python/buffer.hpp"
#include "python/pictures.hpp"

namespace halfpixel::python {
namespace {

namespace nb = nanobind;

Request request_of(OptionValues own, std::vector<OptionValues> steps, bool image) {
  Request request = parse_request({std::move(own), std::move(steps)});
  request.image = image;
  return request;
}

void check(const Request& request, std::int64_t max_bytes) {
  const ByteLimit limit(max_bytes);
  check_request(request);
}

nb::object named_outputs(const Plan& plan, const nb::object& result) {
  nb::dict outputs;
  outputs[plan.output_name().c_str()] = result;
  plan.write_further_outputs([&](const std::string& name, const TensorType& type) {
    const nb::object array = new_array(type.shape, type.dtype);
    outputs[name.c_str()] = array;
    return Buffer(array).view();
  });
  return outputs;
}

/// A processor's mask counts only where its file pads, which is at the top left, or makes tiles.
bool has_further_outputs(const Request& request, bool is_processor) {
  const Pipeline pipeline = lower(request);
  const auto is_its_own = [](const step::Pad* pad) { return pad->anchor == Anchor::top_left; };
  const bool mask_counts = !is_processor || pipeline.has<step::Tile>() ||
                           std::ranges::any_of(pipeline.all<step::Pad>(), is_its_own);
  return std::ranges::any_of(pipeline.all<step::Outputs>(), [&](const step::Outputs* outputs) {
    return std::ranges::any_of(outputs->list, [&](const NamedOutput& output) {
      using enum NamedOutput::Kind;
      return output.kind != result && (output.kind != mask || mask_counts);
    });
  });
}

nb::object run(const Request& request, nb::handle array, nb::object out, int threads,
               std::int64_t max_bytes, bool by_name) {
  const ByteLimit limit(max_bytes);
  const Buffer input(array);
  const Plan plan = [&] {
    const nb::gil_scoped_release released;
    return plan_for(input.view(), request);
  }();
  if (out.is_none()) out = new_array(plan.output_shape(), plan.output_dtype());
  const Buffer output(out);
  {
    const nb::gil_scoped_release released;
    plan.run(input.view(), output.view(), threads);
  }
  return by_name ? named_outputs(plan, out) : out;
}

nb::dict to_dict(const Mapping::Axes& axes) {
  nb::dict result;
  for (const auto& [name, affine] : {std::pair{"x", axes.x}, {"y", axes.y}, {"z", axes.z}}) {
    nb::dict axis;
    axis["scale"] = affine.scale;
    axis["offset"] = affine.offset;
    if (axes.swaps_xy && *name != 'z') axis["from"] = *name == 'x' ? "y" : "x";
    result[name] = axis;
  }
  return result;
}

nb::dict mapping(const Request& request, nb::handle array, std::int64_t max_bytes) {
  const ByteLimit limit(max_bytes);
  const Buffer input(array);
  const Mapping both = cached_plan(request, input.view().shape, input.view().dtype).mapping();
  nb::dict result;
  result["forward"] = to_dict(both.forward);
  result["inverse"] = to_dict(both.inverse);
  return result;
}

std::vector<std::string_view> option_names() {
  std::vector<std::string_view> names;
  for (const Option& option : request_options()) names.push_back(option.name);
  return names;
}

void define(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const StepError& error) {
      PyErr_SetString(PyExc_ValueError, message_with_keys(error).c_str());
    } catch (const Error& error) {
      PyErr_SetString(PyExc_ValueError, error.what());
    }
  });
  module.attr("version") = HALFPIXEL_VERSION;
  module.attr("default_max_bytes") = default_max_bytes;
  nb::class_<Request>(module, "Request")
      .def("run", run, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("has_further_outputs", has_further_outputs)
      .def("mapping", mapping)
      .def("check", check);
  module.def("request", request_of);
  module.def("with_model", [](OptionValues own, std::vector<OptionValues> steps) {
    RequestText text{std::move(own), std::move(steps)};
    if (const std::string_view reader = expand_model(text); !reader.empty())
      text.own["reader"] = reader;
    return std::pair(std::move(text.own), std::move(text.steps));
  });
  module.def("byte_count", parse_byte_count);
  module.def("unknown_keyword", [](std::string_view name, const std::vector<std::string>& known) {
    return unknown_word("keyword", name, std::vector<std::string_view>(known.begin(), known.end()));
  });
  module.def("option_names", option_names);
  module.def("plain_name", plain_name);
  module.def("is_option", [](std::string_view name) { return find_typed_option(name) != nullptr; });
  module.def("instruction_set", instruction_set);
  define_analysis(module);
  define_pictures(module);
}

}  // namespace
}  // namespace halfpixel::python

NB_MODULE(_core, module) { halfpixel::python::define(module); }
