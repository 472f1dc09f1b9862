#include "analysis/identify/promise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <ranges>

#include "analysis/measure/ordinary.hpp"
#include "analysis/measure/weights.hpp"
#include "recipe/accuracy.hpp"
#include "recipe/splines.hpp"

namespace halfpixel::diagnosis {
namespace {

/// Each coefficient of a spline holds a little of every sample. The sum of coefficients loses
/// digits to those, even where their weights cancel.
Taps spline_parts(Recipe recipe, const SplinePrefilter& prefilter) {
  const auto& [axis, boundary, poles] = prefilter;
  // From here on, the largest float32 adds less than 1e-7.
  const std::int64_t reach = reach_of(poles[0], 2e-46);
  std::erase_if(recipe.steps,
                [](const Step& step) { return std::holds_alternative<SplinePrefilter>(step); });
  const Taps weights = axis_weights(recipe, axis);
  const std::int64_t length = recipe.input.shape[axis];
  Taps parts;
  for (std::int64_t output = 0; output < weights.outputs(); ++output, parts.close_output()) {
    const auto centre = centroid(weights[output]);
    for (std::int64_t distance = 0; centre && distance <= std::min(reach, length); ++distance) {
      const double part = std::min(1.0, std::pow(-poles[0], distance - 2));
      for (const std::int64_t side : {-distance, distance})
        parts.add(folded(boundary, std::llround(*centre) + side, length), part);
    }
  }
  return parts;
}

/// The samples of each output along an axis, and how much of a spike among them counts.
Taps parts_along(const Recipe& recipe, int axis) {
  for (const Step& step : recipe.steps) {
    const auto* prefilter = std::get_if<SplinePrefilter>(&step);
    if (prefilter != nullptr && prefilter->axis == axis) return spline_parts(recipe, *prefilter);
  }
  Taps parts = axis_weights(recipe, axis);
  // A small weight may be wrong in all its digits.
  for (Tap& tap : parts.all()) tap.weight = std::min(1.0, 1e4 * std::abs(tap.weight));
  return parts;
}

/// The samples behind each element of a recipe's result.
class Sources {
 public:
  Sources(const Recipe& recipe, const View& input, double ordinary)
      : recipe_(recipe), input_(input), ordinary_(ordinary) {}

  /// Whether one behind the element at a flat index is at least this large.
  bool reach(std::int64_t at, double size) {
    for (int axis = std::ssize(parts_); axis < input_.rank(); ++axis) {
      parts_.push_back(parts_along(recipe_, axis));
    }
    position_.fill(0);
    const Shape& shape = recipe_.output.shape;
    for (std::size_t k = shape.size(); k-- > 0; at /= shape[k]) {
      if (const int axis = recipe_.origins[k]; axis != no_axis) position_.at(axis) = at % shape[k];
    }
    return reach(0, static_cast<const std::byte*>(input_.data), size, 1);
  }

 private:
  /// `part` is how much of a spike counts, by its weights along the earlier axes.
  [[nodiscard]] bool reach(int axis, const std::byte* from, double size, double part) const {
    if (axis == input_.rank()) {
      const double value = load_element(from, input_.dtype, 0);
      const double sample = value == recipe_.missing ? 0 : std::abs(value);
      return std::isfinite(sample) && std::max(std::min(sample, ordinary_), sample * part) >= size;
    }
    return std::ranges::any_of(parts_[axis][position_.at(axis)], [&](const Tap& tap) {
      return tap.index != Gather::outside &&
             reach(axis + 1, from + (tap.index * input_.strides[axis]), size, part * tap.weight);
    });
  }

  const Recipe& recipe_;
  View input_;
  double ordinary_;
  /// For each axis, from the first call on.
  std::vector<Taps> parts_;
  std::array<std::int64_t, max_rank> position_{};
};

/// Tiles and patches, whose elements do not keep their axes.
bool regroups(const Recipe& recipe) { return has_step<Stack>(recipe) || has_step<Reshape>(recipe); }

class Promise {
 public:
  /// The recipe's bound, if it has one, is a share and not a count of levels.
  Promise(const Recipe& recipe, const View& input, const Claim& claim)
      : claim_(claim),
        sources_(recipe, input, claim.ordinary_magnitude),
        in_last_places_(claim.output.dtype == DType::float16 && !recipe.modelled_bound),
        by_whole_input_(has_step<Normalize>(recipe) || regroups(recipe)),
        has_sources_(!regroups(recipe)),
        gain_(gain_of(recipe)),
        allowed_(allowed_error(recipe, 1) *
                 (recipe.modelled_bound || in_last_places_ ? 1 : claim.share / float_bound)) {}

  /// The largest error among some float32 elements, if each passes by its own size or the input's.
  [[nodiscard]] std::optional<double> plain_error_in(const Tensor& result, Span span) const {
    if (result.dtype() != DType::float32) return std::nullopt;
    const auto fixed =
        static_cast<float>(by_whole_input_ ? allowed_ * claim_.ordinary_magnitude : 0);
    const auto share = static_cast<float>(by_whole_input_ ? 0 : allowed_ / gain_);
    const auto* ours = result.data<float>();
    const auto* theirs = static_cast<const float*>(claim_.output.data);
    float largest = 0;
    int failures = 0;
#pragma omp simd reduction(max : largest) reduction(+ : failures)
    for (std::int64_t at = span.begin; at < span.end; ++at) {
      const float error = std::abs(ours[at] - theirs[at]);
      const float excess = error - (fixed + (share * std::abs(ours[at])));
      failures += excess <= 0 ? 0 : 1;
      largest = error > largest ? error : largest;
    }
    return failures == 0 ? std::optional<double>(largest) : std::nullopt;
  }

  /// How far off an element is. Nothing if that is too far.
  std::optional<double> error_at(const Tensor& result, std::int64_t at) {
    const View& output = claim_.output;
    if (output.dtype == DType::int64) {
      const bool same = result.data<std::int64_t>()[at] == load_as<std::int64_t>(output.data, at);
      return same ? std::optional(0.0) : std::nullopt;
    }
    const double ours = load_element(result.data(), output.dtype, at);
    const double theirs = load_element(output.data, output.dtype, at);
    if (ours == theirs || (std::isnan(ours) && std::isnan(theirs))) return 0;
    const double error = std::abs(ours - theirs);
    if (allowed_ == 0 || !std::isfinite(error)) return std::nullopt;
    if (in_last_places_) {
      return error <= float16_last_place(theirs) ? std::optional(error) : std::nullopt;
    }
    // A fitted mean and deviation are only as exact as the whole picture could tell.
    const double size = error / allowed_;
    const double known = by_whole_input_ ? claim_.ordinary_magnitude : std::abs(ours) / gain_;
    return size <= known || (has_sources_ && sources_.reach(at, size)) ? std::optional(error)
                                                                       : std::nullopt;
  }

 private:
  const Claim& claim_;
  Sources sources_;
  bool in_last_places_;
  bool by_whole_input_;
  bool has_sources_;
  double gain_;
  /// For samples of magnitude 1.
  double allowed_;
};

/// The result with each sum moved a little before it is rounded to an integer.
Tensor leaning(Recipe recipe, const View& input, double lean) {
  for (Step& step : std::views::reverse(recipe.steps)) {
    auto* const filter = std::get_if<Filter>(&step);
    if (filter == nullptr) continue;
    filter->arithmetic.bias += lean;
    break;
  }
  return Plan(std::move(recipe)).run(input, 1);
}

/// Closed code that is modelled to a level may round a near tie the other way, and no other value.
std::optional<double> error_at_ties(Recipe recipe, const View& input, const Tensor& result,
                                    const Claim& claim) {
  recipe.modelled_bound.reset();
  Promise promise(recipe, input, claim);
  const double lean = std::min(float_bound * claim.magnitude, 0.3);
  std::vector<Tensor> others;
  std::int64_t ties = 0;
  double largest = 0;
  for (std::int64_t at = 0; at < result.size(); ++at) {
    if (const auto error = promise.error_at(result, at)) {
      largest = std::max(largest, *error);
      continue;
    }
    // A result that is off all over is another resize.
    if (result.size() >= 100 && 25 * ++ties > result.size()) return std::nullopt;
    if (others.empty()) {
      for (const double sign : {-1, 1}) others.push_back(leaning(recipe, input, sign * lean));
    }
    if (!promise.error_at(others[0], at) && !promise.error_at(others[1], at)) return std::nullopt;
    largest = std::max(
        largest, std::abs(result.at(at) - load_element(claim.output.data, result.dtype(), at)));
  }
  return largest;
}

}  // namespace

Claim::Claim(const View& input, ValueRange range, View given_output)
    : output(std::move(given_output)), magnitude(magnitude_of(range)) {
  if (!is_float(output.dtype)) return;
  const ValueRange ordinary = size_of(input.dtype) == 1 ? range : ordinary_range(input);
  ordinary_magnitude = magnitude_of(ordinary);
  share = float_share(ordinary, needs_float64(sample(output)));
}

std::optional<double> error_within_promise(const Plan& plan, const View& input, const Claim& claim,
                                           int threads) {
  const Recipe& recipe = plan.recipe();
  const Tensor result = plan.run(input, threads);
  if (std::memcmp(result.data(), claim.output.data, result.byte_size()) == 0) return 0;
  if (recipe.modelled_bound.value_or(0) >= 1) return error_at_ties(recipe, input, result, claim);
  Promise promise(recipe, input, claim);
  constexpr std::int64_t block = 256;
  double largest = 0;
  for (std::int64_t first = 0; first < result.size(); first += block) {
    const Span span{first, std::min(first + block, result.size())};
    if (const auto error = promise.plain_error_in(result, span)) {
      largest = std::max(largest, *error);
      continue;
    }
    for (std::int64_t at = span.begin; at < span.end; ++at) {
      const auto error = promise.error_at(result, at);
      if (!error) return std::nullopt;
      largest = std::max(largest, *error);
    }
  }
  return largest;
}

}  // namespace halfpixel::diagnosis
