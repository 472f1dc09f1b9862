#include "analysis/measure/sweep.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/noise.hpp"
#include "analysis/measure/weights.hpp"
#include "core/text.hpp"
#include "halfpixel/plan.hpp"
#include "profiles/profile.hpp"
#include "recipe/accuracy.hpp"
#include "recipe/separable.hpp"

namespace halfpixel::diagnosis {
namespace {

using Verdict = Translation::Verdict;

/// Noise, with all the digits of its type.
Tensor trial_input(const TensorType& type, std::uint64_t seed) {
  Tensor input = noise(type.dtype, type.shape, seed);
  if (type.dtype == DType::float64) {
    for (double& value : std::span(input.data<double>(), input.size())) value *= 1 - 1e-9;
  }
  return input;
}

/// A specification leaves the last bit to each implementation.
bool has_known_rounding(const Recipe& recipe) {
  return recipe.profile.empty() ||
         Profile(recipe.profile).mode_entry().evidence != Evidence::documented;
}

std::string size_text(const Shape& shape, const std::string& layout) {
  Shape lengths;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (layout.empty() || is_spatial(layout[axis])) {
      lengths.push_back(shape[axis]);
    }
  }
  return join(lengths, "x");
}

}  // namespace

const std::vector<SizeChange>& core_sweep() {
  // clang-format off
  static const std::vector<SizeChange> sweep{
      {{11, 9}, {4, 5}},     {{5, 4}, {12, 7}},     {{13, 4}, {5, 9}},     {{4, 14}, {10, 3}},
      {{8, 6}, {4, 3}},      {{4, 5}, {8, 10}},     {{12, 9}, {4, 3}},     {{4, 4}, {12, 12}},
      {{10, 10}, {1, 1}},    {{7, 9}, {1, 4}},      {{9, 7}, {4, 1}},      {{1, 1}, {3, 4}},
      {{1, 6}, {4, 9}},      {{6, 1}, {4, 3}},      {{7, 8}, {7, 8}},      {{7, 8}, {7, 13}},
      {{9, 6}, {4, 6}},      {{4, 6}, {6, 9}},      {{12, 8}, {9, 6}},     {{5, 9}, {9, 17}},
      {{16, 20}, {4, 5}},    {{14, 20}, {5, 6}},    {{26, 14}, {22, 23}},  {{26, 2}, {64, 41}},
      {{28, 8}, {58, 26}},   {{31, 37}, {32, 39}},  {{47, 53}, {43, 50}},  {{64, 64}, {24, 24}},
      {{98, 61}, {7, 5}},    {{17, 13}, {71, 59}},  {{6, 701}, {5, 33}},   {{1920, 5}, {224, 4}},
      {{224, 4}, {640, 5}},  {{4, 1080}, {5, 416}}, {{4999, 4}, {1201, 3}}, {{4, 1000}, {5, 3001}},
  };
  // clang-format on
  return sweep;
}

std::vector<SizeChange> dense_sweep(std::int64_t longest) {
  std::vector<SizeChange> sweep;
  // Squares make the plainest counterexamples. Beyond them, each size serves two pairs.
  constexpr std::int64_t longest_square = 8;
  for (std::int64_t longer = 1; longer <= longest; ++longer) {
    const std::int64_t step = longer <= longest_square ? 1 : 2;
    for (std::int64_t shorter = longer; shorter > 0; shorter -= step) {
      const Size small{shorter, std::max<std::int64_t>(shorter + 1 - step, 1)};
      sweep.push_back({{longer, longer}, small});
      if (small.height != longer) sweep.push_back({small, {longer, longer}});
    }
  }
  return sweep;
}

Shape Form::shape_of(Size size) const {
  Shape shape;
  for (const char letter : layout) {
    if (letter == 'N' || letter == 'T') shape.push_back(1);
    if (letter == 'C') shape.push_back(channels);
    if (letter == 'D') shape.push_back(std::min({size.width, size.height, std::int64_t{5}}));
    if (letter == 'H') shape.push_back(size.height);
    if (letter == 'W') shape.push_back(size.width);
  }
  return shape;
}

Request Form::sized(const Request& request, Size size) const {
  return {.shape = shape_of(size),
          .layout = layout,
          .like = request.like,
          .mode = request.mode,
          .coord = request.coord,
          .offsets = request.offsets,
          .nearest = request.nearest,
          .antialias = request.antialias,
          .cubic_a = request.cubic_a,
          .edge = request.edge,
          .fill = request.fill,
          .image = image};
}

Sizes sizes_of(const Recipe& recipe) {
  return {recipe.input.shape, recipe.output.shape, size_text(recipe.input.shape, recipe.layout),
          size_text(recipe.output.shape, recipe.layout)};
}

Yardstick::Yardstick(Recipe recipe, int threads) : recipe_(std::move(recipe)), threads_(threads) {
  for (int axis = 0; axis < std::ssize(recipe_.output.shape); ++axis) {
    weights_.push_back(axis_weights(recipe_, axis));
  }
}

Difference Yardstick::compare_weights(const Recipe& other) const {
  Difference difference;
  for (int axis = 0; axis < std::ssize(weights_); ++axis) {
    const Taps& ours = weights_[axis];
    const Taps theirs = axis_weights(other, axis);
    for (std::int64_t output = 0; output < ours.outputs(); ++output) {
      const double distance = weight_distance(ours[output], theirs[output]);
      difference.worst_distance = std::max(difference.worst_distance, distance);
      if (distance <= same_weights) continue;
      difference.verdict = Verdict::different;
      difference.distance += distance / static_cast<double>(ours.outputs());
      const auto here = centroid(ours[output]);
      const auto there = centroid(theirs[output]);
      if (here && there) {
        difference.max_shift = std::max(difference.max_shift, std::abs(*here - *there));
      }
    }
  }
  if (difference.verdict == Verdict::identical && !rounds_like(other)) {
    difference.verdict = Verdict::rounding;
  }
  return difference;
}

bool Yardstick::rounds_like(const Recipe& other) const {
  const auto overshoots = [](const Taps& taps) { return bounds_of(taps).gain > 1 + 1e-5; };
  if (has_step<Clip>(recipe_) != has_step<Clip>(other) &&
      std::ranges::any_of(weights_, overshoots)) {
    return false;
  }
  // Floats have a tolerance, which a trial can test.
  if (is_float(recipe_.input.dtype)) return true;
  if (is_float(recipe_.output.dtype) && is_float(other.output.dtype)) return true;
  if (!print_) print_ = arithmetic_print(recipe_);
  if (print_->hash != arithmetic_print(other).hash) return false;
  return !print_->rounds || other.profile == recipe_.profile ||
         (has_known_rounding(recipe_) && has_known_rounding(other));
}

double Yardstick::search_difference(const Recipe& other) const {
  const Plan ours(recipe_);
  const Plan theirs(other);
  const std::int64_t work =
      element_count(recipe_.output.shape) + element_count(recipe_.input.shape);
  double largest = 0;
  for (auto run = std::min<std::int64_t>(2'000'000 / work, 1000); run > 0 && largest == 0; --run) {
    const Tensor input = trial_input(recipe_.input, run);
    largest = measure_accuracy(other, input, theirs.run(input.view(), threads_),
                               ours.run(input.view(), threads_))
                  .max_abs;
  }
  return largest;
}

Difference Yardstick::compare(const Recipe& other, bool always_runs) {
  const std::uint64_t key = fingerprint(other);
  if (const auto known = known_.find(key); known != known_.end() && !always_runs) {
    return known->second;
  }
  Difference difference = compare_weights(other);
  if (always_runs || difference.verdict != Verdict::different) compare_values(other, difference);
  return known_[key] = difference;
}

void Yardstick::compare_values(const Recipe& other, Difference& difference) {
  if (runs_.empty()) {
    // A few outputs could agree by chance, so small sizes are run on several inputs.
    const std::int64_t outputs = element_count(recipe_.output.shape);
    const std::int64_t work = outputs + element_count(recipe_.input.shape);
    const Plan plan(recipe_);
    for (std::int64_t run = std::clamp<std::int64_t>(4000 / work, 1, 16); run > 0; --run) {
      Tensor input = trial_input(recipe_.input, run);
      Tensor output = plan.run(input.view(), threads_);
      runs_.emplace_back(std::move(input), std::move(output));
    }
  }
  // Closed code that is only modelled can be promised equal to nothing but itself.
  Recipe strict = other;
  strict.modelled_bound.reset();
  const Plan plan(std::move(strict));
  const auto [lowest, highest] = test_range(recipe_.input.dtype);
  const double bound =
      std::max(recipe_.modelled_bound.value_or(0), other.modelled_bound.value_or(0));
  const bool is_loose = bound > float_bound && other.profile != recipe_.profile;

  for (const auto& [input, expected] : runs_) {
    const Accuracy accuracy =
        measure_accuracy(plan.recipe(), highest, plan.run(input.view(), threads_), expected);
    difference.max_abs = std::max(difference.max_abs, accuracy.max_abs);
    difference.share_off += static_cast<double>(accuracy.breaches) /
                            static_cast<double>(expected.size() * std::ssize(runs_));
  }
  if (difference.share_off > 0 || is_loose) {
    difference.verdict = std::max(difference.verdict, Verdict::rounding);
  }
  // Saturating between passes costs a fifth of the range. More is another scale, or an overflow.
  if (difference.max_abs > (highest - lowest) / 3) difference.verdict = Verdict::different;
}

}  // namespace halfpixel::diagnosis
