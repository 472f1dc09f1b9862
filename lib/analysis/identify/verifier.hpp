// The one judge of what is exact: steps are run on every pair, and held to the accuracy promise.
#pragma once

#include "analysis/identify/budget.hpp"
#include "analysis/identify/example.hpp"
#include "analysis/identify/excerpt.hpp"
#include "analysis/identify/levels.hpp"
#include "analysis/identify/memo.hpp"

namespace halfpixel::diagnosis {

/// It holds a large input whole in float64, several times over, which only an answer is worth.
bool is_ponderous(const Recipe& recipe);

/// Recipes that compute the same are run once.
class Verifier {
 public:
  Verifier(Budget& budget, int threads) : budget_(budget), threads_(threads) {}

  /// Nothing where the request is refused.
  std::optional<Recipe> recipe_of(const Request& request, const View& input);
  /// The picked elements of a recipe's result. Throws where a cast refuses a value.
  Tensor excerpt_of(const Recipe& recipe, const View& input, ValueRange range, const Picks& picks);

  /// The first of the first few pairs on which a few elements disagree, if any. Threads may call it
  /// side by side.
  const Example* dissenter(const Request& request, const Reading& reading);
  bool screens(const Request& request, const Reading& reading) {
    return dissenter(request, reading) == nullptr;
  }
  /// The largest error, if the request keeps the promise on every pair. A `tie` is not worth more
  /// than is left of the budget.
  std::optional<double> confirm(const Request& request, const Reading& reading, bool is_tie);
  /// How far off it is over all pairs. Nothing if it cannot be run on each.
  std::optional<Residual> measure(const Request& request, const Reading& reading);

 private:
  using Key = std::pair<const Example*, std::uint64_t>;

  /// Nothing unless it gives the output's shape and type.
  std::optional<Recipe> recipe_for(const Request& request, const Example& example);
  bool agrees_in_part(const Recipe& recipe, const Example& example);

  Budget& budget_;
  int threads_;
  Memo<Key, bool> screened_;
  std::map<Key, std::optional<double>> errors_;
};

}  // namespace halfpixel::diagnosis
