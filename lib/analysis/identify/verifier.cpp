#include "analysis/identify/verifier.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/fingerprint.hpp"
#include "core/overloaded.hpp"
#include "plan/make_recipe.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr std::size_t most_screened = 4;

std::int64_t planning_work(const Recipe& recipe) {
  std::int64_t taps = 0;
  for (const Step& step : recipe.steps) {
    std::visit(Overloaded{[&](const Gather& gather) { taps += std::ssize(gather.indices) / 2; },
                          [&](const Filter& filter) { taps += std::ssize(filter.taps.all()); },
                          [&](const Joint& joint) {
                            for (const Joint::Axis& axis : joint.axes)
                              taps += std::ssize(axis.taps.all());
                          },
                          [](const auto&) {}},
               step);
  }
  // Long tables no longer fit the cache.
  return 15'000 + (taps * (taps > 15'000 ? 48 : 30));
}

/// The most elements between two steps.
std::int64_t largest_stage(const Recipe& recipe) {
  std::int64_t largest = 0;
  TensorType type = recipe.input;
  for (const Step& step : recipe.steps) {
    type = type_after(step, std::move(type));
    largest = std::max(largest, element_count(type.shape));
  }
  return largest;
}

/// As when a thin strip is padded to a square, which no one's memory would have held.
bool swells(const Recipe& recipe) {
  const std::int64_t ends = element_count(recipe.input.shape) + element_count(recipe.output.shape);
  return largest_stage(recipe) > (4 * ends) + 32'000'000;
}

std::int64_t running_work(const Plan& plan) {
  const Recipe& recipe = plan.recipe();
  const std::int64_t elements =
      std::max(element_count(recipe.input.shape) + (2 * element_count(recipe.output.shape)),
               largest_stage(recipe) / 2);
  const auto slow_steps = std::ranges::count(plan.kernels(), "reference");
  return planning_work(recipe) + (elements * (1 + (20 * slow_steps)));
}

/// In the units of `Budget`, for each element that the reference reads.
constexpr std::int64_t excerpt_work = 12;

bool is_better_run_whole(const Recipe& recipe, const Picks& picks) {
  const std::int64_t inputs = element_count(recipe.input.shape);
  if (inputs <= most_for_small_input) return !has_excerpts(recipe);
  // The engine holds many rows of each stage, which for a very long strip is most of it.
  if (std::ranges::max(recipe.input.shape) > 100'000 && largest_stage(recipe) >= inputs)
    return false;
  // A few outputs of a thumbnail read much of the picture, which vector kernels do far faster.
  return element_count(recipe.output.shape) * 64 < inputs && !is_ponderous(recipe) &&
         2 * excerpt_work * elements_behind(recipe, picks) > inputs;
}

/// The ends of each axis and a few lines between, with all channels.
Picks spread_picks(const Recipe& recipe) {
  const Shape& shape = recipe.output.shape;
  Picks picks;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const int origin = recipe.origins[axis];
    const bool is_whole =
        recipe.output_layout.empty()
            ? origin != no_axis && recipe.input.shape[origin] == shape[axis] && shape[axis] <= 512
            : recipe.output_layout[axis] == 'C';
    picks.push_back(spread_indices(0, shape[axis], is_whole ? shape[axis] : 6));
  }
  return picks;
}

}  // namespace

bool is_ponderous(const Recipe& recipe) {
  return element_count(recipe.input.shape) > 2 * most_for_small_input &&
         (has_step<SplinePrefilter>(recipe) || has_step<Clip>(recipe));
}

std::optional<Recipe> Verifier::recipe_of(const Request& request, const View& input) {
  try {
    Recipe recipe = make_recipe(request, {input.dtype, input.shape});
    budget_.spend(planning_work(recipe));
    if (swells(recipe)) return std::nullopt;
    return recipe;
  } catch (const Error&) {
    budget_.spend(25'000);
    return std::nullopt;
  }
}

Tensor Verifier::excerpt_of(const Recipe& recipe, const View& input, ValueRange range,
                            const Picks& picks) {
  if (is_better_run_whole(recipe, picks)) {
    const Plan plan(recipe);
    budget_.spend(running_work(plan));
    return picked(plan.run(input, 1).view(), picks);
  }
  std::int64_t elements = 0;
  Tensor result = run_excerpt(recipe, input, range, picks, &elements);
  budget_.spend(10'000 + (excerpt_work * elements));
  return result;
}

std::optional<Recipe> Verifier::recipe_for(const Request& request, const Example& example) {
  Request own = example.on_its_grid(request);
  // Native settings follow a file's mark of missing samples, and frameworks do not.
  const auto has_profile = [](const Request& group) { return !group.like.empty(); };
  if (!has_profile(own) && std::ranges::none_of(own.steps, has_profile))
    own.nodata = example.nodata;
  auto recipe = recipe_of(own, example.given_input);
  const TensorType wanted{example.given_output.dtype, example.given_output.shape};
  if (recipe && recipe->output != wanted) recipe.reset();
  return recipe;
}

bool Verifier::agrees_in_part(const Recipe& recipe, const Example& example) {
  if (!has_excerpts(recipe)) return true;
  const Picks picks = spread_picks(recipe);
  // The engine may regroup float sums, so an excerpt can lie a little further off than a run.
  const double allowed =
      allowed_error(recipe, example.claim.magnitude) * (is_float(recipe.output.dtype) ? 1.5 : 1);
  try {
    const Tensor result = excerpt_of(recipe, example.given_input, example.range, picks);
    return residual_between(result.view(), picked(example.given_output, picks).view()).largest <=
           allowed;
  } catch (const Error&) {
    return false;
  }
}

const Example* Verifier::dissenter(const Request& request, const Reading& reading) {
  const auto first =
      std::span(reading.examples).first(std::min(reading.examples.size(), most_screened));
  const auto found = std::ranges::find_if_not(first, [&](const Example& example) {
    const auto recipe = recipe_for(request, example);
    return recipe && screened_.get({&example, fingerprint(*recipe)},
                                   [&] { return agrees_in_part(*recipe, example); });
  });
  return found == first.end() ? nullptr : &*found;
}

std::optional<double> Verifier::confirm(const Request& request, const Reading& reading,
                                        bool is_tie) {
  double largest = 0;
  for (const Example& example : reading.examples) {
    auto recipe = recipe_for(request, example);
    if (!recipe) return std::nullopt;
    const Key key{&example, fingerprint(*recipe)};
    if (!errors_.contains(key)) {
      if (is_tie && is_ponderous(*recipe)) return std::nullopt;
      try {
        const Plan plan(std::move(*recipe));
        const bool is_first = &example == &reading.lead();
        if (is_tie && is_first &&
            !budget_.affords(running_work(plan) * std::ssize(reading.examples)))
          return std::nullopt;
        budget_.spend(running_work(plan));
        errors_[key] = error_within_promise(plan, example.given_input, example.claim, threads_);
      } catch (const Error&) {
        // A cast met a value that it refuses.
        errors_[key].reset();
      }
    }
    if (!errors_[key]) return std::nullopt;
    largest = std::max(largest, *errors_[key]);
  }
  return largest;
}

std::optional<Residual> Verifier::measure(const Request& request, const Reading& reading) {
  Residual total;
  for (const Example& example : reading.examples) {
    auto recipe = recipe_for(request, example);
    if (!recipe || is_ponderous(*recipe)) return std::nullopt;
    try {
      const Plan plan(std::move(*recipe));
      budget_.spend(running_work(plan));
      Residual residual =
          residual_between(plan.run(example.given_input, threads_).view(), example.given_output);
      // Spikes would drown the rest.
      if (example.input.data != example.given_input.data && reading.patches.empty())
        residual.rms =
            residual_between(plan.run(example.input, threads_).view(), example.output).rms;
      total.largest = std::max(total.largest, residual.largest);
      total.rms = std::hypot(total.rms, residual.rms / std::sqrt(reading.examples.size()));
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  return total;
}

}  // namespace halfpixel::diagnosis
