#include "python/export.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <nlohmann/json.hpp>

#include "halfpixel/limits.hpp"
#include "json/export.hpp"
#include "onnx/export/export.hpp"

namespace halfpixel::python {
namespace {

namespace nb = nanobind;

/// `input` gives the picture's size as its `fit`.
std::string export_request(const io::FileRequest& asked, const nb::bytes& path,
                           const Request& input, std::vector<std::string> on, bool fast,
                           const nb::bytes& into, std::string into_input,
                           std::optional<bool> mapping, bool overwrite) {
  const std::string file(path.c_str(), path.size());
  const ExportOptions options{
      input.fit, std::move(on), fast, {into.c_str(), into.size()}, std::move(into_input),
      mapping,   overwrite};
  const nb::gil_scoped_release released;
  onnx::check_reader(asked.reader, asked.request);
  const ByteLimit limit(asked.max_bytes);
  return json::to_json(export_onnx(asked.request, file, options), asked).dump();
}

}  // namespace

void define_export(nb::module_& module) {
  module.def("export", export_request, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace halfpixel::python
