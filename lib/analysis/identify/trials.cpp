#include "analysis/identify/trials.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/identify/endings.hpp"
#include "analysis/measure/fingerprint.hpp"
#include "core/for_each.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel::diagnosis {
namespace {

bool reads_fill(const Method* method, const Recipe& recipe) {
  // These may leave a fill of zero out of their sums.
  if (method != nullptr && method->framework != nullptr && method->framework->takes_fill)
    return true;
  return std::ranges::any_of(recipe.steps, [](const Step& step) {
    const auto* gather = std::get_if<Gather>(&step);
    return gather != nullptr && std::ranges::count(gather->indices, Gather::outside) > 0;
  });
}

View as_view(const std::vector<double>& values) {
  return {values.data(), DType::float64, {std::ssize(values)}};
}

/// With some edges scikit-image blurs every sample before it picks some, so its table grows with
/// the square of a length.
bool takes_long_to_plan(const Candidate& candidate) {
  const auto blurs = [](const Method* method) {
    return method != nullptr && method->framework != nullptr &&
           method->framework->name == "skimage";
  };
  if (!blurs(candidate.method) && !blurs(candidate.first_method)) return false;
  const Scene& scene = *candidate.scene;
  const Shape& input = scene.lead().input.shape;
  const Shape output = scene.output_of(scene.lead()).shape;
  return std::ranges::any_of(scene.resized_axes, [&](int axis) {
    return input[axis] / output[axis] * input[axis] > 400'000;
  });
}

/// --depth rescales and saturates.
bool matches_in_depth(const Tensor& result, double white, const Tensor& target) {
  Tensor rescaled(target.dtype(), result.shape());
  const double factor = range_of(target.dtype()).highest / white;
  for (std::int64_t at = 0; at < result.size(); ++at) rescaled.set(at, factor * result.at(at));
  return residual_between(rescaled.view(), target.view()).largest <= 1;
}

}  // namespace

double handicapped(const Attempt& attempt) {
  const Candidate& candidate = attempt.candidate;
  double oddness = std::min(candidate.framing->oddness, 20.0) + (candidate.cast ? 2 : 0);
  for (const Method* method : {candidate.method, candidate.first_method}) {
    if (method != nullptr) oddness += 2 + (2 * method->changes) + (method->is_usual ? 0 : 12);
  }
  if (candidate.clamp || candidate.settling != Candidate::Settling::none) oddness += 10;
  if (candidate.first_method != nullptr) oddness += 30;
  if (!candidate.scene->reading->reader.empty()) oddness += 10;
  return attempt.residual.rms / candidate.scene->spread * (1 + (0.01 * oddness));
}

bool Trials::is_chosen(const Method* method) const {
  return method == nullptr || std::ranges::count(chosen_, method->framework) != 0;
}

bool Trials::is_answer(const Candidate& candidate) const {
  return is_chosen(candidate.method) ||
         (candidate.first_method != nullptr && is_chosen(candidate.first_method));
}

std::optional<Recipe> Trials::recipe_of(const Candidate& candidate) {
  const Scene& scene = *candidate.scene;
  if (takes_long_to_plan(candidate)) return std::nullopt;
  auto recipe =
      verifier_.recipe_of(scene.lead().on_its_grid(candidate.trial_request()), scene.lead().input);
  if (recipe && recipe->output.shape != scene.output_of(scene.lead()).shape) recipe.reset();
  return recipe;
}

Trials::Glance Trials::glance_at(const Scene& scene, const Recipe& recipe, const Excerpt& excerpt) {
  const Example& lead = scene.lead();
  const Tensor& target = excerpt.values;
  Tensor result;
  try {
    result = verifier_.excerpt_of(recipe, lead.input, lead.range, excerpt.picks);
  } catch (const Error&) {
    // A cast met a value that it refuses.
    return {};
  }
  Glance glance{residual_between(result.view(), target.view())};

  // What the promise allows the resize, and what the output's type loses after it.
  const DType dtype = target.dtype();
  const double allowed = 1.5 * allowed_error(recipe, lead.claim.magnitude);
  const double relative = dtype == DType::float16 ? 2e-3 : 1e-6;
  const double lost = is_float(dtype) ? relative * largest_magnitude(target.view())
                                      : (dtype == result.dtype() ? 0 : 1);
  glance.may_match = glance.residual.largest <= allowed + lost;
  const auto levels = fit_levels(result, target, scene.axis_of('C'));
  // Between floats, levels that were fitted to rounding errors would pass for a step.
  const bool is_equal =
      glance.may_match && is_float(dtype) && lead.input.data == lead.given_input.data;
  if (levels && levels->residual.rms < 0.2 * glance.residual.rms && !is_equal) {
    double gain = 0;
    for (const auto& line : levels->lines) gain = std::max(gain, std::abs(line.gain));
    glance.normalizes = (is_float(dtype) || !is_float(result.dtype())) &&
                        levels->residual.largest <= (2 * allowed * gain) + lost + 1e-9;
    glance.levels = levels;
    glance.residual = levels->residual;
  }
  if (!glance.may_match && is_float(result.dtype()) && !is_float(dtype))
    glance.may_match = matches_in_depth(result, recipe.white, target);
  return glance;
}

const Trials::Glance& Trials::closer_look(const Scene& scene, const Recipe& recipe) {
  return closer_looks_.get({&scene, fingerprint(recipe)},
                           [&] { return glance_at(scene, recipe, scene.more); });
}

Trials::Outcome Trials::outcome_of(const Candidate& candidate) {
  const Scene& scene = *candidate.scene;
  const auto recipe = recipe_of(candidate);
  if (!recipe) return {{candidate}};
  const Key key{&scene, fingerprint(*recipe)};
  const Glance& glance = glances_.get(key, [&] { return glance_at(scene, *recipe, scene.few); });
  Outcome outcome{{candidate, glance.levels.value_or(Levels{}), recipe->output.dtype,
                   glance.residual, reads_fill(candidate.method, *recipe), is_ponderous(*recipe)},
                  key};
  if (!(glance.may_match || glance.normalizes) || !is_answer(candidate)) return outcome;
  const Glance& closer =
      closer_looks_.get(key, [&] { return glance_at(scene, *recipe, scene.more); });
  outcome.is_promising = closer.may_match || closer.normalizes;
  if (!outcome.is_promising) return outcome;
  outcome.endings =
      with_endings(candidate, *recipe, closer.normalizes ? closer.levels : std::nullopt);
  const auto first = std::ranges::find_if(outcome.endings, [&](const Candidate& ended) {
    const Example* dissenter = verifier_.dissenter(ended.request(), *scene.reading);
    if (dissenter != &scene.lead()) outcome.dissenter = dissenter;
    return dissenter == nullptr;
  });
  outcome.endings.erase(outcome.endings.begin(), first);
  return outcome;
}

void Trials::record(Outcome outcome) {
  Attempt& attempt = outcome.attempt;
  const Candidate candidate = attempt.candidate;
  const Reading& reading = *candidate.scene->reading;
  if (!outcome.key) return;
  if (outcome.dissenter != nullptr) dissenters_.emplace(&reading, outcome.dissenter);
  // A cast before the resize would spare integers their rounding.
  const double rounding = is_float(attempt.dtype) ? 0 : 0.7 * std::abs(attempt.levels.of(0).gain);
  tried_[candidate.identity()] = attempt.residual.rms - rounding;
  double& least =
      least_errors_.try_emplace({candidate.scene, candidate.fit}, HUGE_VAL).first->second;
  least = std::min(least, attempt.residual.rms);
  if (matched_.contains({candidate.method, candidate.first_method})) return;

  for (const Candidate& ended : outcome.endings) {
    const Request request = ended.request();
    if (&ended != outcome.endings.data() && !verifier_.screens(request, reading)) continue;
    if (const auto error = verifier_.confirm(request, reading, !exact_.empty())) {
      attempt.candidate = ended;
      attempt.residual = {*error};
      matched_.emplace(candidate.method, candidate.first_method);
      return exact_.push_back(std::move(attempt));
    }
  }
  if (attempt.residual.rms == HUGE_VAL ||
      !listed_.emplace(*outcome.key, is_answer(candidate)).second)
    return;
  if (outcome.is_promising) near_hits_.push_back(candidate);
  if (!reading.has_spikes) misses_.push_back(std::move(attempt));
}

void Trials::run(std::span<const Candidate> candidates) {
  std::vector<const Candidate*> fresh;
  for (const Candidate& candidate : candidates) {
    if (matched_.contains({candidate.method, candidate.first_method})) continue;
    if (tried_.emplace(candidate.identity(), NAN).second) fresh.push_back(&candidate);
  }
  std::vector<Outcome> outcomes(fresh.size());
  for_each_index(fresh.size(), threads_,
                 [&](std::size_t k) { outcomes[k] = outcome_of(*fresh[k]); });
  for (Outcome& outcome : outcomes) record(std::move(outcome));
}

bool Trials::is_hopeful(const Candidate& candidate) const {
  const auto error = tried_.find(candidate.identity());
  return error == tried_.end() || std::isnan(error->second) || came_near(candidate);
}

bool Trials::came_near(const Candidate& candidate) const {
  const auto error = tried_.find(candidate.identity());
  if (error == tried_.end() || std::isnan(error->second)) return false;
  const double least = least_errors_.at({candidate.scene, candidate.fit});
  return error->second <= (3 * least) + (0.01 * candidate.scene->spread);
}

std::vector<Attempt> Trials::best_misses(std::size_t count,
                                         const std::function<bool(const Attempt&)>& wanted) const {
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t k = 0; k < misses_.size(); ++k) {
    if (wanted(misses_[k])) order.emplace_back(handicapped(misses_[k]), k);
  }
  std::ranges::sort(order);
  std::vector<Attempt> best;
  for (auto next = order.begin(); next != order.end() && best.size() < count; ++next) {
    const Attempt& attempt = misses_[next->second];
    // Those that tie so far part only at the edges, which are little of a large input.
    const auto ties = [&](const Attempt& kept) {
      return std::abs(kept.residual.rms - attempt.residual.rms) <= 1e-5 * kept.residual.rms;
    };
    if (attempt.candidate.scene->reading->is_small() || std::ranges::none_of(best, ties))
      best.push_back(attempt);
  }
  return best;
}

std::vector<Attempt> Trials::leaders(const Wanted& wanted) {
  std::vector<Attempt> best =
      best_misses(8, [&](const Attempt& one) { return wanted(one.candidate); });
  for_each_index(best.size(), threads_, [&](std::size_t k) {
    const Glance& closer =
        closer_look(*best[k].candidate.scene, recipe_of(best[k].candidate).value());
    best[k].residual = closer.residual;
    best[k].levels = closer.levels.value_or(Levels{});
  });
  std::ranges::stable_sort(best, {}, handicapped);
  return best;
}

std::vector<Attempt> Trials::nearest() {
  if (nearest_.second == misses_.size()) return nearest_.first;
  const bool is_small = !misses_.empty() && misses_.front().candidate.scene->reading->is_small();
  std::vector<Attempt> best = best_misses(is_small ? 24 : 10, [&](const Attempt& one) {
    return is_answer(one.candidate) && !one.is_ponderous;
  });
  for_each_index(best.size(), threads_, [&](std::size_t k) {
    const Candidate start = best[k].candidate;
    const Recipe recipe = recipe_of(start).value();
    const std::optional<Levels> levels = closer_look(*start.scene, recipe).levels;
    best[k].residual.rms = HUGE_VAL;
    for (const Candidate& ended : with_endings(start, recipe, levels)) {
      const std::vector<double> errors = errors_of(ended);
      if (errors.empty()) continue;
      const std::vector<double> zeros(errors.size());
      const Residual residual = residual_between(as_view(errors), as_view(zeros));
      // A plainer ending comes first, and stays unless another is clearly nearer.
      if (!(residual.rms < 0.98 * best[k].residual.rms)) continue;
      best[k].candidate = ended;
      best[k].residual = residual;
      best[k].levels = ended.ending.normalize ? *levels : Levels{};
    }
  });
  std::erase_if(best, [](const Attempt& attempt) { return attempt.residual.rms == HUGE_VAL; });
  std::ranges::stable_sort(best, {}, handicapped);
  nearest_ = {best, misses_.size()};
  return best;
}

const Example* Trials::dissenter_in(const Reading& reading) const {
  const auto found = dissenters_.find(&reading);
  return found == dissenters_.end() ? nullptr : found->second;
}

void Trials::forget_misses(const Reading& reading) {
  std::erase_if(misses_,
                [&](const Attempt& miss) { return miss.candidate.scene->reading == &reading; });
  nearest_ = {};
}

double Trials::miss_of(const Candidate& candidate) {
  const auto recipe = recipe_of(candidate);
  return recipe ? closer_look(*candidate.scene, *recipe).residual.rms : HUGE_VAL;
}

std::vector<double> Trials::errors_of(const Candidate& candidate) {
  const Scene& scene = *candidate.scene;
  const auto recipe = recipe_of(candidate);
  if (!recipe) return {};
  std::vector<double> errors;
  try {
    const Tensor result =
        verifier_.excerpt_of(*recipe, scene.lead().input, scene.lead().range, scene.edges.picks);
    for (std::int64_t at = 0; at < result.size(); ++at) {
      if (const double wanted = scene.edges.values.at(at); std::isfinite(wanted))
        errors.push_back(result.at(at) - wanted);
    }
  } catch (const Error&) {
    return {};
  }
  return errors;
}

}  // namespace halfpixel::diagnosis
