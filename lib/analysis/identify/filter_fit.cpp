#include "analysis/identify/filter_fit.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/identify/filter_shape.hpp"
#include "analysis/measure/least_squares.hpp"
#include "analysis/measure/step_text.hpp"
#include "core/strided.hpp"
#include "recipe/filters.hpp"

namespace halfpixel::diagnosis {
namespace {

/// The normal equations for the weights of one output, over a window of samples.
class Equations {
 public:
  Equations(std::int64_t first, std::int64_t last)
      : first_(first),
        size_(last - first + 1),
        matrix_(size_ * size_),
        right_(size_),
        row_(size_) {}

  /// `line` holds the whole axis, with its samples `stride` apart.
  void add(const double* line, std::int64_t stride, double target) {
    double check = target;
    for (std::int64_t k = 0; k < size_; ++k) check += row_[k] = line[(first_ + k) * stride];
    if (!std::isfinite(check)) return;
    for (std::int64_t i = 0; i < size_; ++i) {
      for (std::int64_t j = i; j < size_; ++j) matrix_[(i * size_) + j] += row_[i] * row_[j];
      right_[i] += row_[i] * target;
    }
    energy_ += target * target;
    ++count_;
  }

  [[nodiscard]] bool is_determined() const { return 2 * count_ >= 3 * size_ && matrix_[0] > 0; }

  /// Adds the weights to `result` as one output, and returns the variance that is left. What the
  /// samples cannot tell stays as in `guess`.
  double solve(std::span<const Tap> guess, Taps& result) && {
    const double pull = 1e-6 * matrix_[0];
    for (std::int64_t i = 0; i < size_; ++i) matrix_[(i * size_) + i] += pull;
    for (const auto& [index, weight] : guess) {
      if (index < first_ || index >= first_ + size_) continue;
      right_[index - first_] += pull * weight;
      energy_ += pull * weight * weight;
    }
    std::vector<double> weights = right_;
    solve_symmetric(matrix_, size_, weights);
    for (std::int64_t i = size_; i-- > 0;) energy_ -= weights[i] * right_[i];
    for (std::int64_t i = 0; i < size_; ++i) result.add(first_ + i, weights[i]);
    result.close_output();
    return energy_ / static_cast<double>(count_ - size_);
  }

 private:
  std::int64_t first_;
  std::int64_t size_;
  std::vector<double> matrix_;
  std::vector<double> right_;
  std::vector<double> row_;
  double energy_ = 0;
  std::int64_t count_ = 0;
};

/// Whether an input reaches an end of its type, where a filter's overshoot is cut off.
bool saturates(const Example* example) {
  const auto [lowest, highest] = range_of(example->input.dtype);
  return example->range.lowest == lowest || example->range.highest == highest;
}

/// On a smooth picture, wild weights fit as well as the true ones.
bool is_plausible(const AxisMeasurement& found, const AxisMap& centres) {
  const double unit = std::max(std::abs(centres.step), 1.0);
  double sum = 0;
  double magnitudes = 0;
  for (const double weight : found.weights) {
    sum += weight * unit / 4;
    magnitudes += std::abs(weight) * unit / 4;
  }
  return std::abs(found.step - centres.step) < 0.03 * std::abs(centres.step) &&
         std::abs(found.shift) < 1.5 * unit && found.width >= 0.4 && found.width < 3 * unit &&
         std::abs(sum - 1) < 0.3 && magnitudes < 2.5;
}

/// With the other axes' weights fixed, each output's weights are a linear least-squares problem.
/// Taking the axes in turn converges in a few rounds.
class FilterFit {
 public:
  FilterFit(const std::vector<const Example*>& examples, const Attempt& nearest,
            const Recipe& recipe, const std::vector<AxisMap>& centres)
      : scene_(*nearest.candidate.scene), recipe_(recipe), centres_(centres) {
    const View output = scene_.output_of(*examples.front());
    std::int64_t planes = std::ssize(examples);
    for (int axis = 0; axis < output.rank(); ++axis) {
      if (!is_resized(axis)) planes *= std::min<std::int64_t>(output.shape[axis], 4);
    }
    const std::int64_t lines =
        scene_.resized_axes.size() > 2 ? 12 : std::max<std::int64_t>(200 / planes, 32);
    for (int axis = 0; axis < output.rank(); ++axis) {
      const auto [begin, end] = scene_.content(axis);
      Indices indices = spread_indices(
          begin, is_resized(axis) ? end - begin : std::min<std::int64_t>(end, 4), lines);
      for (const std::int64_t near_end : {begin + 1, begin + 2, end - 3, end - 2}) {
        if (is_resized(axis) && end - begin > lines)
          indices.push_back(static_cast<std::int32_t>(near_end));
      }
      std::ranges::sort(indices);
      indices.erase(std::ranges::unique(indices).begin(), indices.end());
      weights_.push_back(axis_weights(recipe, axis, indices));
      picks_.push_back(std::move(indices));
    }
    for (const Example* example : examples) {
      inputs_.push_back(as_input(recipe, example->input));
      Tensor values = picked(scene_.output_of(*example), picks_);
      Tensor& target = targets_.emplace_back(nearest.levels.undone(values, scene_.axis_of('C')));
      // A saturated output is not a sum.
      const auto [lowest, highest] = range_of(values.dtype());
      for (std::int64_t at = 0; at < values.size(); ++at) {
        if (values.at(at) == lowest || values.at(at) == highest) target.data<double>()[at] = NAN;
      }
    }
  }

  std::vector<AxisMeasurement> run() && {
    const double variance = std::pow(standard_deviation(targets_.front().view()), 2);
    double left = HUGE_VAL;
    for (int round = 0; round < 5; ++round) {
      const double before = left;
      for (const int axis : scene_.resized_axes) left = refit(axis);
      if (!(left < 0.7 * before) || left > 0.8 * variance || left < 1e-3 * variance * round) break;
    }
    if (!(left < 0.05 * variance)) return {};

    std::vector<AxisMeasurement> result;
    for (const int axis : scene_.resized_axes) {
      auto found =
          describe_weights(weights_[axis], picks_[axis], recipe_.input.shape[axis], centres_[axis]);
      if (!found) continue;
      if (!is_plausible(*found, centres_[axis])) return {};
      found->name = axis_name(recipe_.layout, axis);
      result.push_back(std::move(*found));
    }
    return result;
  }

 private:
  [[nodiscard]] bool is_resized(int axis) const {
    return std::ranges::count(scene_.resized_axes, axis) != 0;
  }

  /// Returns the mean variance that is left.
  double refit(int axis) {
    const std::int64_t length = recipe_.input.shape[axis];
    const double radius = std::max(4 * std::abs(centres_[axis].step), 6.0);
    constexpr double widest = 100;
    if (radius > widest) return HUGE_VAL;
    std::vector<Equations> outputs;
    for (const std::int32_t output : picks_[axis]) {
      const double centre = centres_[axis].start + (centres_[axis].step * output);
      outputs.emplace_back(clamp_index(std::llround(centre - radius), length),
                           clamp_index(std::llround(centre + radius), length));
    }
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      const Tensor lines = resized_but(inputs_[k], axis);
      const auto [outer, count, inner] = split_at(targets_[k].shape(), axis);
      for (std::int64_t at = 0; at < outer * count * inner; ++at) {
        const double* line =
            lines.data<double>() + (at / (count * inner) * length * inner) + (at % inner);
        outputs[at / inner % count].add(line, inner, targets_[k].data<double>()[at]);
      }
    }
    Taps fitted;
    double left = 0;
    double solved = 0;
    for (std::int64_t row = 0; row < std::ssize(outputs); ++row) {
      if (outputs[row].is_determined()) {
        left += std::move(outputs[row]).solve(weights_[axis][row], fitted);
        ++solved;
      } else {
        fitted.close_output();
      }
    }
    if (2 * solved < static_cast<double>(outputs.size())) return HUGE_VAL;
    keep_gain(fitted);
    weights_[axis] = std::move(fitted);
    return left / solved;
  }

  /// One axis's weights could grow as another's shrink. This holds their sums at one.
  static void keep_gain(Taps& taps) {
    std::vector<double> sums;
    for (std::int64_t row = 0; row < taps.outputs(); ++row) {
      if (taps[row].empty()) continue;
      double& sum = sums.emplace_back();
      for (const Tap& tap : taps[row]) sum += tap.weight;
    }
    std::ranges::sort(sums);
    for (Tap& tap : taps.all()) tap.weight /= sums[sums.size() / 2];
  }

  /// The picked outputs of every axis but one, which stays whole.
  [[nodiscard]] Tensor resized_but(const View& input, int whole) const {
    std::optional<Tensor> current;
    for (int axis = 0; axis < input.rank(); ++axis) {
      // Leading axes of length 1 would only cost a copy.
      if (axis == whole || (input.shape[axis] == 1 && picks_[axis].size() == 1)) continue;
      current = weighted(current ? current->view() : input, axis, weights_[axis]);
    }
    return current ? std::move(*current) : Levels{}.undone(Tensor(input), no_axis);
  }

  const Scene& scene_;
  const Recipe& recipe_;
  const std::vector<AxisMap>& centres_;
  Picks picks_;
  std::vector<Taps> weights_;
  std::vector<View> inputs_;
  std::vector<Tensor> targets_;
};

}  // namespace

std::vector<AxisMeasurement> measure_filter(const Attempt& nearest) {
  const Scene& scene = *nearest.candidate.scene;
  std::vector<const Example*> examples = scene.reading->like(scene.lead());
  if (!std::ranges::all_of(examples, saturates)) std::erase_if(examples, saturates);
  examples.resize(std::min<std::size_t>(examples.size(), 4));

  const Method plain{.native = {Mode::nearest}};
  Candidate centred = nearest.candidate;
  centred.hands_factor = false;
  if (centred.method != nullptr) centred.method = &plain;
  if (centred.first_method != nullptr) centred.first_method = &plain;
  const TensorType input{scene.lead().input.dtype, scene.lead().input.shape};
  const auto recipe = try_recipe(nearest.candidate.trial_request(), input);
  const auto centres = try_recipe(centred.trial_request(), input);
  if (!recipe || !centres || std::ranges::any_of(recipe->steps, is_view)) return {};
  return FilterFit(examples, nearest, *recipe, centres->maps).run();
}

}  // namespace halfpixel::diagnosis
