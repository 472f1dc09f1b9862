#include "analysis/identify/tile_guesses.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace halfpixel::diagnosis {
namespace {

constexpr std::int64_t smallest_tile = 16;
constexpr std::int64_t largest_tile = 4096;

/// LLaVA's canvases, from grids of tiles.
std::string canvases_of(std::span<const Size> grids, std::int64_t side) {
  std::vector<std::string> canvases;
  for (const auto [columns, rows] : grids)
    canvases.push_back(concat(columns * side, "x", rows * side));
  return join(canvases, ":");
}

/// The likeliest first.
std::vector<std::string> usual_tile_rules(std::int64_t side) {
  std::vector<std::string> rules;
  for (const int most : {12, 6, 9, 4, 16, 24, 8, 10, 36}) {
    const std::string keys = concat(",size=", side, ",max_tiles=", most);
    for (const char* overview : {"last", "first", "none"}) {
      for (const char* name : {"internvl", "cohere2", "ovis2"})
        rules.push_back(concat(name, keys, ",overview=", overview));
    }
    rules.push_back(concat("mllama", keys, ",count=", most));
  }
  std::vector<std::vector<Size>> lists{{{2, 1}, {1, 2}, {2, 2}, {1, 3}, {3, 1}}};
  for (const std::int64_t most : {6, 3}) {
    std::vector<Size>& grids = lists.emplace_back();
    for (std::int64_t k = 0; k < most * most; ++k)
      grids.push_back({(k % most) + 1, (k / most) + 1});
  }
  for (const std::vector<Size>& grids : lists) {
    rules.push_back(
        concat("llava_next,size=", side, ",whole=", side, ",canvases=", canvases_of(grids, side)));
  }
  return rules;
}

std::int64_t count_of_tiles(const TileRule& rule, Size picture) {
  const Tiling tiling = rule(picture);
  const bool has_overview = tiling.overview != Tiling::Overview::none;
  return std::max(std::ssize(tiling.windows) + (has_overview ? 1 : 0), rule.count());
}

}  // namespace

std::optional<Reading> first_tiles(const Reading& reading) {
  const Shape& shape = reading.lead().output.shape;
  const int axis = static_cast<int>(shape.size()) - 4;
  if (axis < 0 || axis > 2) return std::nullopt;
  const Shape tile(shape.end() - 3, shape.end());
  const std::int64_t side = tile[1];
  if ((tile != Shape{3, side, side} && tile != Shape{side, side, 3}) || side < smallest_tile ||
      side > largest_tile)
    return std::nullopt;
  const auto stacks = [&](const Example& example) {
    const Shape& own = example.output.shape;
    return example.input.rank() == 3 && example.input.shape[2] <= 4 && own.size() == shape.size() &&
           std::ranges::equal(tile, std::span(own).last(3)) &&
           example.output.size() == own[axis] * element_count(tile);
  };
  const auto has_several = [&](const Example& example) { return example.output.shape[axis] > 1; };
  if (!std::ranges::all_of(reading.examples, stacks) ||
      std::ranges::none_of(reading.examples, has_several))
    return std::nullopt;
  Reading firsts = reading;
  firsts.tile_axis = axis;
  for (Example& example : firsts.examples)
    example.output = Dense(Tensor(View(example.output.data, example.output.dtype, tile)));
  return firsts;
}

std::vector<Framing> guess_tiles(std::span<const Sighting> sightings, int batch_axes) {
  std::vector<Framing> guesses;
  for (const std::string& text : usual_tile_rules(sightings.front().output.width)) {
    const TileRule rule(concat(text, ",batch=", batch_axes));
    const auto fits = [&](const Sighting& sighting) {
      return count_of_tiles(rule, sighting.start.size()) == sighting.tiles;
    };
    if (std::ranges::all_of(sightings, fits))
      guesses.push_back({{step::Tile{rule}}, 0.1 * static_cast<double>(guesses.size())});
  }
  return guesses;
}

}  // namespace halfpixel::diagnosis
