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
#include "io/file_request.hpp"
#include "plan/parse.hpp"
#include "plan/spelling.hpp"
#include "python/analysis.hpp"
#include "python/export.hpp"
#include "python/pictures.hpp"
#include "python/routes.hpp"
#include "python/running.hpp"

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

io::FileRequest file_request_of(OptionValues own, std::vector<OptionValues> steps,
                                std::int64_t max_bytes) {
  RequestText text{std::move(own), std::move(steps)};
  io::FileRequest asked;
  asked.max_bytes = max_bytes;
  io::parse_file_request(text, asked);
  return asked;
}

/// Puts a model's steps, and its way of opening a file, in the place of its name.
auto with_model(OptionValues own, std::vector<OptionValues> steps) {
  RequestText text{std::move(own), std::move(steps)};
  io::FileRequest asked;
  io::parse_file_request(text, asked);
  if (!asked.reader.empty()) text.own["reader"] = asked.reader;
  if (asked.draft) text.own["draft"] = "true";
  return std::pair(std::move(text.own), std::move(text.steps));
}

/// A message may hold a path, which need not be UTF-8.
void raise_value_error(const std::string& message) {
  const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(message.c_str()));
  if (text.is_valid()) PyErr_SetObject(PyExc_ValueError, text.ptr());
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

std::vector<std::string_view> option_names() {
  std::vector<std::string_view> names;
  for (const Option& option : request_options()) names.push_back(option.name);
  return names;
}

void define(nb::module_& module) {
  // torch keeps a script's globals alive past the end, and with them any transform.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise_value_error(message_for_keys(error, KeySyntax::python));
    }
  });
  module.attr("version") = HALFPIXEL_VERSION;
  module.attr("default_max_bytes") = default_max_bytes;
  nb::class_<Request>(module, "Request")
      .def("has_further_outputs", has_further_outputs)
      .def("check", check);
  module.def("request", request_of);
  nb::class_<io::FileRequest>(module, "FileRequest")
      .def_rw("stops_early", &io::FileRequest::stops_early);
  module.def("file_request", file_request_of);
  module.def("with_model", with_model);
  module.def("byte_count", parse_byte_count);
  module.def("unknown_keyword", [](std::string_view name, const std::vector<std::string>& known) {
    return unknown_word("keyword", name, std::vector<std::string_view>(known.begin(), known.end()));
  });
  module.def("option_names", option_names);
  module.def("plain_name", plain_name);
  module.def("is_option", [](std::string_view name) { return find_typed_option(name) != nullptr; });
  module.def("instruction_set", instruction_set);
  define_analysis(module);
  define_export(module);
  define_pictures(module);
  define_routes(module);
  define_running(module);
}

}  // namespace
}  // namespace halfpixel::python

NB_MODULE(_core, module) { halfpixel::python::define(module); }
