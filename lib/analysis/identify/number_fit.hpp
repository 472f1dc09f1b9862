// Finds numbers that no list holds, such as a cubic's coefficient, from the nearest misses.
#pragma once

#include "analysis/identify/search.hpp"

namespace halfpixel::diagnosis {

struct TunedMethods {
  const Scene* scene = nullptr;
  /// Those that vary such a key, with the value found.
  std::vector<Method> methods;
};

/// Nothing unless a value that no key lists brings one of the `nearest` attempts much nearer.
std::optional<TunedMethods> fit_number(const Search& search, const std::vector<Attempt>& nearest,
                                       const std::vector<const Method*>& methods);

/// Of the misses with constant edges, the one that another `--fill` brings nearest, with that fill.
std::optional<Attempt> with_fitted_fill(const Search& search, const Example& lead);

/// Rounding to integers hides a factor's last digit from a fit. This tries the digits around
/// those of the nearest attempts by scale, and gives the geometry that leaves no error.
std::optional<Flags> polished_scale(const Search& search, const std::vector<Attempt>& nearest);

}  // namespace halfpixel::diagnosis
