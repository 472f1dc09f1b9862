#include "analysis/identify/scout.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/identify/levels.hpp"
#include "core/for_each.hpp"
#include "plan/layout.hpp"
#include "recipe/filters.hpp"

namespace halfpixel::diagnosis {
namespace {

/// The few kinds of resize that one of which comes near any other.
struct Style {
  enum class Grid : std::uint8_t { centres, first_pixels, corners };
  enum class Reach : std::uint8_t { wide, linear, nearest };
  Grid grid = Grid::centres;
  Reach reach = Reach::wide;
};

using enum Style::Grid;
using enum Style::Reach;
constexpr auto every_style = std::to_array<Style>({{centres, wide},
                                                   {centres, linear},
                                                   {first_pixels, nearest},
                                                   {first_pixels, linear},
                                                   {corners, linear}});

Taps scout_taps(const Scene& scene, int axis, std::int64_t length, const Indices& outputs,
                Style style) {
  const auto from = static_cast<double>(length);
  const auto to = static_cast<double>(scene.resized[axis]);
  // Far outside the input there is nothing to see.
  const double start = std::clamp(scene.region[axis].start, -100.0, 100.0);
  const double share = std::clamp(scene.region[axis].end, -100.0, 100.0) - start;
  AxisMap map = AxisMap::half_pixel(share * from / to);
  map.start = (style.grid == first_pixels ? 0 : map.start) + (start * from);
  if (style.grid == corners) {
    map = {share * (from - 1) / std::max(to - 1, 1.0), start * (from - 1)};
  }
  // Beyond this, a wider filter costs more than it tells.
  const double radius = style.reach == wide ? std::clamp(map.step, 1.0, 12.0) : 1;
  Taps taps;
  for (const std::int32_t output : outputs) {
    double centre = map.start + (map.step * static_cast<double>(output + scene.first[axis]));
    if (style.reach == nearest) centre = std::floor(centre);
    for (auto index = std::llround(std::floor(centre - radius)) + 1; index < centre + radius;
         ++index) {
      taps.add(clamp_index(index, length),
               triangle((static_cast<double>(index) - centre) / radius));
    }
    normalize<double>(taps.open_output());
    taps.close_output();
  }
  return taps;
}

/// The input channel that most shapes an output channel.
std::int64_t source_channel(Color color, std::int64_t channel, std::int64_t channels) {
  if (color != Color::keep && channels < 3) return 0;
  return color == Color::bgr ? 2 - channel : channel;
}

double sample(const View& input, const std::byte* plane, int y, int x, std::span<const Tap> rows,
              std::span<const Tap> columns) {
  double total = 0;
  for (const Tap& row : rows) {
    const std::byte* line = plane + (row.index * input.strides[y]);
    double sum = 0;
    for (const Tap& column : columns) {
      sum += column.weight * load_element(line + (column.index * input.strides[x]), input.dtype, 0);
    }
    total += row.weight * sum;
  }
  return total;
}

double unexplained(const Scene& scene, const ResizePair& pair, std::int64_t side, Style style) {
  const View input = scene.input_of(pair);
  const View output = scene.output_of(pair);
  const int y = scene.axis_of('H');
  const int x = scene.axis_of('W');
  const int c = scene.axis_of('C');
  const bool has_channels = c != no_axis && c < input.rank();

  Picks picks(output.rank(), {0});
  for (const int axis : {y, x}) {
    const auto [begin, end] = scene.content(axis, output);
    picks[axis] = spread_indices(begin, end - begin, side);
  }
  const Taps rows = scout_taps(scene, y, input.shape[y], picks[y], style);
  const Taps columns = scout_taps(scene, x, input.shape[x], picks[x], style);

  double left = 0;
  double variance = 0;
  const std::int64_t inputs = has_channels ? input.shape[c] : 1;
  for (std::int32_t channel = 0;
       channel < (c == no_axis ? 1 : std::min<std::int64_t>(output.shape[c], 3)); ++channel) {
    if (c != no_axis) picks[c] = {channel};
    const Tensor target = picked(output, picks);
    // Grey is nearest to a mix that is mostly green.
    std::vector<Tap> mix{
        {static_cast<std::int32_t>(source_channel(scene.color, channel, inputs)), 1}};
    if (scene.color == Color::gray && inputs >= 3) mix = {{0, 0.3}, {1, 0.59}, {2, 0.11}};
    Tensor result(DType::float64, target.shape());
    for (std::int64_t at = 0; at < result.size(); ++at) {
      double& value = result.data<double>()[at] = 0;
      for (const auto& [source, weight] : mix) {
        const auto* plane = static_cast<const std::byte*>(input.data) +
                            (has_channels ? source * input.strides[c] : 0);
        value += weight * sample(input, plane, y, x, rows[at / columns.outputs()],
                                 columns[at % columns.outputs()]);
      }
    }
    const double spread = standard_deviation(target);
    const auto levels = fit_levels(result, target, no_axis);
    left += std::pow(levels ? levels->residual.rms : spread, 2);
    variance += spread * spread;
  }
  return variance > 0 ? left / variance : 1;
}

/// Sets each scene's score, and keeps the best.
template <class Score>
void keep_best(std::vector<ScoutedScene>& scenes, std::size_t count, int threads, Score score) {
  for_each_index(scenes.size(), threads,
                 [&](std::size_t k) { scenes[k].unexplained = score(scenes[k].scene); });
  std::ranges::stable_sort(scenes, {}, &ScoutedScene::unexplained);
  scenes.resize(std::min(scenes.size(), count));
}

}  // namespace

std::vector<ScoutedScene> scout(const std::vector<Scene>& whole, const ResizePair& smooth,
                                const ResizePair& rough, const IdentifyOptions& options) {
  const auto best_of = [](const Scene& scene, const ResizePair& pair, std::int64_t side,
                          std::span<const Style> styles) {
    double least = 1;
    for (const Style style : styles) least = std::min(least, unexplained(scene, pair, side, style));
    return least;
  };
  std::vector<ScoutedScene> scenes;
  std::vector<ScoutedScene> framed;
  for (const Scene& scene : whole) {
    if (scene.resized_axes.size() != 2 || scene.axis_of('H') == no_axis) continue;
    scenes.push_back({scene});
    // A reading with many channels is a picture's axes mixed up, unless it is the first.
    if (scenes.size() > 1 && oddness_of(scene.layout, scene.resized) > 0) continue;
    for (Scene& other : framed_scenes(scene, rough, options)) framed.push_back({std::move(other)});
  }
  keep_best(framed, 24, options.threads, [&](const Scene& scene) {
    return best_of(scene, smooth, 7, std::span(every_style).first(3));
  });
  scenes.insert(scenes.end(), framed.begin(), framed.end());
  keep_best(scenes, scenes.size(), options.threads, [&](const Scene& scene) {
    const double score = best_of(scene, rough, 21, every_style);
    return &smooth == &rough ? score : (score + best_of(scene, smooth, 21, every_style)) / 2;
  });
  return scenes;
}

}  // namespace halfpixel::diagnosis
