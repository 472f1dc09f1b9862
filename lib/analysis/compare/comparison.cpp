#include "analysis/compare/comparison.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <numeric>

#include "analysis/compare/distances.hpp"
#include "analysis/compare/focus.hpp"
#include "analysis/diff/arrangement.hpp"
#include "analysis/measure/closeness.hpp"
#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/metrics.hpp"
#include "analysis/measure/ordinary.hpp"
#include "core/for_each.hpp"
#include "core/limits.hpp"
#include "halfpixel/plan.hpp"
#include "plan/layout.hpp"
#include "plan/make_recipe.hpp"
#include "plan/resolve.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel::compare {
namespace {

using Source = Contender::Source;

/// What every mode shares.
struct Subject {
  std::string name;
  View input;
  /// Empty where the request fits no layout; `layout` is then a guess.
  std::string named_layout;
  std::string layout;
  /// Of all its values, and of the ordinary ones.
  double magnitude = 255;
  double ordinary_magnitude = 255;
  LiveOpenCv opencv;
  int threads = 0;

  [[nodiscard]] std::string layout_for(const Tensor& result) const {
    return result.shape().size() == layout.size() ? layout : likely_layout(result.shape());
  }
};

/// One contender on its way to a result.
struct Run {
  Result result;
  std::string refusal;
  std::optional<Plan> plan;
  /// The run that computes, or holds, the same values. It may be this one.
  Run* twin = nullptr;
  Tensor returned;
  /// Set where the range or the layout had to change for a fair comparison.
  std::optional<Tensor> adjusted;

  [[nodiscard]] const Tensor& values() const { return adjusted ? *adjusted : returned; }
};

/// The factor that brings integers back from a framework that turns them into floats from 0 to 1.
double rescaling_of(const Recipe& recipe) {
  double factor = 1;
  for (const Step& step : recipe.steps) {
    if (const auto* convert = std::get_if<Convert>(&step)) factor /= convert->factor;
  }
  return !is_float(recipe.input.dtype) && is_float(recipe.output.dtype) ? factor : 1;
}

void make_plan(Run& run, const Subject& subject) {
  const Contender& contender = run.result.contender;
  if (contender.source == Source::reference) return;
  try {
    const Plan plan(contender.request, subject.input.shape, subject.input.dtype);
    const auto [step, start] = plan.recipe().maps[subject.layout.find('W')];
    run.result.map = {step, start};
    run.result.rescaled_by = rescaling_of(plan.recipe());
    if (contender.source != Source::live) run.plan = plan;
  } catch (const Error& error) {
    // The live call is not made either: it might be one that reads out of bounds.
    run.refusal = error.what();
  }
}

void compute(Run& run, const Subject& subject) {
  const Contender& contender = run.result.contender;
  try {
    if (run.plan) {
      run.returned = run.plan->run(subject.input, 1);
    } else if (contender.source == Source::live) {
      run.returned = subject.opencv.resize(subject.input, contender.request);
    } else {
      run.returned = Tensor(contender.reference);
    }
  } catch (const Error& error) {
    run.refusal = error.what();
  }
  if (const double factor = run.result.rescaled_by; factor != 1 && run.refusal.empty()) {
    Tensor& scaled = run.adjusted.emplace(DType::float32, run.returned.shape());
    for (std::int64_t k = 0; k < scaled.size(); ++k) scaled.set(k, run.returned.at(k) * factor);
  }
}

bool same_bytes(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         std::memcmp(a.data(), b.data(), a.byte_size()) == 0;
}

/// Runs each distinct recipe once, and keeps each distinct output once.
void compute_all(std::vector<Run>& runs, const Subject& subject) {
  for_each_index(runs.size(), subject.threads, [&](std::size_t k) { make_plan(runs[k], subject); });
  std::map<std::uint64_t, Run*> by_recipe;
  for (Run& run : runs) {
    run.twin =
        run.plan ? by_recipe.emplace(diagnosis::fingerprint(run.plan->recipe()), &run).first->second
                 : &run;
  }
  for_each_index(runs.size(), subject.threads, [&](std::size_t k) {
    if (runs[k].twin == &runs[k] && runs[k].refusal.empty()) compute(runs[k], subject);
  });
  for (Run& run : runs) {
    if (run.twin != &run) {
      run.refusal = run.twin->refusal;
      run.twin = run.twin->twin;
    } else if (run.refusal.empty()) {
      run.twin = &*std::ranges::find_if(runs, [&](const Run& other) {
        return other.twin == &other && other.refusal.empty() &&
               same_bytes(other.returned, run.returned);
      });
      if (run.twin != &run) run.returned = {};
    }
    run.result.type = {run.twin->returned.dtype(), run.twin->returned.shape()};
  }
}

/// `apart` is their largest difference.
bool agree(const Tensor& a, const Tensor& b, double apart, const Subject& subject) {
  if (apart == 0) return true;
  // Most pairs are told apart without a look at their elements.
  const bool halves = a.dtype() == DType::float16 && b.dtype() == DType::float16;
  const double most =
      halves ? float16_last_place(subject.magnitude) : float_bound * subject.magnitude;
  if (!is_float(a.dtype()) || !is_float(b.dtype()) || !(apart <= most)) return false;
  return closeness(a.view(), b.view(), subject.layout_for(a), subject.ordinary_magnitude).agrees;
}

/// Gives each run its diff and its group. The baseline is the first. Returns each group's values.
std::vector<const Tensor*> group_runs(const std::vector<Run*>& runs, const Subject& subject,
                                      Distances& between_groups) {
  std::vector<Run*> distinct;
  std::vector<const Tensor*> tensors;
  for (const Run* run : runs) {
    if (std::ranges::count(distinct, run->twin) != 0) continue;
    distinct.push_back(run->twin);
    tensors.push_back(&run->twin->values());
  }
  const View baseline = tensors[0]->view();
  const DiffOptions options{.layout = baseline.rank() == subject.input.rank() ? subject.named_layout
                                                                              : ""};
  for_each_index(distinct.size(), subject.threads, [&](std::size_t k) {
    distinct[k]->result.diff = diff(baseline, tensors[k]->view(), options);
  });

  // Nearest the baseline first, so that like results sit together.
  std::vector<std::size_t> order(distinct.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t k) {
    const auto& metrics = distinct[k]->result.diff.metrics;
    return metrics ? metrics->mean_abs : std::numeric_limits<double>::infinity();
  });
  const Distances apart = largest_differences(tensors, subject.threads);
  std::vector<std::size_t> leaders;
  for (const std::size_t k : order) {
    const auto agrees = [&](std::size_t other) {
      return agree(*tensors[other], *tensors[k], apart[k][other], subject);
    };
    distinct[k]->result.group = std::ranges::find_if(leaders, agrees) - leaders.begin();
    if (distinct[k]->result.group == leaders.size()) leaders.push_back(k);
  }
  for (Run* run : runs) {
    run->result.diff = run->twin->result.diff;
    run->result.group = run->twin->result.group;
  }

  std::vector<const Tensor*> groups;
  for (const std::size_t i : leaders) {
    groups.push_back(tensors[i]);
    std::vector<double>& row = between_groups.emplace_back();
    for (const std::size_t j : leaders) row.push_back(apart[i][j]);
  }
  return groups;
}

/// A reference may be CHW where the other results are HWC.
void line_up_references(const std::vector<Run*>& runs, const Subject& subject) {
  const Tensor& usual = runs.front()->twin->values();
  if (usual.shape().size() != subject.layout.size()) return;
  for (Run* run : runs) {
    if (run->result.contender.source != Source::reference || run->twin != run) continue;
    if (run->returned.shape() == usual.shape()) continue;
    if (auto arranged = arrange_like(usual.view(), run->returned.view(), subject.layout)) {
      run->adjusted = std::move(arranged->b);
    }
  }
}

ModeValues values_of(const std::vector<const Tensor*>& groups, const Subject& subject,
                     double share) {
  ModeValues result{subject.name, subject.input.shape[subject.layout.find('W')], {}, share};
  for (const Tensor* values : groups) {
    result.pictures.push_back({values->view(), subject.layout_for(*values)});
  }
  return result;
}

ModeComparison compare_mode(Family family, const std::vector<Contender>& all,
                            const Subject& subject, const Settings& settings, double share) {
  std::vector<Run> runs(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) runs[k].result.contender = all[k];
  compute_all(runs, subject);

  ModeComparison mode{family};
  std::vector<Run*> done;
  for (Run& run : runs) {
    if (run.refusal.empty()) {
      done.push_back(&run);
    } else {
      mode.refusals.push_back({run.result.contender, run.refusal});
    }
  }
  if (done.empty()) return mode;
  line_up_references(done, subject);
  const auto baseline =
      std::ranges::find_if(done, [](const Run* run) { return run->result.contender.is_baseline; });
  if (baseline != done.end()) std::rotate(done.begin(), baseline, baseline + 1);
  const std::vector<const Tensor*> groups = group_runs(done, subject, mode.distances);

  for (const Run& holder : runs) {
    for (Run* run : done) {
      if (!settings.on_result || run->twin != &holder) continue;
      if (run->result.contender.source != Source::reference)
        settings.on_result(family, run->result, holder.returned);
    }
  }
  std::ranges::stable_sort(done, {}, [](const Run* run) { return run->result.group; });
  for (const Run* run : done) mode.results.push_back(run->result);
  if (settings.pack_scene)
    mode.scene = settings.pack_scene(mode, values_of(groups, subject, share));
  return mode;
}

}  // namespace

Comparison run_comparison(const std::string& name, const View& input, const Request& request,
                          const Settings& settings) {
  Comparison comparison{name, {input.dtype, input.shape}};
  Focus focus = focus_of(request);
  comparison.has_other_steps = focus.has_steps_after;
  Request geometry = shared_geometry(request);
  // A framework's own layout, where the request relies on it, holds for every contender.
  geometry.layout = subject_of(lower(request), comparison.input_type).layout;
  Subject subject{
      .name = name, .input = input, .opencv = settings.opencv, .threads = settings.threads};
  Tensor prepared;
  if (!focus.before.steps.empty()) {
    focus.before.input.layout = geometry.layout;
    const Plan plan(make_recipe(focus.before, comparison.input_type));
    prepared = plan.run(input, settings.threads);
    subject.input = prepared.view();
    geometry.layout = plan.output_layout();
    geometry.nodata = plan.output_nodata();
  }
  const DType dtype = subject.input.dtype;
  const Call call = resolve(geometry, {dtype, subject.input.shape});
  subject.named_layout = call.layout;
  auto output_bytes = static_cast<double>(size_of(dtype));
  for (const CallAxis& axis : call.axes) output_bytes *= static_cast<double>(axis.output);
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
    check_limit("the results of one mode", output_bytes * static_cast<double>(fields.back().size()),
                settings.max_bytes);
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
