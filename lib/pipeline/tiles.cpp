#include "pipeline/tiles.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <tuple>

namespace halfpixel {
namespace {

using Overview = Tiling::Overview;

/// Each tile is run on its own, and needs a record.
constexpr std::int64_t most_windows = 1 << 20;

double ratio(std::int64_t a, std::int64_t b) {
  return static_cast<double>(a) / static_cast<double>(b);
}
double area(Size size) { return static_cast<double>(size.width) * size.height; }
std::int64_t divided_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
Size times(Size grid, Size tile) { return {grid.width * tile.width, grid.height * tile.height}; }

/// The factor at which a picture just fits a canvas.
double fitting_scale(Size picture, Size canvas) {
  return std::min(ratio(canvas.width, picture.width), ratio(canvas.height, picture.height));
}

/// One side fills the canvas, and the other is rounded by `whole`.
Size fitted(Size picture, Size canvas, double (*whole)(double)) {
  const double scale = fitting_scale(picture, canvas);
  const auto follow = [&](std::int64_t side, std::int64_t most) {
    return std::clamp<std::int64_t>(std::llround(whole(side * scale)), 1, most);
  };
  if (scale < ratio(canvas.height, picture.height)) {
    return {canvas.width, follow(picture.height, canvas.height)};
  }
  return {follow(picture.width, canvas.width), canvas.height};
}

/// Tiles that lie side by side on a canvas. The last in a row or column may be smaller.
Tiling cut(Size canvas, Size tile) {
  Tiling tiling{.resized = canvas, .canvas = canvas, .overview_size = tile};
  tiling.grid = {divided_up(canvas.width, tile.width), divided_up(canvas.height, tile.height)};
  if (area(tiling.grid) > most_windows) fail("--tiles makes more than ", most_windows, " tiles");
  for (std::int64_t y = 0; y < canvas.height; y += tile.height) {
    for (std::int64_t x = 0; x < canvas.width; x += tile.width) {
      tiling.windows.push_back(
          {x,
           y,
           {std::min(tile.width, canvas.width - x), std::min(tile.height, canvas.height - y)}});
    }
  }
  return tiling;
}

/// With the rule's overview, which a single tile does not need.
Tiling with_overview(const Rule& rule, Tiling tiling) {
  constexpr auto places = std::to_array<std::string_view>({"none", "first", "last"});
  const auto place = static_cast<Overview>(parse_choice("overview", rule.word("overview"), places));
  if (tiling.windows.size() > 1) tiling.overview = place;
  return tiling;
}

/// The picture stretched over a grid of the rule's tiles.
Tiling stretched(const Rule& rule, Size grid) {
  const Size tile = rule.size("size");
  return with_overview(rule, cut(times(grid, tile), tile));
}

/// Every grid of `least` to `most` tiles, ordered by columns and then rows.
std::vector<Size> grids_of(std::int64_t least, std::int64_t most) {
  std::vector<Size> grids;
  for (std::int64_t columns = 1; columns <= most; ++columns) {
    for (std::int64_t rows = divided_up(least, columns); columns * rows <= most; ++rows) {
      grids.push_back({columns, rows});
    }
  }
  return grids;
}

std::vector<Size> fewest_first(std::vector<Size> grids) {
  std::ranges::stable_sort(grids, {}, area);
  return grids;
}

/// The grid that enlarges the picture least or, if all shrink it, that shrinks it least.
Size least_scaling(const std::vector<Size>& grids, Size picture, Size tile) {
  return std::ranges::min(grids, {}, [&](Size grid) {
    const double scale = fitting_scale(picture, times(grid, tile));
    return std::pair{scale < 1, scale < 1 ? -scale : scale};
  });
}

Tiling plain(const Rule& rule, Size picture) {
  return with_overview(rule, cut(picture, rule.size("size")));
}

Tiling cohere2(const Rule& rule, Size picture) {
  const std::int64_t side = rule.size("size").height;
  const auto grids = fewest_first(grids_of(1, rule.integer("max_tiles")));
  return stretched(rule, least_scaling(grids, picture, {side, side}));
}

Tiling gemma3(const Rule& rule, Size picture) {
  const auto [shorter, longer] = std::minmax(picture.width, picture.height);
  const std::int64_t least = rule.integer("min_edge");
  std::int64_t count = std::min(longer / least, std::int64_t(ratio(longer, shorter) + 0.5));
  count = std::min(std::max<std::int64_t>(count, 2), rule.integer("max_tiles"));
  const std::int64_t length = divided_up(longer, count);
  Tiling tiling{.resized = picture, .canvas = picture};
  if (ratio(longer, shorter) >= rule.number("min_ratio") && std::min(length, shorter) >= least) {
    tiling = cut(picture, picture.width == longer ? Size{length, shorter} : Size{shorter, length});
  }
  tiling.overview = Overview::first;
  tiling.overview_size = picture;
  return tiling;
}

Tiling idefics2(const Rule&, Size picture) {
  const auto [width, height] = picture;
  if (width < 2 || height < 2) fail("--tiles cannot quarter a picture of ", width, "x", height);
  Tiling tiling{picture, picture, false, {2, 2}, {}, Overview::last, picture};
  for (const std::int64_t y : {std::int64_t{0}, height / 2}) {
    for (const std::int64_t x : {std::int64_t{0}, width / 2}) {
      tiling.windows.push_back(
          {x, y, {x == 0 ? width / 2 : width - x, y == 0 ? height / 2 : height - y}});
    }
  }
  return tiling;
}

/// The closest aspect ratio. Of equal ones, more tiles win while the picture fills half of them.
Tiling internvl(const Rule& rule, Size picture) {
  const double aspect = ratio(picture.width, picture.height);
  const Size tile = rule.size("size");
  const std::int64_t longest = rule.integer("max_side");
  Size best{1, 1};
  double least = HUGE_VAL;
  for (const Size grid :
       fewest_first(grids_of(rule.integer("min_tiles"), rule.integer("max_tiles")))) {
    if (std::max(grid.width, grid.height) > longest) continue;
    const double distance = std::abs(aspect - ratio(grid.width, grid.height));
    if (distance < least || (distance == least && area(picture) > area(times(grid, tile)) / 2)) {
      best = grid;
      least = distance;
    }
  }
  return stretched(rule, best);
}

/// The canvas that keeps most of the picture's pixels, and of those the smallest.
Tiling llava_next(const Rule& rule, Size picture) {
  const Size canvas = std::ranges::min(rule.sizes("canvases"), {}, [&](Size size) {
    const double scale = fitting_scale(picture, size);
    const double kept = std::floor(picture.width * scale) * std::floor(picture.height * scale);
    return std::pair{-std::min(kept, area(picture)), area(size)};
  });
  Tiling tiling = cut(canvas, rule.size("size"));
  tiling.resized = fitted(picture, canvas, std::ceil);
  tiling.centred = true;
  tiling.overview = Overview::first;
  tiling.overview_size = rule.size("whole");
  return tiling;
}

Tiling mllama(const Rule& rule, Size picture) {
  const Size tile = rule.size("size");
  // Among equals it takes the fewest rows.
  std::vector<Size> grids = grids_of(1, rule.integer("max_tiles"));
  for (Size& grid : grids) std::swap(grid.width, grid.height);
  const Size canvas = times(least_scaling(fewest_first(grids), picture, tile), tile);
  Tiling tiling = cut(canvas, tile);
  tiling.grid_id = std::ranges::find(grids, tiling.grid) - grids.begin() + 1;
  tiling.resized = fitted(picture,
                          {std::clamp(picture.width, tile.width, canvas.width),
                           std::clamp(picture.height, tile.height, canvas.height)},
                          std::floor);
  return tiling;
}

/// The fewest tiles that keep nine tenths of the picture's pixels, or else those that keep most.
/// The model weighs each grid turned on its side.
Tiling ovis2(const Rule& rule, Size picture) {
  const auto side = static_cast<double>(rule.size("size").height);
  const auto part = [](std::int64_t length, std::int64_t parts, std::int64_t index) {
    const std::int64_t share = length / parts;
    return static_cast<double>(index == parts - 1 ? length - (share * index) : share);
  };
  const auto rank = [&](Size grid) {
    // Python 3.12's sum carries the rounding errors of its later floats along, which decides ties.
    double kept = 0;
    double lost = 0;
    bool is_whole = true;
    for (std::int64_t row = 0; row < grid.width; ++row) {
      for (std::int64_t column = 0; column < grid.height; ++column) {
        const double across = part(picture.width, grid.height, column);
        const double down = part(picture.height, grid.width, row);
        const auto [shorter, longer] = std::minmax(across, down);
        const double term = longer > side ? side * (shorter / longer * side) : longer * shorter;
        const double sum = kept + term;
        if (longer > side && !is_whole) lost += (std::max(kept, term) - sum) + std::min(kept, term);
        is_whole = is_whole && longer <= side;
        kept = sum;
      }
    }
    kept = (kept + lost) / area(picture);
    return kept > 0.9 ? std::tuple{0, area(grid), -kept} : std::tuple{1, -kept, area(grid)};
  };
  return stretched(
      rule, std::ranges::min(fewest_first(grids_of(1, rule.integer("max_tiles"))), {}, rank));
}

/// Windows that lie anywhere on the picture, which count as one row.
Tiling listed(Size picture, std::vector<Tiling::Window> windows) {
  return {picture, picture, false, {std::ssize(windows), 1}, std::move(windows)};
}

Tiling views(const Rule& rule, Size picture) {
  const std::vector<Pose> poses = parse_poses(rule.word("poses"));
  if (std::ssize(poses) * rule.integer("copies") > most_windows)
    fail("--tiles makes more than ", most_windows, " tiles");
  std::vector<Tiling::Window> windows;
  for (std::int64_t copy = 0; copy < rule.integer("copies"); ++copy) {
    for (const Pose& pose : poses) windows.push_back({0, 0, picture, pose});
  }
  return listed(picture, std::move(windows));
}

/// The corners and the centre.
Tiling five_crop(const Rule& rule, Size picture) {
  const Size size = rule.size("size");
  const std::int64_t right = picture.width - size.width;
  const std::int64_t bottom = picture.height - size.height;
  if (right < 0 || bottom < 0) {
    fail("--tiles cannot crop ", size.width, "x", size.height, " from a picture of ", picture.width,
         "x", picture.height);
  }
  const auto middle = [](std::int64_t last) { return std::llrint(ratio(last, 2)); };
  return listed(picture, {{0, 0, size},
                          {right, 0, size},
                          {0, bottom, size},
                          {right, bottom, size},
                          {middle(right), middle(bottom), size}});
}

/// Those of the picture, and then those of its mirror image.
Tiling ten_crop(const Rule& rule, Size picture) {
  const Tiling five = five_crop(rule, picture);
  std::vector<Tiling::Window> windows = five.windows;
  for (const auto& [x, y, size, pose] : five.windows)
    windows.push_back({picture.width - size.width - x, y, size, {.flip = Flip::horizontal}});
  return listed(picture, std::move(windows));
}

struct TileRuleEntry {
  std::string_view name;
  std::string_view keys;
  Tiling (*tiling)(const Rule&, Size);
};

constexpr auto tile_rules = std::to_array<TileRuleEntry>({
    {"grid", "size,overview=none", plain},
    {"cohere2", "size,max_tiles,overview=last", cohere2},
    {"gemma3", "min_edge,max_tiles,min_ratio", gemma3},
    {"idefics2", "", idefics2},
    {"internvl", "size,min_tiles=1,max_tiles,max_side=1024,overview=last", internvl},
    {"llava_next", "size,canvases,whole", llava_next},
    {"mllama", "size,max_tiles", mllama},
    {"ovis2", "size,max_tiles,overview=first", ovis2},
    {"views", "poses=same,copies=1", views},
    {"five_crop", "size", five_crop},
    {"ten_crop", "size", ten_crop},
});

Rule rule_of(std::string_view given) {
  const bool is_size = !given.empty() && std::isdigit(static_cast<unsigned char>(given[0])) != 0;
  const std::string text = concat(is_size ? "grid,size=" : "", given);
  return {text, concat(entry_named(tile_rules, text).keys, ",count=0,batch=0")};
}

}  // namespace

TileRule::TileRule(std::string_view text) : rule(rule_of(text)) {}

Tiling TileRule::operator()(Size picture) const {
  return entry_named(tile_rules, rule.name()).tiling(rule, picture);
}

}  // namespace halfpixel
