// Finds numbers that no list holds, such as a cubic's coefficient, from the nearest misses.
#pragma once

#include "analysis/identify/trials.hpp"

namespace halfpixel::diagnosis {

struct TunedMethods {
  /// The miss that showed the value.
  Candidate start;
  /// Those that vary such a key, with the value found.
  std::vector<Method> methods;
};

/// Nothing unless a value that no key lists brings one of the nearest misses much nearer.
std::optional<TunedMethods> fit_number(Trials& trials, const std::vector<const Method*>& methods);

/// Of the misses with constant edges, the one that another `--fill` brings nearest, with that fill.
std::optional<Candidate> with_fitted_fill(Trials& trials, const Budget& budget);

/// The nearest miss's kin with constant edges, and the `--fill` that its levels take to zero: that
/// of a pipeline which had the levels first. Wrong edges bend the levels, so each call gets nearer.
std::vector<Candidate> with_zero_edges(const Trials& trials);

/// Rounding to integers hides a factor's last digit from a fit. This tries the digits around
/// those of the nearest misses by scale, and gives the factors that leave no error.
std::optional<Factors> polished_scale(Trials& trials, Verifier& verifier);

}  // namespace halfpixel::diagnosis
