#include "analysis/compare/comparison.hpp"

#include <algorithm>

#include "analysis/compare/focus.hpp"
#include "analysis/compare/mode_runs.hpp"
#include "analysis/measure/metrics.hpp"
#include "analysis/measure/ordinary.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "halfpixel/plan.hpp"
#include "plan/layout.hpp"
#include "plan/make_recipe.hpp"
#include "plan/resolve.hpp"

namespace halfpixel::compare {

Comparison run_comparison(const std::string& name, const View& input, const Request& request,
                          const Settings& settings) {
  Comparison comparison{name, {input.dtype, input.shape}, request.image};
  Focus focus = focus_of(request);
  comparison.has_other_steps = focus.has_steps_after;
  Request geometry = shared_geometry(request);
  // A framework's own layout, where the request relies on it, holds for every contender.
  geometry.layout = subject_of(lower(request), comparison.input_type).layout;
  SharedInput subject{.name = name, .input = input};
  Tensor prepared;
  if (!focus.before.steps.empty()) {
    focus.before.input.layout = geometry.layout;
    const Plan plan(make_recipe(focus.before, comparison.input_type));
    subject.before = focus.before;
    prepared = plan.run(input, settings.threads);
    subject.input = prepared.view();
    geometry.layout = plan.output_layout();
    geometry.nodata = plan.output_nodata();
  }
  const DType dtype = subject.input.dtype;
  const Call call = resolve(geometry, {dtype, subject.input.shape});
  subject.named_layout = call.layout;
  double outputs = 1;
  for (const CallAxis& axis : call.axes) outputs *= static_cast<double>(axis.output);
  // The baseline, and two others of which one may hold doubles.
  check_limit("the results that are held at once",
              outputs * static_cast<double>(size_of(DType::float64) + (2 * size_of(dtype))),
              settings.max_bytes);
  subject.layout = likely_layout(subject.input.shape, subject.named_layout);
  if (dtype != DType::uint8) {
    subject.magnitude = magnitude_of(finite_range({subject.input, subject.layout}));
    subject.ordinary_magnitude = magnitude_of(ordinary_range(subject.input));
  }

  const std::vector<Family> modes = modes_of(settings.choices, dtype);
  std::vector<std::vector<Contender>> fields;
  std::int64_t total = 0;
  for (const Family family : modes) {
    total += std::ssize(fields.emplace_back(
        contenders(family, geometry, settings.choices, dtype, settings.opencv)));
  }
  // One mode at a time, so that only its outputs are in memory.
  for (std::size_t k = 0; k < modes.size(); ++k) {
    comparison.modes.push_back(
        compare_mode(modes[k], fields[k], subject, settings,
                     static_cast<double>(fields[k].size()) / static_cast<double>(total)));
  }
  if (std::ranges::all_of(comparison.modes,
                          [](const auto& mode) { return mode.results.empty(); })) {
    fail(comparison.modes.front().refusals.back().reason);
  }
  return comparison;
}

}  // namespace halfpixel::compare
