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
  return method;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

struct Fit {
  double value = 0;
  double squared_error = HUGE_VAL;
};

/// Results are nearly linear in such a number, so a few steps of least squares find it, starting
/// from two usual values.
Fit fit(const std::function<std::vector<double>(double)>& errors_at, double first, double second) {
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

Fit fit_key(const Search& search, Attempt attempt, const Key& key) {
  const Method start = *attempt.method;
  const auto errors_at = [&](double value) {
    const Method method = with_number(start, key, value);
    attempt.method = &method;
    return search.errors_of(attempt);
  };
  const double first = parse_number(key.values[0]);
  const double second = parse_number(key.values[1]);
  const Fit found = fit(errors_at, first, second);
  const std::vector<double> listed = errors_at(second);
  const bool is_new = found.squared_error < 0.8 * dot(listed, listed);
  return is_new && std::abs(found.value - first) < 8 * std::abs(second - first) ? found : Fit{};
}

/// Moves one of an attempt's factors to the best of its neighbours in the fifth digit.
void polish(const Search& search, Attempt& best, std::size_t axis) {
  std::vector<double> factors = parse_numbers(best.before[0].second);
  const double start = significant(factors[axis], 5);
  const double unit = std::pow(10.0, std::floor(std::log10(start)) - 4);
  Attempt attempt = best;
  for (int n = -12; n <= 12 && best.residual.rms > 0; ++n) {
    factors[axis] = significant(start + (n * unit), 5);
    attempt.before[0].second = join(factors, ",");
    if (search.measure(attempt) && attempt.residual.rms < best.residual.rms) best = attempt;
  }
}

}  // namespace

std::optional<Flags> polished_scale(const Search& search, const std::vector<Attempt>& nearest) {
  int tries_left = 3;
  for (Attempt attempt : nearest) {
    if (attempt.before[0].first != "scale" || attempt.residual.largest > 2) continue;
    if (tries_left-- == 0 || !search.measure(attempt)) break;
    const bool is_list = attempt.before[0].second.find(',') != std::string::npos;
    for (int round = 0; round < 2; ++round) {
      for (const int axis : attempt.scene->resized_axes)
        polish(search, attempt, is_list ? axis : 0);
    }
    if (attempt.residual.rms == 0) return Flags{attempt.before[0]};
  }
  return std::nullopt;
}

std::optional<Attempt> with_fitted_fill(const Search& search, const Example& lead) {
  // The edges are little of a large input, so the rest must fit already.
  const double farthest = lead.is_small() ? HUGE_VAL : 1e-2 * standard_deviation(lead.output);
  std::optional<Attempt> best;
  double least = HUGE_VAL;
  for (const Attempt& start : search.others()) {
    // A letterbox shows its colour outright, and the native variants are too many to fit each.
    if (!start.reads_fill || start.before != start.scene->geometry || start.before.size() > 1 ||
        start.method->framework == nullptr || start.residual.rms > farthest) {
      continue;
    }
    const auto filled_with = [&](double value) {
      Attempt attempt = start;
      attempt.before.emplace_back("fill",
                                  to_text(is_float(start.dtype) ? value : std::rint(value)));
      return attempt;
    };
    const Fit found = fit([&](double value) { return search.errors_of(filled_with(value)); }, 0,
                          is_float(start.dtype) ? 1 : std::clamp(lead.claim.magnitude, 1.0, 100.0));
    if (found.squared_error < least) {
      least = found.squared_error;
      best = filled_with(found.value);
    }
  }
  return best;
}

std::optional<TunedMethods> fit_number(const Search& search, const std::vector<Attempt>& nearest,
                                       const std::vector<const Method*>& methods) {
  Fit best;
  const Key* best_key = nullptr;
  TunedMethods tuned;
  // Fitted factors can make up for a wrong number, and so crowd out the attempts by size.
  std::vector<Attempt> attempts = nearest;
  if (!nearest.empty() && nearest.front().before[0].first == "scale") {
    std::ranges::copy_if(search.others(), std::back_inserter(attempts),
                         [](const Attempt& other) { return other.before[0].first != "scale"; });
  }
  std::map<bool, int> fits_done;
  for (const Attempt& attempt : attempts) {
    int& fits = fits_done[attempt.before[0].first == "scale"];
    if (attempt.method->framework == nullptr || fits >= 8) continue;
    if (Profile(attempt.method->profile).mode_entry().family != Family::cubic) continue;
    for (const Key& key : attempt.method->framework->keys) {
      // Keys that list whole numbers count something.
      if (key.kind != Key::Kind::number || key.values.size() < 2 ||
          key.values[0].find('.') == std::string_view::npos)
        continue;
      ++fits;
      const Fit found = fit_key(search, attempt, key);
      if (found.squared_error < best.squared_error) {
        std::tie(best, best_key, tuned.scene) = std::tuple(found, &key, attempt.scene);
      }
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
