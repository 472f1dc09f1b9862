#include "analysis/identify/telling_picks.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/identify/levels.hpp"
#include "analysis/measure/noise.hpp"

namespace halfpixel::diagnosis {
namespace {

/// How far a pixel stands out from the next along each resized axis.
double contrast_at(const Scene& scene, const View& output, const Shape& position) {
  const auto* here = static_cast<const std::byte*>(output.data);
  for (int axis = 0; axis < output.rank(); ++axis) here += position[axis] * output.strides[axis];
  double contrast = 0;
  for (const int axis : scene.resized_axes) {
    if (position[axis] + 1 == output.shape[axis]) continue;
    contrast += std::abs(load_element(here + output.strides[axis], output.dtype, 0) -
                         load_element(here, output.dtype, 0));
  }
  return std::isnan(contrast) ? -1 : contrast;
}

/// The lines through `count` pixels of high contrast, where methods differ most. With `ends`, also
/// the first and last of `spans`, where edge rules do.
Picks telling_picks(const Scene& scene, const std::vector<Span>& spans, int count, bool ends) {
  const View output = scene.output_of(scene.lead());
  std::vector<std::set<std::int32_t>> chosen(output.rank());
  std::int64_t draws = 0;
  for (int k = 0; k < count; ++k) {
    Shape best(output.rank());
    double most = -1;
    for (int attempt = 0; attempt < 100; ++attempt) {
      Shape position(output.rank());
      for (const int axis : scene.resized_axes) {
        // Each pixel has a band of its own on every axis, so that no line is chosen twice.
        const auto [begin, end] = spans[axis];
        const double share =
            (((k + (axis * count / 2)) % count) + random_share(count, draws++)) / count;
        position[axis] =
            begin + static_cast<std::int64_t>(share * static_cast<double>(end - begin));
      }
      const double contrast = contrast_at(scene, output, position);
      if (attempt == 0 || contrast > most) std::tie(best, most) = std::pair(position, contrast);
    }
    for (int axis = 0; axis < output.rank(); ++axis)
      chosen[axis].insert(static_cast<std::int32_t>(best[axis]));
  }
  Picks picks;
  for (int axis = 0; axis < output.rank(); ++axis) {
    const auto [begin, end] = spans[axis];
    const bool is_resized = std::ranges::count(scene.resized_axes, axis) != 0;
    if (ends && is_resized)
      chosen[axis].insert({static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end - 1)});
    const bool is_whole = !is_resized && axis != scene.axis_of('N');
    picks.push_back(is_whole ? every_index(end)
                             : Indices(chosen[axis].begin(), chosen[axis].end()));
  }
  return picks;
}

}  // namespace

Excerpt inner_excerpt(const Scene& scene, int count) {
  const View output = scene.output_of(scene.lead());
  std::vector<Span> spans;
  for (int axis = 0; axis < output.rank(); ++axis) {
    const auto [begin, end] = scene.content(axis);
    const bool is_resized = std::ranges::count(scene.resized_axes, axis) != 0;
    const std::int64_t margin = is_resized ? std::min<std::int64_t>(6, (end - begin) / 4) : 0;
    spans.push_back({begin + margin, end - margin});
  }
  Picks picks = telling_picks(scene, spans, count, false);
  Tensor values = picked(output, picks);
  return {std::move(picks), std::move(values)};
}

void pick_excerpts(Scene& scene) {
  const View output = scene.output_of(scene.lead());
  std::vector<Span> clear;
  std::vector<Span> whole;
  for (int axis = 0; axis < output.rank(); ++axis) {
    clear.push_back(scene.content(axis));
    whole.push_back({0, output.shape[axis]});
  }
  const auto excerpt = [&](const std::vector<Span>& spans, int count, bool ends) {
    Picks picks = telling_picks(scene, spans, count, ends);
    Tensor values = picked(output, picks);
    return Excerpt{std::move(picks), std::move(values)};
  };
  const std::size_t axes = scene.resized_axes.size();
  const auto [few, more] =
      axes < 2 ? std::pair(16, 64) : (axes == 2 ? std::pair(4, 9) : std::pair(3, 4));
  scene.few = excerpt(clear, few, false);
  scene.more = excerpt(clear, more, true);
  scene.edges = excerpt(whole, more, true);
  if (const double spread = standard_deviation(scene.more.values.view()); spread > 0)
    scene.spread = spread;
}

}  // namespace halfpixel::diagnosis
