#include "analysis/identify/endings.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/wording.hpp"

namespace halfpixel::diagnosis {
namespace {

/// The ways to cast a result to the output's type.
std::vector<std::optional<step::Retype>> casts_between(DType from, DType to) {
  if (from == to) return {std::nullopt};
  std::vector<std::optional<step::Retype>> casts{step::Retype{to}};
  if (to == DType::uint8 || to == DType::uint16) casts.emplace_back(step::Retype{to, true});
  for (std::size_t k = 0, count = casts.size(); k < count && is_float(from) && !is_float(to); ++k)
    casts.emplace_back(step::Retype{to, casts[k]->is_depth, true});
  return casts;
}

/// The channels of the corner that lies deepest in padding, among all pairs. Nothing if none is
/// padded.
std::optional<Tensor> padding_color(const Candidate& candidate) {
  const Scene& scene = *candidate.scene;
  std::optional<Tensor> color;
  if (candidate.fit->is_whole) return color;
  double deepest = 1e-6;
  for (const Example& example : scene.reading->examples) {
    const auto placement = placed(scene.start_of(example.input.shape), candidate.framing->steps);
    if (!placement) continue;
    const View output = scene.output_of(example);
    Picks corner(output.rank(), {0});
    double depth = 0;
    for (const auto& [letter, axis] : {std::pair('W', placement->x), {'H', placement->y}}) {
      const int number = scene.axis_of(letter);
      if (axis.length - axis.end > axis.begin)
        corner[number] = {static_cast<std::int32_t>(output.shape[number] - 1)};
      depth = std::max({depth, axis.begin, axis.length - axis.end});
    }
    if (depth <= deepest) continue;
    deepest = depth;
    if (const int axis = scene.axis_of('C'); axis != no_axis)
      corner[axis] = every_index(output.shape[axis]);
    color = picked(output, corner);
  }
  return color;
}

/// Nothing if the type cannot hold it. Zero needs no flag.
std::optional<std::vector<double>> fill_of(const Tensor& color, DType dtype) {
  std::vector<double> fill;
  for (std::int64_t channel = 0; channel < color.size(); ++channel) {
    const double value = color.at(channel);
    const bool is_whole = std::abs(value - std::rint(value)) < (is_float(dtype) ? 2e-4 : 0.1);
    if (!std::isfinite(value) || (!is_whole && !is_float(dtype))) return std::nullopt;
    fill.push_back(is_whole ? std::rint(value) + 0.0 : significant(value, 7));
  }
  if (std::ranges::count(fill, fill[0]) == std::ssize(fill)) fill.resize(1);
  if (fill == std::vector{0.0}) fill.clear();
  return fill;
}

/// An ending with each way to pad that gives the corner its colour.
std::vector<Ending> padded(const Ending& ending, const Candidate& candidate, const Tensor& color,
                           const Levels& levels, DType dtype) {
  const std::vector<step::Any>& steps = candidate.framing->steps;
  std::vector<Ending> endings;
  if (const auto fill = fill_of(levels.undone(color, candidate.scene->axis_of('C')), dtype))
    endings.emplace_back(ending).fill = *fill;
  const auto as_it_is = fill_of(color, DType::float32);
  if (ending.normalize && as_it_is && std::holds_alternative<step::Pad>(steps.back())) {
    Ending last = ending;
    last.fill = *as_it_is;
    last.pads_last = true;
    const bool is_plainer = as_it_is->empty() && !endings.empty() && !endings[0].fill.empty();
    endings.insert(is_plainer ? endings.begin() : endings.end(), last);
  }
  if (std::ranges::any_of(
          steps, [](const step::Any& any) { return std::holds_alternative<step::Pad>(any); })) {
    for (const PadMode mode : {PadMode::mirror, PadMode::clamp, PadMode::reflect})
      endings.emplace_back(ending).pad_mode = mode;
  }
  if (endings.empty()) endings.push_back(ending);
  return endings;
}

}  // namespace

std::vector<std::vector<double>> corner_fills(const Scene& scene) {
  const View output = scene.output_of(scene.lead());
  std::vector<std::vector<double>> fills;
  for (const bool is_last : {false, true}) {
    Picks corner;
    for (const std::int64_t length : output.shape)
      corner.push_back({static_cast<std::int32_t>(is_last ? length - 1 : 0)});
    if (const int axis = scene.axis_of('C'); axis != no_axis && output.shape[axis] <= 4)
      corner[axis] = every_index(output.shape[axis]);
    if (const auto fill = fill_of(picked(output, corner), output.dtype); fill && !fill->empty())
      fills.push_back(*fill);
  }
  return fills;
}

std::vector<Candidate> with_endings(const Candidate& candidate, const Recipe& recipe,
                                    const std::optional<Levels>& levels) {
  const DType from = recipe.output.dtype;
  const DType to = candidate.scene->lead().output.dtype;
  const std::optional<Tensor> color = padding_color(candidate);
  std::vector<Candidate> result;
  const auto add = [&](const Ending& ending, const Levels& applied) {
    for (Ending& each :
         color ? padded(ending, candidate, *color, applied, from) : std::vector{ending})
      result.emplace_back(candidate).ending = std::move(each);
  };
  const auto normalize = levels ? normalization_of(*levels, recipe.white) : std::nullopt;
  // Between floats, levels that were fitted are needed; a cast to integers may rescale by itself.
  if (normalize && is_float(to)) {
    const std::optional<step::Retype> retype = casts_between(DType::float32, to).front();
    if (const auto second = second_normalization_of(*levels, recipe.white))
      add({.first_divisor = recipe.white, .normalize = second, .retype = retype}, *levels);
    add({.normalize = normalize, .retype = retype}, *levels);
  }
  for (const auto& cast : casts_between(from, to)) add({.retype = cast}, {});
  if (normalize && !is_float(to))
    add({.normalize = normalize, .retype = step::Retype{to}}, *levels);
  return result;
}

}  // namespace halfpixel::diagnosis
