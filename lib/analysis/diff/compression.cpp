// Tells JPEG's compression from a filter. It zeroes the fine cosines of 8x8 blocks, so blocks on
// its grid hold far less of them than blocks that straddle it. A filter treats both alike.
#include <algorithm>
#include <numbers>

#include "analysis/diff/causes.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel::causes {
namespace {

constexpr std::int64_t jpeg_side = 8;
constexpr std::int64_t straddle = jpeg_side / 2;
constexpr std::int64_t patch_side = jpeg_side + straddle;
using Patch = std::array<double, patch_side * patch_side>;
using JpegBlock = std::array<std::array<double, jpeg_side>, jpeg_side>;

/// The cosine transform of each row, written as a column.
JpegBlock cosines_of_rows(const JpegBlock& block) {
  static const JpegBlock waves = [] {
    JpegBlock all{};
    for (int k = 0; k < jpeg_side; ++k) {
      for (int x = 0; x < jpeg_side; ++x) {
        all[k][x] = std::cos(std::numbers::pi * k * (x + 0.5) / jpeg_side) / 2;
      }
    }
    return all;
  }();
  JpegBlock result{};
  for (int k = 0; k < jpeg_side; ++k) {
    for (int y = 0; y < jpeg_side; ++y) {
      for (int x = 0; x < jpeg_side; ++x) result[k][y] += waves[k][x] * block[y][x];
    }
  }
  return result;
}

/// The mean logarithm of the fine cosines of the block that starts `inset` into the patch. Zero for
/// a flat block.
double fine_cosines(const Patch& patch, std::int64_t inset, double level) {
  JpegBlock block{};
  for (int y = 0; y < jpeg_side; ++y) {
    std::copy_n(&patch[((inset + y) * patch_side) + inset], jpeg_side, block[y].begin());
  }
  block = cosines_of_rows(cosines_of_rows(block));
  constexpr int coarse = 3;
  double product = 1;
  for (int v = 0; v < jpeg_side; ++v) {
    for (int u = v < coarse ? coarse : 0; u < jpeg_side; ++u) {
      product *= 1 + (4 * std::abs(block[v][u]) / level);
    }
  }
  return std::log(product) / ((jpeg_side * jpeg_side) - (coarse * coarse));
}

/// How much less fine detail a side has on the grid than across it.
struct GridMark {
  double mean = 0;
  /// Its standard error.
  double error = HUGE_VAL;
};

GridMark grid_mark_of(const Sides& sides, const Side& side) {
  const double level = std::max(sides.quantum(), sides.spread() / 200);
  Samples marks;
  Grid grid;
  for (const Spot& spot : sides.spots()) {
    const auto start = [&](int axis) {
      const auto [before, after] = sides.margins(axis);
      const auto room = static_cast<double>(sides.lengths()[axis] - before - after - patch_side);
      return (before + std::llround(spot.at[axis] * room)) / jpeg_side * jpeg_side;
    };
    Patch patch{};
    for (const SideChannel& channel : side.channels) {
      side.planes.read((spot.item * side.planes.channels()) + channel.index,
                       {start(1), start(2), patch_side, patch_side}, grid);
      for (std::size_t k = 0; k < patch.size(); ++k) {
        patch[k] += channel.corrected(grid.values[k]) / sides.channels();
      }
    }
    // Nearest makes flat blocks too.
    const double on_grid = fine_cosines(patch, 0, level);
    if (on_grid > 1e-3) marks.push_back(fine_cosines(patch, straddle, level) - on_grid);
  }
  if (marks.size() < 16) return {};
  const PairStatistics own = statistics_of(marks, marks);
  return {own.mean_a, std::sqrt(own.variance_a / static_cast<double>(marks.size()))};
}

}  // namespace

std::optional<Finding> find_compression(const Sides& sides) {
  const auto [depth, height, width] = sides.lengths();
  if (depth > 1 || std::min(height, width) < 5 * jpeg_side) return {};
  const GridMark a = grid_mark_of(sides, sides.a);
  const GridMark b = grid_mark_of(sides, sides.b);
  const GridMark& more = a.mean > b.mean ? a : b;
  // Both sides may have been read from one JPEG, whose grid a blur of one side then hides.
  const double less = std::min(a.mean, b.mean);
  if (more.mean < std::max({0.2, 5 * more.error, 3 * less})) return {};
  return Finding{
      Cause::other,
      concat(a.mean > b.mean ? "A" : "B", " alone shows the 8x8 blocks of JPEG's compression."),
      "Compare the results before they are saved, or save them as PNG or .npy."};
}

}  // namespace halfpixel::causes
