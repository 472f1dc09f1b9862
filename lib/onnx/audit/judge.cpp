#include "onnx/audit/judge.hpp"

#include <algorithm>
#include <limits>

#include "analysis/identify/excerpt.hpp"
#include "analysis/measure/fingerprint.hpp"
#include "analysis/measure/noise.hpp"
#include "core/text.hpp"
#include "halfpixel/limits.hpp"
#include "plan/make_recipe.hpp"
#include "plan/resolve.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel::onnx::auditing {
namespace {

using Verdict = Audit::Verdict;

/// For one axis. The errors of three add up, and the sums are rounded besides.
constexpr double identical_weights = float_bound / 4;

Recipe reference_of(const Resizing& node) {
  std::optional<Error> refusal;
  for (const std::string_view framework : {"", "onnxruntime", "onnx"}) {
    try {
      if (!framework.empty())
        return recipe_for(request_of(node, profile_of(node, framework)), node);
      if (node.original) return recipe_for(request_of(node, *node.original), node);
    } catch (const Error& error) {
      if (framework == "onnxruntime") refusal = error;
    }
  }
  throw refusal.value();
}

/// `request` has the lengths of the listed axes, and the one scale that places their samples.
Recipe with_common_scale(Request request, const TensorType& input) {
  const double scale = std::exchange(request.scale, {})[0];
  Call call = resolve(request, input);
  for (CallAxis& axis : call.axes) {
    if (call.listed_axes.empty() || std::ranges::count(call.listed_axes, axis.axis) != 0) {
      axis.scale = scale;
    }
  }
  Recipe recipe = call.profile().framework().recipe(call);
  recipe.profile = call.profile().text();
  return recipe;
}

/// The most by which the same resize may differ on data from 0 to 1. Coordinates are float32 in
/// every runtime, and each rounds them in its own way.
double tolerance_of(const Recipe& recipe) {
  std::int64_t longest = 0;
  for (std::size_t axis = 0; axis < recipe.input.shape.size(); ++axis) {
    const std::int64_t length = recipe.input.shape[axis];
    if (length != recipe.output.shape[axis]) longest = std::max(longest, length);
  }
  const double coarseness = std::min(static_cast<double>(longest) * 0x1p-22, 0.1);
  const bool is_fine = recipe.input.dtype == DType::float32 || recipe.input.dtype == DType::float64;
  return std::max(is_fine ? repaired_error : diagnosis::same_weights / 2, coarseness);
}

/// For each axis, the outputs whose weights differ most and some others. Nothing if even one output
/// reads too much.
std::optional<diagnosis::Picks> telling_outputs(const Recipe& first, const Recipe& second) {
  constexpr double most_read = 1 << 16;
  const int rank = static_cast<int>(first.output.shape.size());
  std::vector<diagnosis::Indices> ranked(rank);
  double taps = 1;
  int changed = 0;
  for (int axis = 0; axis < rank; ++axis) {
    const AxisMap map = first.maps[axis];
    if (first.input.shape[axis] == first.output.shape[axis] && map.step == 1 && map.start == 0 &&
        second.maps[axis].step == 1 && second.maps[axis].start == 0) {
      continue;
    }
    const Taps ours = diagnosis::axis_weights(first, axis);
    const Taps theirs = diagnosis::axis_weights(second, axis);
    std::vector<double> distances;
    distances.reserve(ours.outputs());
    for (std::int64_t k = 0; k < ours.outputs(); ++k) {
      distances.push_back(diagnosis::weight_distance(ours[k], theirs[k]));
    }
    ranked[axis] = diagnosis::every_index(ours.outputs());
    std::ranges::stable_sort(ranked[axis], std::greater(), [&](auto k) { return distances[k]; });
    taps *= static_cast<double>(std::max({ours.most_taps(), theirs.most_taps(), std::int64_t{1}}));
    ++changed;
  }
  if (taps > 16 * most_read) return std::nullopt;
  const auto each = static_cast<std::int64_t>(
      std::clamp(std::pow(most_read / 8 / taps, 1.0 / std::max(changed, 1)) / 2, 1.0, 16.0));
  diagnosis::Picks picks(rank, {0});
  for (int axis = 0; axis < rank; ++axis) {
    if (ranked[axis].empty()) continue;
    diagnosis::Indices& picked = picks[axis] =
        diagnosis::spread_indices(0, std::ssize(ranked[axis]), each - (each == 1 ? 1 : 0));
    picked.insert(picked.end(), ranked[axis].begin(),
                  ranked[axis].begin() + std::min(each, std::ssize(ranked[axis])));
    std::ranges::sort(picked);
    picked.erase(std::ranges::unique(picked).begin(), picked.end());
  }
  return picks;
}

/// Runs both on noise, for some outputs. The noise is one line that each axis walks with a step of
/// its own, so that no tensor of the input's size is made.
Accuracy accuracy_on(const diagnosis::Picks& picks, const Recipe& reference, const Recipe& other) {
  const auto& [dtype, shape] = reference.input;
  Shape strides(shape.size());
  std::int64_t length = 1;
  std::int64_t step = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (picks[axis].size() == 1 && shape[axis] == reference.output.shape[axis]) continue;
    strides[axis] = step * size_of(dtype);
    length += step * (shape[axis] - 1);
    step += 10;
  }
  const Tensor line = diagnosis::noise(dtype, {length}, 1);
  const View input(line.data(), dtype, shape, strides);
  const ValueRange range = diagnosis::test_range(dtype);
  return measure_accuracy(reference, range.highest,
                          diagnosis::run_excerpt(other, input, range, picks),
                          diagnosis::run_excerpt(reference, input, range, picks));
}

}  // namespace

Recipe recipe_for(const Request& request, const Resizing& node) {
  const ByteLimit unlimited(std::numeric_limits<std::int64_t>::max());
  const TensorType input{node.dtype, shape_from(node.input)};
  const bool has_both = !request.shape.empty() && !request.scale.empty();
  return diagnosis::without_views(has_both ? with_common_scale(request, input)
                                           : make_recipe(request, input));
}

bool have_same_weights(const diagnosis::Yardstick& first, const Recipe& second) {
  return first.recipe().output.shape == second.output.shape &&
         first.compare_weights(second).worst_distance / 2 <= tolerance_of(second);
}

Judge::Judge(Resizing node)
    : node_(std::move(node)), reference_(reference_of(node_.recounted()), 1) {}

Outcome Judge::on(const Runtime& runtime, const Resizing& variant) const {
  std::optional<Outcome> best;
  try {
    for (const Request& request : runtime.requests_for(variant)) {
      Outcome outcome = of(request);
      const auto rank = [](const Outcome& one) {
        return std::tuple(!one.recipe, one.finding.verdict, one.weights_error);
      };
      if (!best || rank(outcome) < rank(*best)) best = std::move(outcome);
      if (best->is_right()) break;
    }
  } catch (const Error& error) {
    best = {{.verdict = Verdict::unsupported, .cause = error.what()}};
  }
  Audit::Finding& finding = best.value().finding;
  finding.runtime = runtime.name;
  finding.from_shape = reference_.recipe().input.shape;
  finding.shape = reference_.recipe().output.shape;
  return std::move(best).value();
}

Outcome Judge::of(const Request& request) const {
  Outcome outcome{{.verdict = Verdict::different, .profile = request.like}};
  try {
    Recipe recipe = recipe_for(request, node_);
    const Shape& expected = reference_.recipe().output.shape;
    if (recipe.output.shape == expected) {
      compare(outcome, recipe);
      outcome.recipe = std::move(recipe);
    } else {
      outcome.finding.cause = concat("gives the shape ", recipe.output.shape, ", not ", expected);
      if (node_.recounted() != node_)
        outcome.finding.cause +=
            ": the graph computes its sizes in float32, and PyTorch in float64";
    }
  } catch (const NoRightAnswer& error) {
    outcome.finding.cause = error.what();
  } catch (const Error& error) {
    outcome.finding.verdict = Verdict::unsupported;
    outcome.finding.cause = error.what();
  }
  return outcome;
}

void Judge::compare(Outcome& outcome, const Recipe& recipe) const {
  const Recipe& reference = reference_.recipe();
  Audit::Finding& finding = outcome.finding;
  finding.verdict = Verdict::identical;
  finding.max_abs = 0;
  if (diagnosis::fingerprint(recipe) == diagnosis::fingerprint(reference)) return;

  const diagnosis::Difference weights = reference_.compare_weights(recipe);
  const auto [lowest, highest] = diagnosis::test_range(node_.dtype);
  outcome.weights_error = weights.worst_distance / 2;
  Accuracy values{.max_abs = outcome.weights_error * (highest - lowest)};
  if (const auto picks = telling_outputs(reference, recipe)) {
    values = accuracy_on(*picks, reference, recipe);
  }
  finding.max_abs = values.max_abs;
  finding.max_shift = weights.max_shift;

  // Integers that saturate between passes lose up to a fifth of their range.
  const double tolerance = tolerance_of(reference);
  const double most = is_float(node_.dtype) ? 3 * tolerance : (highest - lowest) / 3;
  if (outcome.weights_error > tolerance || values.max_abs > most) {
    finding.verdict = Verdict::different;
  } else if (weights.verdict != Translation::Verdict::identical || values.breaches > 0 ||
             outcome.weights_error > identical_weights) {
    finding.verdict = Verdict::rounding;
  }
}

}  // namespace halfpixel::onnx::auditing
