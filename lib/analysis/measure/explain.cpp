#include "halfpixel/explain.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/step_text.hpp"
#include "analysis/measure/weights.hpp"
#include "analysis/measure/wording.hpp"
#include "core/text.hpp"
#include "pipeline/ruled_box.hpp"
#include "plan/make_recipe.hpp"
#include "plan/resolve.hpp"

namespace halfpixel {
namespace {

using namespace diagnosis;

/// All that is left of a weight that cancels, or that lies at the end of a spline's tail.
constexpr double negligible = 1e-8;

OutputWeights output_weights(const Taps& taps, std::int64_t output) {
  OutputWeights result{output};
  for (const auto& [index, weight] : taps[output]) {
    if (index == Gather::outside) {
      result.fill = weight;
    } else if (std::abs(weight) > negligible) {
      result.indices.push_back(index);
      result.weights.push_back(weight);
    }
  }
  return result;
}

bool keeps_axis(const Taps& taps, std::int64_t length) {
  if (taps.outputs() != length) return false;
  return std::ranges::all_of(every_index(length), [&](std::int32_t index) {
    const Tap itself{index, 1};
    return weight_distance(taps[index], {&itself, 1}) < 10 * negligible;
  });
}

std::string formula_of(const AxisMap& map) {
  const double step = significant(map.step, 7);
  const auto is = [&](double start) { return std::abs(map.start - start) < 1e-6 * (1 + step); };
  if (is(0)) return concat("i * ", step);
  if (is(AxisMap::half_pixel(map.step).start)) return concat("(i + 0.5) * ", step, " - 0.5");
  if (is(map.step / 2)) return concat("(i + 0.5) * ", step);
  return concat("i * ", step, map.start < 0 ? " - " : " + ", significant(std::abs(map.start), 7));
}

/// Where the outputs' own centres lie, in the region that the request picks.
std::vector<AxisMap> centres_of(Pipeline pipeline, const Recipe& recipe) {
  for (step::Any& any : pipeline.steps) {
    auto* const resize = std::get_if<step::Resize>(&any);
    if (resize == nullptr) continue;
    // A warp's box is its matrix, which says where to sample, also beyond the picture.
    const auto profile = profile_of(*resize);
    const bool has_box = !resize->box.empty() || picks_box(resize->geometry);
    if (has_box && profile && profile->framework().takes_fill) continue;
    resize->like.clear();
    resize->native = {Mode::nearest, Coord::half_pixel};
    if (pipeline.steps.size() == 1 && std::holds_alternative<Factors>(resize->geometry)) {
      resize->geometry = ListedLengths{recipe.output.shape};
      resize->rules = {};
      pipeline.input.layout = recipe.layout;
    }
  }
  return make_recipe(pipeline, recipe.input).maps;
}

/// A line for each step, with its axes named as those of the input that they stem from.
std::vector<std::string> arithmetic_of(const Recipe& recipe) {
  std::vector<std::string> lines;
  std::string layout = recipe.layout;
  TensorType type = recipe.input;
  for (const Step& step : recipe.steps) {
    lines.push_back(step_text(step, layout));
    if (!layout.empty()) {
      std::string next;
      for (const int axis : continued_axes(step, type.shape))
        next += axis == no_axis ? 'C' : layout[axis];
      layout = next;
    }
    type = type_after(step, type);
  }
  return lines;
}

double mean_shift(const Taps& taps, const AxisMap& centres) {
  double total = 0;
  double count = 0;
  for (std::int64_t output = 0; output < taps.outputs(); ++output) {
    if (const auto position = centroid(taps[output])) {
      total += *position - (centres.start + (centres.step * static_cast<double>(output)));
      ++count;
    }
  }
  return count == 0 ? 0 : total / count;
}

std::vector<std::int64_t> shown_outputs(std::vector<std::int64_t> outputs, std::int64_t length) {
  if (outputs.empty()) outputs = {0, 1, length / 2, -1};
  for (std::int64_t& output : outputs) output += output < 0 ? length : 0;
  std::erase_if(outputs, [&](std::int64_t output) { return output < 0 || output >= length; });
  std::ranges::sort(outputs);
  outputs.erase(std::ranges::unique(outputs).begin(), outputs.end());
  return outputs;
}

}  // namespace

Explanation explain(const Request& request, const Shape& shape, DType dtype,
                    const std::vector<std::int64_t>& outputs) {
  const Recipe recipe = make_recipe(request, {dtype, shape});
  const std::vector<AxisMap> centres = centres_of(lower(request), recipe);
  Explanation result{recipe.profile.empty() ? "native" : recipe.profile, recipe.output.shape,
                     recipe.output.dtype};
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const Taps taps = axis_weights(recipe, axis);
    if (keeps_axis(taps, shape[axis])) continue;
    const AxisMap& map = recipe.maps[axis];
    AxisExplanation& entry = result.axes.emplace_back(AxisExplanation{
        axis, axis_name(recipe.layout, axis), shape[axis], taps.outputs(), map.step, map.start,
        formula_of(map), mean_shift(taps, centres[axis]), taps.most_taps()});
    for (const std::int64_t output : shown_outputs(outputs, taps.outputs())) {
      entry.outputs.push_back(output_weights(taps, output));
    }
  }
  for (const std::int64_t output : outputs) {
    const auto has_it = [&](const AxisExplanation& axis) {
      return output >= -axis.output && output < axis.output;
    };
    if (!result.axes.empty() && std::ranges::none_of(result.axes, has_it)) {
      fail("no resized axis of ", result.shape, " has an output ", output);
    }
  }
  result.arithmetic = arithmetic_of(recipe);
  return result;
}

std::optional<Parting> first_parting(const Request& first, const Request& second,
                                     const Shape& shape, DType dtype) {
  const Recipe one = make_recipe(first, {dtype, shape});
  const Recipe other = make_recipe(second, {dtype, shape});
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const Taps a = axis_weights(one, axis);
    const Taps b = axis_weights(other, axis);
    for (std::int64_t output = 0; output < std::max(a.outputs(), b.outputs()); ++output) {
      const bool in_both = output < std::min(a.outputs(), b.outputs());
      if (in_both && weight_distance(a[output], b[output]) <= same_weights) continue;
      Parting parting{axis, axis_name(one.layout, axis)};
      if (output < a.outputs()) parting.first = output_weights(a, output);
      if (output < b.outputs()) parting.second = output_weights(b, output);
      return parting;
    }
  }
  return std::nullopt;
}

}  // namespace halfpixel
