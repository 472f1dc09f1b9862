#include "python/analysis.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <deque>
#include <nlohmann/json.hpp>

#include "halfpixel/models.hpp"
#include "halfpixel/probe.hpp"
#include "json/audit.hpp"
#include "json/diagnosis.hpp"
#include "json/diff.hpp"
#include "json/export.hpp"
#include "json/frameworks.hpp"
#include "pairs/identify_files.hpp"
#include "plan/reading.hpp"
#include "python/buffer.hpp"

namespace halfpixel::python {
namespace {

namespace nb = nanobind;

std::string diff_arrays(nb::handle a, nb::handle b, double atol, double rtol, const Request& known,
                        std::int64_t crop_border, bool y_channel) {
  const Buffer first(a);
  const Buffer second(b);
  const nb::gil_scoped_release released;
  return json::to_json(
             diff(first.view(), second.view(), {atol, rtol, known.layout, crop_border, y_channel}))
      .dump();
}

std::string identify_pairs(const std::vector<std::pair<nb::object, nb::object>>& arrays,
                           const Request& known, std::vector<std::string> frameworks, int threads) {
  std::deque<Buffer> held;
  std::vector<ResizePair> pairs;
  pairs.reserve(arrays.size());
  for (const auto& [input, output] : arrays) {
    pairs.push_back({held.emplace_back(input).view(), held.emplace_back(output).view()});
  }
  const nb::gil_scoped_release released;
  IdentifyOptions options{known.layout, known.image,           known.roi,
                          known.box,    std::move(frameworks), threads};
  if (!pairs.empty()) options.known = known_steps(pairs.front().output.shape);
  Identification result = identify(pairs, options);
  return json::to_json(pairs::Answer(std::move(result), pairs.front().input)).dump();
}

std::string identify_paths(const std::string& input, const std::string& output,
                           const std::optional<std::string>& reader, const Request& known,
                           std::vector<std::string> frameworks, int threads) {
  const nb::gil_scoped_release released;
  const io::ReadOptions reading{std::string(reader ? parse_reader(*reader) : native_reader)};
  IdentifyOptions options{known.layout,          false,  known.roi, known.box,
                          std::move(frameworks), threads};
  return json::to_json(pairs::identify_files(input, output, reading, !reader, std::move(options)))
      .dump();
}

/// `input` describes them by its `shape` and `dtype`.
nb::list probe_arrays(const Request& input) {
  nb::list arrays;
  for (const Probe& probe : probes(input.shape, input.dtype.value_or(DType::uint8))) {
    arrays.append(to_array(probe.data));
  }
  return arrays;
}

nb::object texture_array(const Request& input) {
  return to_array(texture_probe(input.shape, input.dtype.value_or(DType::uint8)).data);
}

/// `input` describes what is resized by its `fit` or `shape`, and its `dtype`.
std::string translate_request(const Request& request, const Request& input,
                              const std::optional<std::string>& target, int threads) {
  const TranslateSource source{request, input.fit, input.shape,
                               input.dtype.value_or(DType::float32)};
  const nb::gil_scoped_release released;
  return target ? json::to_json(translate(source, *target, threads)).dump()
                : json::to_json(translate_to_all(source, threads)).dump();
}

/// Each input is described by its `shape`.
std::string audit_model(const nb::bytes& path, std::vector<std::string> on,
                        const std::vector<std::pair<std::string, Request>>& from_shapes,
                        const nb::bytes& fix, bool overwrite, int threads) {
  const std::string model(path.c_str(), path.size());
  AuditOptions options{std::move(on), {}, {fix.c_str(), fix.size()}, overwrite, threads};
  for (const auto& [name, input] : from_shapes) options.from_shapes.push_back({name, input.shape});
  const nb::gil_scoped_release released;
  return json::to_json(audit(model, options)).dump();
}

std::string list_frameworks() {
  nlohmann::ordered_json list;
  for (const FrameworkInfo& framework : catalog()) list.push_back(json::to_json(framework));
  return list.dump();
}

}  // namespace

void define_analysis(nb::module_& module) {
  module.def("diff", diff_arrays);
  module.def("identify", identify_pairs);
  module.def("identify_paths", identify_paths, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg());
  module.def("probes", probe_arrays);
  module.def("texture_probe", texture_array);
  module.def("translate", translate_request, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("audit", audit_model);
  module.def("frameworks", list_frameworks);
}

}  // namespace halfpixel::python
