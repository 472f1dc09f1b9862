#include "analysis/identify/number_fit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "analysis/measure/wording.hpp"
#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

Method with_number(Method method, const Key& key, double value) {
  Profile profile(method.profile);
  profile.set(key.name, to_text(value));
  method.profile = profile.text();
  method.is_usual = false;
  return method;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

struct FittedNumber {
  double value = 0;
  double squared_error = HUGE_VAL;
};

/// Results are nearly linear in such a number, so a few steps of least squares find it, starting
/// from two usual values.
FittedNumber fitted(const std::function<std::vector<double>(double)>& errors_at, double first,
                    double second) {
  std::vector<double> errors = errors_at(first);
  std::vector<double> slope = errors_at(second);
  if (errors.empty() || slope.size() != errors.size() || slope == errors) return {};
  const double first_error = dot(errors, errors);
  for (std::size_t k = 0; k < slope.size(); ++k)
    slope[k] = (slope[k] - errors[k]) / (second - first);

  double value = first;
  for (int step = 0; step < 4; ++step) {
    value -= dot(errors, slope) / dot(slope, slope);
    if (!std::isfinite(value)) return {};
    errors = errors_at(value);
    if (errors.size() != slope.size()) return {};
  }
  const double least = dot(errors, errors);
  if (!(least < 0.8 * first_error)) return {};
  // A factor that is still a little off, or rounding, hides the later digits.
  for (int digits = 1; digits < 6; ++digits) {
    errors = errors_at(significant(value, digits));
    if (!errors.empty() && dot(errors, errors) <= 2 * least + (1e-7 * first_error)) {
      return {significant(value, digits), least};
    }
  }
  return {value, least};
}

FittedNumber fit_key(Trials& trials, Candidate candidate, const Key& key) {
  const Method start = *candidate.method;
  const auto errors_at = [&](double value) {
    const Method method = with_number(start, key, value);
    candidate.method = &method;
    return trials.errors_of(candidate);
  };
  const double first = parse_number(key.values[0]);
  const double second = parse_number(key.values[1]);
  const FittedNumber found = fitted(errors_at, first, second);
  const std::vector<double> listed = errors_at(second);
  const bool is_new = found.squared_error < 0.8 * dot(listed, listed);
  return is_new && std::abs(found.value - first) < 8 * std::abs(second - first) ? found
                                                                                : FittedNumber{};
}

struct FittedFill {
  std::vector<double> fill;
  double squared_error = HUGE_VAL;
};

/// Each of the `count` values is fitted to the outputs that it moves.
FittedFill fit_fill(Trials& trials, const Attempt& start, std::int64_t count) {
  Candidate candidate = start.candidate;
  const std::vector<double> unfilled = trials.errors_of(candidate);
  const bool takes_floats = is_float(start.dtype);
  const double second =
      takes_floats ? 1 : std::clamp(candidate.scene->lead().claim.magnitude, 1.0, 100.0);
  candidate.edge_fill.resize(count);
  for (double& level : candidate.edge_fill) {
    const auto errors_at = [&](double value) {
      level = takes_floats ? value : std::rint(value);
      return trials.errors_of(candidate);
    };
    const std::vector<double> before = count > 1 ? errors_at(0) : std::vector<double>{};
    const std::vector<double> after = count > 1 ? errors_at(second) : before;
    const auto moved_errors_at = [&](double value) {
      std::vector<double> errors = errors_at(value);
      if (errors.size() != before.size() || after.size() != before.size()) return errors;
      for (std::size_t k = 0; k < errors.size(); ++k) errors[k] *= before[k] != after[k] ? 1 : 0;
      return errors;
    };
    const double value = fitted(moved_errors_at, 0, second).value;
    level = takes_floats ? value : std::rint(value);
  }
  const std::vector<double> errors = trials.errors_of(candidate);
  if (errors.empty() || !(dot(errors, errors) < 0.8 * dot(unfilled, unfilled))) return {};
  std::vector<double>& fill = candidate.edge_fill;
  if (std::ranges::count(fill, fill[0]) == count) fill.resize(1);
  return {fill, dot(errors, errors)};
}

bool is_by_factor(const Attempt& attempt) {
  const step::Resize* resize = attempt.candidate.framing->last_resize();
  return attempt.candidate.factors() != nullptr &&
         (attempt.candidate.hands_factor || !resize->rules.rounding);
}

/// Moves one of the factors to the best of its neighbours in the fifth digit.
void polish(const std::function<double(const Factors&)>& error_of, std::size_t axis, Factors& best,
            double& least) {
  Factors trial = best;
  const double start = significant(best.factors[axis], 5);
  const double unit = std::pow(10.0, std::floor(std::log10(start)) - 4);
  for (int n = -12; n <= 12 && least > 0; ++n) {
    trial.factors[axis] = significant(start + (n * unit), 5);
    if (const double error = error_of(trial); error < least)
      std::tie(best, least) = std::pair(trial, error);
  }
}

}  // namespace

std::optional<Factors> polished_scale(Trials& trials, Verifier& verifier) {
  int tries_left = 3;
  for (const Attempt& attempt : trials.nearest()) {
    if (!is_by_factor(attempt) || !attempt.candidate.fit->is_whole || attempt.residual.largest > 2)
      continue;
    if (tries_left-- == 0) break;
    const Scene& scene = *attempt.candidate.scene;
    const auto error_of = [&](const Factors& factors) {
      const Framing framing{{step::Resize{factors}}};
      Candidate candidate = attempt.candidate;
      candidate.framing = &framing;
      return verifier.measure(candidate.request(), *scene.reading)
          .value_or(Residual{0, HUGE_VAL})
          .rms;
    };
    Factors best = *attempt.candidate.factors();
    double least = error_of(best);
    for (int round = 0; round < 2 && least < HUGE_VAL; ++round) {
      for (const int axis : scene.resized_axes)
        polish(error_of, best.factors.size() > 1 ? axis : 0, best, least);
    }
    if (least == 0) return best;
  }
  return std::nullopt;
}

std::optional<Candidate> with_fitted_fill(Trials& trials, const Budget& budget) {
  const BudgetShare share(budget, 250'000'000);
  std::vector<Attempt> starts = trials.misses();
  std::ranges::stable_sort(starts, {}, handicapped);
  FittedFill best;
  const Attempt* nearest = nullptr;
  for (const Attempt& start : starts) {
    if (share.is_spent()) break;
    const Candidate& candidate = start.candidate;
    const Scene& scene = *candidate.scene;
    // A letterbox shows its colour outright, and the native variants are too many to fit each.
    if (!start.reads_fill || !candidate.fit->is_whole || is_by_factor(start) || candidate.cast ||
        !candidate.edge_fill.empty() || candidate.method == nullptr ||
        candidate.method->framework == nullptr) {
      continue;
    }
    // The edges are little of a large input, so the rest must fit already.
    if (!scene.reading->is_small() && start.residual.rms > 1e-2 * scene.spread) continue;
    const int axis = scene.axis_of('C');
    const bool has_colors = candidate.method->framework->takes_fill && axis != no_axis;
    const FittedFill found =
        fit_fill(trials, start, has_colors ? scene.output_of(scene.lead()).shape[axis] : 1);
    if (found.squared_error < best.squared_error)
      std::tie(best, nearest) = std::pair(found, &start);
  }
  if (nearest == nullptr) return std::nullopt;
  Candidate filled = nearest->candidate;
  filled.edge_fill = std::move(best.fill);
  return filled;
}

std::vector<Candidate> with_zero_edges(const Trials& trials) {
  std::vector<Candidate> candidates;
  if (trials.misses().empty()) return candidates;
  const Attempt& best = *std::ranges::min_element(trials.misses(), {}, handicapped);
  const Levels::Line& line = best.levels.of(0);
  if (handicapped(best) > 0.1 || line.offset == 0 || best.candidate.method == nullptr)
    return candidates;
  for (const Attempt& miss : trials.misses()) {
    const Method* method = miss.candidate.method;
    if (!miss.reads_fill || method == nullptr || miss.candidate.fit != best.candidate.fit ||
        miss.dtype != best.dtype || method->framework != best.candidate.method->framework)
      continue;
    for (const int digits : {2, 7}) {
      candidates.emplace_back(miss.candidate).edge_fill = {
          significant(-line.offset / line.gain, digits)};
    }
  }
  return candidates;
}

std::optional<TunedMethods> fit_number(Trials& trials, const std::vector<const Method*>& methods) {
  FittedNumber best;
  const Key* best_key = nullptr;
  TunedMethods tuned;
  // Fitted factors can make up for a wrong number, and so crowd out the attempts by size.
  std::vector<Attempt> attempts = trials.nearest();
  if (!attempts.empty() && is_by_factor(attempts.front())) {
    const auto count = std::ssize(attempts);
    std::ranges::copy_if(trials.misses(), std::back_inserter(attempts), std::not_fn(is_by_factor));
    std::ranges::stable_sort(attempts.begin() + count, attempts.end(), {}, handicapped);
  }
  std::map<bool, int> fits_done;
  for (const Attempt& attempt : attempts) {
    const Method* method = attempt.candidate.method;
    int& fits = fits_done[is_by_factor(attempt)];
    if (method == nullptr || method->framework == nullptr || method->family != Family::cubic ||
        fits >= 8)
      continue;
    for (const Key& key : method->framework->keys) {
      // Keys that list whole numbers count something.
      if (key.kind != Key::Kind::number || key.values.size() < 2 ||
          key.values[0].find('.') == std::string_view::npos)
        continue;
      ++fits;
      const FittedNumber found = fit_key(trials, attempt.candidate, key);
      if (found.squared_error < best.squared_error)
        std::tie(best, best_key, tuned.start) = std::tuple(found, &key, attempt.candidate);
    }
  }
  if (best_key == nullptr) return std::nullopt;

  // Other frameworks have the same number under another name, with the same usual values.
  for (const Method* method : methods) {
    if (method->framework == nullptr) continue;
    for (const Key& key : method->framework->keys) {
      if (key.kind != Key::Kind::number ||
          !std::ranges::is_permutation(key.values, best_key->values))
        continue;
      if (Profile(method->profile).value(key.name) != key.fallback) {
        tuned.methods.push_back(with_number(*method, key, best.value));
      }
    }
  }
  return tuned;
}

}  // namespace halfpixel::diagnosis
