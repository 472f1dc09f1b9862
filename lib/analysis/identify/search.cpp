#include "analysis/identify/search.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/noise.hpp"
#include "core/for_each.hpp"
#include "core/strided.hpp"
#include "core/text.hpp"
#include "halfpixel/plan.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel::diagnosis {
namespace {

/// How far a pixel stands out from the next along each resized axis.
double contrast_at(const Scene& scene, const View& output, const Shape& position) {
  const auto* here = static_cast<const std::byte*>(output.data);
  for (int axis = 0; axis < output.rank(); ++axis) here += position[axis] * output.strides[axis];
  double contrast = 0;
  for (const int axis : scene.resized_axes) {
    if (position[axis] + 1 == scene.content(axis, output).end) continue;
    contrast += std::abs(load_element(here + output.strides[axis], output.dtype, 0) -
                         load_element(here, output.dtype, 0));
  }
  return std::isnan(contrast) ? -1 : contrast;
}

/// The lines through `count` pixels of high contrast, where methods differ most. With `ends`, also
/// the first and last lines, where edge rules do.
Picks telling_picks(const Scene& scene, const View& output, int count, bool ends) {
  std::vector<std::set<std::int32_t>> chosen(output.rank());
  std::int64_t draws = 0;
  for (int k = 0; k < count; ++k) {
    Shape best(output.rank());
    double most = -1;
    for (int attempt = 0; attempt < 100; ++attempt) {
      Shape position(output.rank());
      for (const int axis : scene.resized_axes) {
        // Each pixel has a band of its own on every axis, so that no line is chosen twice.
        const auto [begin, end] = scene.content(axis, output);
        const double share =
            (((k + (axis * count / 2)) % count) + random_share(count, draws++)) / count;
        position[axis] =
            begin + static_cast<std::int64_t>(share * static_cast<double>(end - begin));
      }
      const double contrast = contrast_at(scene, output, position);
      if (attempt == 0 || contrast > most) std::tie(best, most) = std::pair(position, contrast);
    }
    for (int axis = 0; axis < output.rank(); ++axis)
      chosen[axis].insert(static_cast<std::int32_t>(best[axis]));
  }
  Picks picks;
  for (int axis = 0; axis < output.rank(); ++axis) {
    const auto [begin, end] = scene.content(axis, output);
    const bool is_resized = std::ranges::count(scene.resized_axes, axis) != 0;
    if (ends && is_resized)
      chosen[axis].insert({static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end - 1)});
    const bool is_whole = !is_resized && axis != scene.axis_of('N');
    picks.push_back(is_whole ? every_index(end)
                             : Indices(chosen[axis].begin(), chosen[axis].end()));
  }
  return picks;
}

/// The colour of a letterbox before the levels changed it. The last pixel is always padding.
Flags fill_flags(const Attempt& attempt, const View& output) {
  const Scene& scene = *attempt.scene;
  if (std::ranges::equal(output.shape, scene.resized, std::less_equal{})) return {};
  Picks last;
  for (const std::int64_t length : output.shape)
    last.push_back({static_cast<std::int32_t>(length - 1)});
  const int channel_axis = scene.axis_of('C');
  if (channel_axis != no_axis) last[channel_axis] = every_index(output.shape[channel_axis]);
  const Tensor color = attempt.levels.undone(picked(output, last), channel_axis);
  std::vector<double> fill;
  for (std::int64_t channel = 0; channel < color.size(); ++channel) {
    const double value = color.at(channel);
    if (!std::isfinite(value)) return {};
    const bool is_whole = !is_float(attempt.dtype) || std::abs(value - std::rint(value)) < 1e-4;
    fill.push_back(is_whole ? std::rint(value) + 0.0 : value);
  }
  if (std::ranges::count(fill, fill[0]) == std::ssize(fill)) fill.resize(1);
  return fill == std::vector{0.0} ? Flags{} : Flags{{"fill", join(fill, ",")}};
}

/// The ways to cast a result to the output's type.
std::vector<Flags> casts_between(DType from, DType to) {
  if (from == to) return {{}};
  std::vector<Flags> casts{{{"dtype", to_text(to)}}};
  if (to == DType::uint8 || to == DType::uint16)
    casts.push_back({{"depth", to_text(8 * size_of(to))}});
  for (std::size_t k = 0, count = casts.size(); k < count && is_float(from) && !is_float(to); ++k) {
    casts.push_back(casts[k] + Flags{{"truncate", "true"}});
  }
  return casts;
}

bool reads_fill(const Recipe& recipe) {
  return std::ranges::any_of(recipe.steps, [](const Step& step) {
    const auto* gather = std::get_if<Gather>(&step);
    return gather != nullptr && std::ranges::count(gather->indices, Gather::outside) > 0;
  });
}

}  // namespace

Search::Search(const std::vector<Example>& examples, const Example& lead,
               const IdentifyOptions& options)
    : examples_(examples), lead_(lead), options_(options) {}

Flags Search::scene_flags(const Scene& scene) const {
  Flags flags = scene.surroundings;
  if (!options_.roi.empty()) flags.emplace_back("roi", join(options_.roi, ","));
  if (!options_.box.empty()) flags.emplace_back("box", join(options_.box, ","));
  return flags;
}

Flags Search::flags_of(const Attempt& attempt) const {
  return attempt.method->flags() + attempt.before + attempt.after + scene_flags(*attempt.scene);
}

Request Search::request_of(const Flags& flags) const {
  return with_flags({.image = options_.image, .bands = options_.bands}, flags);
}

std::optional<Recipe> Search::recipe_of(const Attempt& attempt) const {
  const View input = attempt.scene->input_of(lead_.pair);
  return try_recipe(request_of(flags_of(attempt)), {input.dtype, input.shape});
}

Tensor Search::excerpt(const Attempt& attempt, const Recipe& recipe, const Sample& sample) const {
  return run_excerpt(recipe, attempt.scene->input_of(lead_.pair), lead_.range, sample.picks);
}

std::vector<Attempt> Search::endings(const Attempt& attempt, const Recipe& recipe,
                                     bool normalizes) const {
  const Scene& scene = *attempt.scene;
  const DType dtype = lead_.output.dtype();
  std::vector<Attempt> result;
  const auto add = [&](const Levels& levels, const Flags& flags) {
    Attempt& ended = result.emplace_back(attempt);
    ended.levels = levels;
    ended.after = fill_flags(ended, scene.output_of(lead_.pair)) + flags;
  };
  for (const Flags& cast : casts_between(attempt.dtype, dtype)) add({}, cast);
  if (!normalizes) return result;
  const Sample& sample = samples_.at(&scene).more;
  if (const auto levels =
          fit_levels(excerpt(attempt, recipe, sample), sample.target, scene.axis_of('C'))) {
    const Flags flags = normalization_flags(*levels, recipe.white);
    if (!flags.empty()) add(*levels, flags + casts_between(DType::float32, dtype).front());
  }
  return result;
}

template <class Visit>
bool Search::run_whole(const Attempt& attempt, Visit visit) const {
  Request request = request_of(flags_of(attempt));
  return std::ranges::all_of(examples_, [&](const Example& example) {
    if (attempt.method->framework == nullptr) request.nodata = example.given().pair.nodata;
    const View input = attempt.scene->input_of(example.pair);
    try {
      const Plan plan(request, input.shape, input.dtype);
      return plan.output_shape() == example.output.shape() &&
             plan.output_dtype() == example.output.dtype() && visit(plan, example);
    } catch (const Error&) {
      return false;
    }
  });
}

bool Search::confirm(Attempt& attempt) const {
  const auto recipe = recipe_of(attempt);
  if (!recipe) return false;
  const Samples& samples = samples_.at(attempt.scene);
  // The engine may regroup float sums, so an excerpt can lie a little further off than a run.
  const double allowed =
      allowed_error(*recipe, lead_.claim.magnitude) * (is_float(recipe->output.dtype) ? 1.5 : 1);
  try {
    for (const Sample* sample : {&samples.few, &samples.more}) {
      if (residual_between(excerpt(attempt, *recipe, *sample), sample->target).largest > allowed)
        return false;
    }
  } catch (const Error&) {
    // This ending's cast refuses a value; another's may not.
    return false;
  }
  attempt.residual = {};
  return run_whole(attempt, [&](const Plan& plan, const Example& example) {
    const Example& given = example.given();
    const auto error = error_within_promise(plan, attempt.scene->input_of(given.pair), given.claim);
    attempt.residual.largest = std::max(attempt.residual.largest, error.value_or(0));
    return error.has_value();
  });
}

bool Search::judge(Attempt& attempt, const Recipe& recipe) const {
  const Sample& sample = samples_.at(attempt.scene).few;
  const Tensor result = excerpt(attempt, recipe, sample);
  const DType dtype = sample.target.dtype();
  const auto levels = fit_levels(result, sample.target, attempt.scene->axis_of('C'));
  attempt.residual = residual_between(result, sample.target);

  // What the promise allows the resize, and what the output's type loses after it.
  const double allowed = 1.5 * allowed_error(recipe, lead_.claim.magnitude);
  const double relative = dtype == DType::float16 ? 2e-3 : 1e-6;
  const double lost = is_float(dtype) ? relative * largest_magnitude(sample.target.view())
                                      : (dtype == attempt.dtype ? 0 : 1);
  bool may_match = attempt.residual.largest <= allowed + lost;
  bool normalizes = false;
  if (levels && levels->residual.rms < 0.2 * attempt.residual.rms) {
    double gain = 0;
    for (const auto& line : levels->lines) gain = std::max(gain, std::abs(line.gain));
    normalizes = (is_float(dtype) || !is_float(attempt.dtype)) &&
                 levels->residual.largest <= (2 * allowed * gain) + lost + 1e-9;
    attempt.levels = *levels;
    attempt.residual = levels->residual;
  }
  if (!may_match && is_float(attempt.dtype) && !is_float(dtype)) {
    // --depth rescales and saturates.
    Tensor rescaled(dtype, result.shape());
    const double factor = range_of(dtype).highest / recipe.white;
    for (std::int64_t at = 0; at < result.size(); ++at) rescaled.set(at, factor * result.at(at));
    may_match = residual_between(rescaled, sample.target).largest <= 1;
  }
  if (!may_match && !normalizes) return false;
  for (Attempt& ended : endings(attempt, recipe, normalizes)) {
    if (!confirm(ended)) continue;
    attempt = std::move(ended);
    return true;
  }
  return false;
}

Search::Samples Search::samples_of(const Scene& scene) const {
  const View output = scene.output_of(lead_.pair);
  const auto sample = [&](int count, bool ends) {
    Picks picks = telling_picks(scene, output, count, ends);
    Tensor target = picked(output, picks);
    return Sample{std::move(picks), std::move(target)};
  };
  const std::size_t axes = scene.resized_axes.size();
  if (axes < 2) return {sample(16, false), sample(64, true)};
  if (axes == 2) return {sample(4, false), sample(9, true)};
  return {sample(3, false), sample(4, true)};
}

std::vector<const Method*> Search::try_methods(const Scene& scene, const Flags& before,
                                               const std::vector<const Method*>& methods) {
  const View input = scene.input_of(lead_.pair);
  const View output = scene.output_of(lead_.pair);
  if (!samples_.contains(&scene)) samples_.emplace(&scene, samples_of(scene));
  std::set<const Method*> matched;
  for (const Attempt& attempt : exact_) matched.insert(attempt.method);

  // Of methods with the same recipe, the first to arrive is judged for all.
  struct Outcome {
    Attempt attempt;
    bool is_exact = false;
    bool is_listed = false;
  };
  std::mutex guard;
  std::map<std::uint64_t, Outcome> outcomes;
  std::vector<Outcome*> outcome_of(methods.size());
  const Request base = request_of(before + scene_flags(scene));
  const auto decide = [&](Outcome& outcome, const Recipe& recipe) {
    try {
      outcome.is_exact = judge(outcome.attempt, recipe);
    } catch (const Error&) {
      // A cast met a value that it refuses.
      outcome.attempt.residual.rms = HUGE_VAL;
    }
  };
  // A spline takes seconds over a large input, which a mere tie is not worth.
  std::vector<std::pair<Outcome*, Recipe>> put_off;
  for_each_index(methods.size(), options_.threads, [&](std::size_t k) {
    if (matched.contains(methods[k])) return;
    const auto recipe = try_recipe(methods[k]->applied_to(base), {input.dtype, input.shape});
    if (!recipe || recipe->output.shape != output.shape) return;
    const std::uint64_t key = fingerprint(*recipe);
    std::unique_lock lock(guard);
    const auto [entry, is_new] = outcomes.try_emplace(key);
    Outcome& outcome = *(outcome_of[k] = &entry->second);
    if (!is_new) return;
    outcome.attempt = {&scene,
                       methods[k],
                       before,
                       {},
                       {},
                       recipe->output.dtype,
                       {HUGE_VAL, HUGE_VAL},
                       reads_fill(*recipe)};
    if (!lead_.is_small() && has_step<SplinePrefilter>(*recipe)) {
      put_off.emplace_back(&outcome, *recipe);
      return;
    }
    lock.unlock();
    decide(outcome, *recipe);
  });
  if (exact_.empty() && std::ranges::none_of(outcomes | std::views::values, &Outcome::is_exact)) {
    for_each_index(put_off.size(), options_.threads,
                   [&](std::size_t k) { decide(*put_off[k].first, put_off[k].second); });
  }
  double least = HUGE_VAL;
  for (const auto& [key, outcome] : outcomes) least = std::min(least, outcome.attempt.residual.rms);
  const double near = (3 * least) + (0.01 * standard_deviation(samples_.at(&scene).few.target));
  std::vector<const Method*> hopeful;
  for (std::size_t k = 0; k < methods.size(); ++k) {
    Outcome* outcome = outcome_of[k];
    if (outcome == nullptr || outcome->attempt.residual.rms <= near) hopeful.push_back(methods[k]);
    if (outcome == nullptr) continue;
    outcome->attempt.method = methods[k];
    if (outcome->is_exact) {
      exact_.push_back(outcome->attempt);
    } else if (!std::exchange(outcome->is_listed, true) &&
               outcome->attempt.residual.rms < HUGE_VAL) {
      others_.push_back(outcome->attempt);
    }
  }
  return hopeful;
}

const Attempt* Search::leading() const {
  if (!exact_.empty()) return exact_.data();
  const auto best =
      std::ranges::min_element(others_, {}, [](const Attempt& one) { return one.residual.rms; });
  return best == others_.end() ? nullptr : &*best;
}

std::vector<Attempt> Search::nearest() {
  if (nearest_.second == others_.size()) return nearest_.first;
  // Each further flag, and above all a fitted factor, must earn its place.
  const auto rms = [](const Attempt& attempt) {
    const auto flags = static_cast<double>(attempt.method->changes + attempt.before.size());
    return attempt.residual.rms * (1 + (0.02 * flags)) *
           (attempt.before[0].first == "scale" ? 1.1 : 1);
  };
  std::ranges::stable_sort(others_, {}, rms);
  std::vector<Attempt> best;
  for (auto other = others_.begin(); other != others_.end() && best.size() < 24; ++other) {
    // Those that tie so far part only at the edges, which are little of a large input.
    const auto ties = [&](const Attempt& kept) {
      return std::abs(kept.residual.rms - other->residual.rms) < 1e-5 * kept.residual.rms;
    };
    if (lead_.is_small() || std::ranges::none_of(best, ties)) best.push_back(*other);
  }
  for_each_index(best.size(), options_.threads, [&](std::size_t k) {
    const Attempt start = best[k];
    const Sample& sample = samples_.at(start.scene).more;
    best[k].residual.rms = HUGE_VAL;
    const bool normalizes = start.levels.of(0).gain != 1 || start.levels.of(0).offset != 0;
    for (Attempt& ended : endings(start, recipe_of(start).value(), normalizes)) {
      try {
        const auto recipe = recipe_of(ended);
        if (!recipe) continue;
        ended.residual = residual_between(excerpt(ended, *recipe, sample), sample.target);
      } catch (const Error&) {
        continue;
      }
      if (rms(ended) < rms(best[k])) best[k] = std::move(ended);
    }
  });
  std::erase_if(best, [&](const Attempt& attempt) { return rms(attempt) == HUGE_VAL; });
  std::ranges::stable_sort(best, {}, rms);
  nearest_ = {best, others_.size()};
  return best;
}

std::vector<double> Search::errors_of(const Attempt& attempt) const {
  const Sample& sample = samples_.at(attempt.scene).more;
  std::vector<double> errors;
  try {
    const auto recipe = recipe_of(attempt);
    if (!recipe) return {};
    const Tensor result = excerpt(attempt, *recipe, sample);
    for (std::int64_t at = 0; at < result.size(); ++at)
      errors.push_back(result.at(at) - sample.target.at(at));
  } catch (const Error&) {
    return {};
  }
  return errors;
}

bool Search::measure(Attempt& attempt) const {
  Residual& total = attempt.residual = {};
  return run_whole(attempt, [&](const Plan& plan, const Example& example) {
    const auto residual_on = [&](const Example& one) {
      return residual_between(plan.run(attempt.scene->input_of(one.pair), 1), one.output);
    };
    Residual residual = residual_on(example);
    if (example.original != nullptr) residual.largest = residual_on(*example.original).largest;
    total.largest = std::max(total.largest, residual.largest);
    total.rms =
        std::hypot(total.rms, residual.rms / std::sqrt(static_cast<double>(examples_.size())));
    return true;
  });
}

}  // namespace halfpixel::diagnosis
