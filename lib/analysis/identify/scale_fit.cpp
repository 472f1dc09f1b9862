#include "analysis/identify/scale_fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <set>

#include "analysis/identify/levels.hpp"
#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/wording.hpp"
#include "core/for_each.hpp"
#include "core/text.hpp"
#include "halfpixel/options.hpp"

namespace halfpixel::diagnosis {
namespace {

/// For each resized axis, some factors.
using Samples2d = std::vector<std::vector<double>>;

std::uint64_t weights_hash(const std::optional<Recipe>& recipe) {
  std::uint64_t hash = 0;
  for (int axis = 2; recipe && axis < std::ssize(recipe->output.shape); ++axis) {
    const Taps taps = axis_weights(*recipe, axis);
    hash = mixed(hash, static_cast<double>(taps.outputs()));
    for (const auto& [index, weight] : taps.all()) {
      if (std::abs(weight) > 0.01) hash = mixed(mixed(hash, index), std::rint(weight * 97));
    }
  }
  return hash;
}

/// Equal for methods that weigh alike, and zero for those whose weights follow the lengths alone.
std::uint64_t scale_signature(const Method& method, std::size_t axes) {
  static std::mutex guard;
  static std::map<std::pair<std::vector<std::string>, std::size_t>, std::uint64_t> known;
  const std::pair key(method.framework != nullptr ? std::vector{method.profile}
                                                  : to_arguments(method.applied_to({})),
                      axes);
  if (const std::scoped_lock lock(guard); known.contains(key)) return known[key];

  const std::string layout = "NC" + std::string("DHW").substr(3 - axes);
  std::uint64_t signature = 0;
  bool uses_factor = false;
  // Shrinking; a length that stays, and one of 1; enlarging; ties.
  for (const auto& factors :
       Samples2d{{0.68, 1.53, 1}, {1.06, 0.19, 1}, {1.7, 1.4, 1}, {0.5, 2, 1}}) {
    Request request = method.applied_to({.scale = {1, 1}, .layout = layout});
    request.scale.insert(request.scale.end(), factors.begin(),
                         factors.begin() + std::ssize(layout) - 2);
    TensorType type{DType::float32, {1, 1, 7, 7, 1}};
    type.shape.resize(layout.size());
    auto recipe = try_recipe(request, type);
    if (!recipe && method.framework != nullptr && method.framework->takes_roi) {
      request.roi.assign(axes, 0);
      request.roi.resize(2 * axes, 1);
      recipe = try_recipe(request, type);
    }
    const std::uint64_t hash = weights_hash(recipe);
    signature = mixed(signature, static_cast<double>(hash));
    if (!recipe || uses_factor) continue;
    request.scale.clear();
    request.shape = recipe->output.shape;
    uses_factor = weights_hash(try_recipe(request, type)) != hash;
  }
  const std::scoped_lock lock(guard);
  return known[key] = uses_factor ? signature : 0;
}

/// Methods that weigh alike, and the best factors found for them so far.
struct Group {
  std::vector<const Method*> methods;
  std::vector<double> factors;
  double cost = HUGE_VAL;
};

class ScaleFit {
 public:
  ScaleFit(const Scene& scene, const Request& base, const View& input, const View& target)
      : scene_(scene), axes_(scene.resized_axes), base_(base), input_(input), target_(target) {}

  /// Chooses the outputs to compare: about `budget`, of the first channels.
  void sample(double budget) {
    picks_.assign(target_.rank(), {0});
    std::vector<int> shortest_first = axes_;
    std::ranges::sort(shortest_first, {}, [&](int axis) { return target_.shape[axis]; });
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      const int axis = shortest_first[k];
      const double share = std::pow(budget, 1 / static_cast<double>(axes_.size() - k));
      picks_[axis] = spread_indices(0, target_.shape[axis], std::llround(std::ceil(share)));
      budget /= static_cast<double>(picks_[axis].size());
    }
    if (const int axis = scene_.axis_of('C'); axis != no_axis) {
      picks_[axis] =
          every_index(std::clamp<std::int64_t>(std::llround(budget), 1, target_.shape[axis]));
    }
    const Tensor values = picked(target_, picks_);
    expected_ = Levels{}.undone(values, no_axis);
    spread_ = standard_deviation(values.view());
  }

  /// Tries factors whose products with the input's lengths lie `cell` apart, around the group's
  /// best or else over all that could round to the output's lengths.
  void zoom(Group& group, double cell) const {
    Samples2d grid(axes_.size());
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      const double part = cell * fineness(k);
      const double step = part / from(k);
      if (group.factors.empty()) {
        for (int n = std::lround(-1 / part) + 1; n * part < 1; ++n)
          grid[k].push_back(ratio(k) + (step * (n + 0.01)));
        // Ties fall on round factors, so the nearest neighbour of one may be nothing like it.
        grid[k].push_back(ratio(k));
        for (const double factor : round_factors(k)) grid[k].push_back(factor);
      } else {
        for (int n = -4; n <= 4; ++n) grid[k].push_back(group.factors[k] + (step * n));
      }
    }
    const std::vector<double> costs = costs_of(group, grid);
    const double least = std::ranges::min(costs);
    if (least == HUGE_VAL) return;
    // Nearest is flat between its jumps, and the middle of a flat is the best guess.
    std::vector<std::size_t> tied;
    for (std::size_t at = 0; at < costs.size(); ++at) {
      if (costs[at] == least) tied.push_back(at);
    }
    Samples2d best(axes_.size());
    for (const std::size_t at : tied) {
      const std::vector<double> factors = factors_at(grid, at);
      for (std::size_t k = 0; k < factors.size(); ++k) best[k].push_back(factors[k]);
    }
    group.factors.clear();
    for (auto& factors : best) {
      std::ranges::sort(factors);
      group.factors.push_back(factors[factors.size() / 2]);
    }
    group.cost = least;
  }

  /// Factors as people type them that fit about as well as the group's own, the plainest first.
  [[nodiscard]] std::vector<std::vector<double>> plain_factors(const Group& group) const {
    Samples2d grid(axes_.size());
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      const double found = group.factors[k];
      const std::size_t other = (k + 1) % axes_.size();
      grid[k] = {significant(found, 1),
                 significant(found, 2),
                 ratio(k),
                 significant(found, 3),
                 1 / std::max(std::rint(1 / found), 1.0),
                 ratio(other),
                 ratio(k) + (1 / from(k)),
                 ratio(other) + (1 / from(other)),
                 significant(found, 4),
                 significant(found, 5),
                 significant(found, 6),
                 significant(found, 9)};
    }
    const std::vector<double> costs = costs_of(group, grid);
    const double least = std::ranges::min(costs);
    const double slack =
        is_float(target_.dtype) ? 1 : 0.02 + (4 / static_cast<double>(expected_.size()));
    std::vector<std::pair<std::size_t, std::size_t>> fitting;
    for (std::size_t at = 0; at < costs.size() && least < HUGE_VAL; ++at) {
      if (costs[at] > (least * (1 + slack)) + noise()) continue;
      std::size_t oddness = 0;
      for (std::size_t rest = at; rest > 0; rest /= grid[0].size())
        oddness += rest % grid[0].size();
      fitting.emplace_back(oddness, at);
    }
    std::ranges::sort(fitting);
    std::vector<std::vector<double>> result;
    for (const auto& [oddness, at] : fitting) {
      const std::vector<double> factors = factors_at(grid, at);
      if (std::ranges::count(result, factors) == 0 && (result.size() < 12 || costs[at] == least)) {
        result.push_back(factors);
      }
      if (result.size() > 12) break;
    }
    return result;
  }

  [[nodiscard]] std::vector<double> ratios() const {
    std::vector<double> factors(axes_.size());
    for (std::size_t k = 0; k < axes_.size(); ++k) factors[k] = ratio(k);
    return factors;
  }

  /// Those that suit every axis at once.
  [[nodiscard]] std::set<double> round_factors() const {
    std::size_t longest = 0;
    for (std::size_t k = 0; k < axes_.size(); ++k) longest = from(k) > from(longest) ? k : longest;
    std::set<double> factors = round_factors(longest);
    factors.insert(significant(ratio(longest), 2));
    for (std::size_t k = 0; k < axes_.size(); ++k)
      std::erase_if(factors, [&](double factor) { return !suits(factor, k); });
    return factors;
  }

  /// Every way to give each axis a round factor of its own.
  [[nodiscard]] std::vector<std::vector<double>> round_combinations() const {
    Samples2d grid;
    std::size_t count = 1;
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      const std::set<double> factors = from(k) == 1 ? std::set{ratio(k)} : round_factors(k);
      count *= grid.emplace_back(factors.begin(), factors.end()).size();
    }
    std::vector<std::vector<double>> result(count);
    for (std::size_t at = 0; at < count; ++at) result[at] = factors_at(grid, at);
    return result;
  }

  [[nodiscard]] Geometry geometry(const std::vector<double>& factors) const {
    const bool is_one = std::ranges::count(factors, factors[0]) == std::ssize(factors);
    if (is_one && !scene_.layout.empty()) return Factors{{factors[0]}};
    return Factors{for_every_axis(factors)};
  }

  /// A cost that rounding alone can cause.
  [[nodiscard]] double noise() const { return 1e-6 * spread_; }
  /// The cost of a wrong guess.
  [[nodiscard]] double spread() const { return spread_; }

 private:
  [[nodiscard]] double from(std::size_t k) const {
    return static_cast<double>(input_.shape[axes_[k]]);
  }
  [[nodiscard]] double ratio(std::size_t k) const {
    return static_cast<double>(target_.shape[axes_[k]]) / from(k);
  }

  /// Whether some rounding of the product gives the output's length.
  [[nodiscard]] bool suits(double factor, std::size_t k) const {
    return factor > 0 && std::abs(factor - ratio(k)) * from(k) < 1;
  }

  /// Such as 1/3 and 1.25.
  [[nodiscard]] std::set<double> round_factors(std::size_t k) const {
    const double middle = ratio(k) + (0.25 / from(k));
    std::set<double> factors{1 / std::max(std::floor(1 / middle), 1.0), 1 / std::ceil(1 / middle),
                             std::rint(4 * middle) / 4};
    std::erase_if(factors, [&](double factor) { return !suits(factor, k); });
    return factors;
  }

  /// Where an axis shrinks very much, a cell would move its last sample by many pixels. Only one
  /// axis of a small input can afford finer ones.
  [[nodiscard]] double fineness(std::size_t k) const {
    for (std::size_t other = 0; other < axes_.size(); ++other) {
      if (std::pair(ratio(other), other) < std::pair(ratio(k), k)) return 1;
    }
    const bool is_small = element_count(input_.shape) <= most_for_small_input;
    return is_small ? std::clamp(8 * ratio(k), 1.0 / 16, 1.0) : 1;
  }

  [[nodiscard]] std::vector<double> for_every_axis(const std::vector<double>& factors) const {
    std::vector<double> all(input_.rank(), 1);
    for (std::size_t k = 0; k < axes_.size(); ++k) all[axes_[k]] = factors[k];
    return all;
  }

  /// The last axis varies fastest.
  static std::vector<double> factors_at(const Samples2d& grid, std::size_t at) {
    std::vector<double> factors(grid.size());
    for (std::size_t k = grid.size(); k-- > 0; at /= grid[k].size()) {
      factors[k] = grid[k][at % grid[k].size()];
    }
    return factors;
  }

  /// For each resized axis, its weights under each of the grid's factors that gives its length.
  using Choices = std::vector<std::vector<std::optional<Taps>>>;

  /// Axes are nearly independent, so one recipe serves a factor of each. Returns any of the
  /// recipes.
  std::optional<Recipe> add_choices(const Group& group, const Samples2d& grid,
                                    Choices& choices) const {
    std::optional<Recipe> any;
    Request request = group.methods.front()->applied_to(base_);
    const auto recipe_for = [&](const std::vector<double>& factors) {
      request.scale = for_every_axis(factors);
      return try_recipe(request, {DType::float32, input_.shape});
    };
    const auto fits = [&](const std::optional<Recipe>& recipe, std::size_t k) {
      return recipe && recipe->output.shape[axes_[k]] == target_.shape[axes_[k]];
    };
    const std::size_t count = std::ranges::max(grid, {}, &std::vector<double>::size).size();
    for (std::size_t n = 0; n < count; ++n) {
      std::vector<double> factors;
      for (const auto& axis : grid) factors.push_back(axis[std::min(n, axis.size() - 1)]);
      auto recipe = recipe_for(factors);
      // A wrong length on one axis can empty it, or send the others down another code path.
      std::vector<double> mended = factors;
      std::size_t wrong = 0;
      for (std::size_t k = 0; k < axes_.size(); ++k) {
        if (recipe ? fits(recipe, k) : factors[k] >= ratio(k)) continue;
        mended[k] = ratio(k) + (0.25 / from(k));
        ++wrong;
      }
      if (wrong > 0 && wrong < axes_.size()) recipe = recipe_for(mended);
      for (std::size_t k = 0; k < axes_.size(); ++k) {
        if (n >= grid[k].size()) continue;
        auto& taps = choices[k].emplace_back();
        if (mended[k] == factors[k] && fits(recipe, k))
          taps = axis_weights(*recipe, axes_[k], picks_[axes_[k]]);
      }
      if (recipe) any = std::move(recipe);
    }
    return any;
  }

  /// For every combination of the grid's factors.
  [[nodiscard]] std::vector<double> costs_of(const Group& group, const Samples2d& grid) const {
    Choices choices(axes_.size());
    const auto recipe = add_choices(group, grid, choices);
    if (!recipe) return {HUGE_VAL};

    Picks sources(picks_.size());
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      Taps all;
      for (const auto& taps : choices[k]) {
        for (const Tap& tap : taps ? taps->all() : std::span<const Tap>{}) all.add(tap.index, 0);
      }
      sources[axes_[k]] = sources_of(all);
      for (auto& taps : choices[k]) {
        if (taps) taps = renumbered(std::move(*taps), sources[axes_[k]]);
      }
    }
    // The other axes have the same weights throughout, such as those of --color.
    std::vector<Joint::Axis> fixed;
    for (int axis = 0; axis < std::ssize(picks_); ++axis) {
      if (!sources[axis].empty()) continue;
      Taps taps = axis_weights(*recipe, axis, picks_[axis]);
      sources[axis] = sources_of(taps);
      if (scene_.color != Color::keep)
        fixed.push_back({axis, renumbered(std::move(taps), sources[axis])});
    }
    Tensor samples = picked(as_input(*recipe, input_), sources);
    for (const auto& [axis, taps] : fixed) samples = weighted(samples.view(), axis, taps);
    std::vector<double> costs;
    add_costs(samples, choices, 0, costs);
    return costs;
  }

  void add_costs(const Tensor& partial, const Choices& choices, std::size_t k,
                 std::vector<double>& costs) const {
    if (k == choices.size()) {
      costs.push_back(cost_of(partial));
      return;
    }
    std::size_t combinations = 1;
    for (const auto& later : std::span(choices).subspan(k + 1)) combinations *= later.size();
    for (const auto& taps : choices[k]) {
      if (taps) {
        add_costs(weighted(partial.view(), axes_[k], *taps), choices, k + 1, costs);
      } else {
        costs.insert(costs.end(), combinations, HUGE_VAL);
      }
    }
  }

  /// The mean error, but gentle within a level, where an integer's rounding lies.
  [[nodiscard]] double cost_of(const Tensor& result) const {
    const auto [lowest, highest] = range_of(target_.dtype);
    const double level = is_float(target_.dtype) ? 0 : 1;
    double total = 0;
    double squares = 0;
    for (std::int64_t at = 0; at < result.size(); ++at) {
      const double value = std::clamp(result.data<double>()[at], lowest, highest);
      const double error = std::abs(value - expected_.data<double>()[at]);
      if (!std::isfinite(error)) continue;
      total += error < level ? error * error / 2 : error - (level / 2);
      squares += error * error;
    }
    // The mean alone is blind to one axis's error while another's is larger.
    const auto count = static_cast<double>(result.size());
    return (total / count) + (level == 0 ? 0.2 * std::sqrt(squares / count) : 0);
  }

  const Scene& scene_;
  const std::vector<int>& axes_;
  const Request& base_;
  View input_;
  View target_;
  Picks picks_;
  Tensor expected_;
  double spread_ = 0;
};

std::vector<Group> groups_of(const std::vector<const Method*>& methods, std::size_t axes,
                             int threads) {
  std::vector<std::uint64_t> signatures(methods.size());
  for_each_index(methods.size(), threads, [&](std::size_t k) {
    // Natively one transform uses the factor, and its many variants are not worth a fit each.
    if (methods[k]->framework == nullptr && methods[k]->changes > 1) return;
    signatures[k] = scale_signature(*methods[k], axes);
  });
  std::map<std::uint64_t, std::size_t> positions;
  std::vector<Group> groups;
  for (std::size_t k = 0; k < methods.size(); ++k) {
    if (signatures[k] == 0) continue;
    const auto [entry, is_new] = positions.try_emplace(signatures[k], groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].methods.push_back(methods[k]);
  }
  return groups;
}

}  // namespace

std::vector<Geometry> round_scales(const Scene& scene, const View& input, const View& output) {
  if (scene.resized_axes.empty()) return {};
  const Request none;
  const ScaleFit fit(scene, none, input, output);
  std::vector<Geometry> geometries;
  for (const double factor : fit.round_factors()) {
    geometries.push_back(fit.geometry(std::vector(scene.resized_axes.size(), factor)));
  }
  return geometries;
}

std::vector<ScaleGuess> guess_scales(const Scene& scene, const Request& base, const View& input,
                                     const View& target, const std::vector<const Method*>& methods,
                                     bool fits, int threads) {
  const std::size_t axes = scene.resized_axes.size();
  if (axes == 0 || axes > 3) return {};
  std::vector<Group> groups = groups_of(methods, axes, threads);
  ScaleFit fit(scene, base, input, target);

  // The ratio of the lengths, which a framework may round otherwise than it does a size.
  std::vector<ScaleGuess> guesses{{fit.geometry(fit.ratios())}};
  for (const Group& group : groups) {
    guesses[0].methods.insert(guesses[0].methods.end(), group.methods.begin(), group.methods.end());
  }

  // ONNX keeps the aspect ratio by giving both axes the factor of one.
  if (axes == 2 && scene.axis_of('H') != no_axis) {
    for (const bool covers : {false, true})
      guesses.push_back({Bounds{scene.sightings.front().output, covers}, guesses[0].methods});
  }

  if (!fits) return guesses;
  // A large input gets those guesses only for the methods that survive the fit.
  const bool is_small = element_count(input.shape) <= most_for_small_input;

  // A framework may take another path where all its factors are round, which no fit can approach.
  for (const auto& factors : fit.round_combinations()) {
    guesses.push_back({fit.geometry(factors), guesses[0].methods});
  }

  const double finest = is_float(target.dtype) ? 1e-7 : 1e-5;
  const double coarsest = axes == 3 || !is_small ? 1.0 / 8 : 1.0 / 16;
  for (int level = 0; !groups.empty(); ++level) {
    const double cell = coarsest / std::pow(3, level);
    if (cell <= finest) break;
    if (level == 0 || level == 2) fit.sample(level == 0 ? 120 : 1000);
    for_each_index(groups.size(), threads, [&](std::size_t k) {
      if (level <= 2 || groups[k].cost > 0) fit.zoom(groups[k], cell);
    });
    // The right group's cost falls with the cell, down to its rounding.
    std::ranges::stable_sort(groups, {}, &Group::cost);
    const double rounding = is_float(target.dtype) ? fit.noise() : 0.3;
    const double least = groups.front().cost;
    const double limit =
        std::min(2 * least, least + (0.1 * fit.spread())) + rounding + (2 * cell * fit.spread());
    std::erase_if(groups, [&](const Group& group) {
      return group.cost > limit || !std::isfinite(group.cost);
    });
    if (level >= 3 && least > (0.08 * fit.spread()) + rounding) groups.clear();
    // Beyond the best few, only ties go on. A few outputs fit too many methods to choose so soon.
    if (element_count(target.shape) < 50) continue;
    const auto room = static_cast<std::size_t>(std::max(24 >> level, 4));
    while (groups.size() > room && groups.back().cost > (1.02 * least) + fit.noise())
      groups.pop_back();
  }
  for (ScaleGuess& guess : guesses) {
    std::erase_if(guess.methods, [&](const Method* method) {
      return !is_small && std::ranges::none_of(groups, [&](const Group& group) {
        return std::ranges::count(group.methods, method) != 0;
      });
    });
  }
  // On a long axis, the rounding of positions can drop the right group while another fits.
  if (!is_small && !groups.empty()) {
    std::vector<double> typed = groups.front().factors;
    for (double& factor : typed) factor = significant(factor, 5);
    guesses.insert(guesses.begin(), {fit.geometry(typed), methods});
  }
  std::vector<std::vector<std::vector<double>>> plain(groups.size());
  for_each_index(groups.size(), threads,
                 [&](std::size_t k) { plain[k] = fit.plain_factors(groups[k]); });
  for (std::size_t k = 0; k < groups.size(); ++k) {
    for (const auto& factors : plain[k])
      guesses.push_back({fit.geometry(factors), groups[k].methods});
  }
  return guesses;
}

}  // namespace halfpixel::diagnosis
