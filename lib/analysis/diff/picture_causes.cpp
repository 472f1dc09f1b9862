#include <algorithm>
#include <cmath>

#include "analysis/diff/causes.hpp"
#include "analysis/measure/least_squares.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel {
namespace {

constexpr double least_shift = 0.03;

/// A shift that changes by less than this from side to side is called even. Nearest's wobbles.
bool grows(double shift, double growth) {
  return std::abs(growth) > 0.12 + std::min(std::abs(shift), 0.5);
}

/// "0.5 pixels right", or "from 0.4 pixels left to 0.4 pixels right".
std::string movement(double shift, double growth, std::string_view back, std::string_view forth) {
  const auto one = [&](double amount) {
    return concat(counted(std::round(std::abs(amount) * 100) / 100, "pixel"), " ",
                  amount < 0 ? back : forth);
  };
  if (!grows(shift, growth)) return one(shift);
  return concat("from ", one(shift - (growth / 2)), " to ", one(shift + (growth / 2)));
}

/// Second differences along x, along y, and along both.
std::array<double, 3> curvature(const Grid& grid, std::int64_t y, std::int64_t x) {
  const auto along_x = [&](std::int64_t row) {
    const double* at = grid.row(row) + x;
    return at[-1] - (2 * at[0]) + at[1];
  };
  return {along_x(y), grid.row(y - 1)[x] - (2 * grid.row(y)[x]) + grid.row(y + 1)[x],
          along_x(y - 1) - (2 * along_x(y)) + along_x(y + 1)};
}

/// One side's fine detail, and how it bears on what that side has more than the other.
struct Detail {
  double curve_energy = 0;
  /// That of the fourth differences, which only the finest detail has.
  double ripple_energy = 0;
  LeastSquares<3> excess;

  void add(const Grid& own, const Grid& other, std::int64_t y, std::int64_t x) {
    const double value = own.row(y)[x];
    const auto curves = curvature(own, y, x);
    for (const std::int64_t stride : {std::int64_t{1}, own.width}) {
      const double* at = own.row(y) + x;
      const double ripple =
          at[-2 * stride] + at[2 * stride] - (4 * (at[-stride] + at[stride])) + (6 * value);
      ripple_energy += ripple * ripple;
    }
    curve_energy += (curves[0] * curves[0]) + (curves[1] * curves[1]);
    excess.add(curves, value - other.row(y)[x]);
  }

  /// About 12 for white noise, and under 6 for a picture that was enlarged.
  [[nodiscard]] double roughness() const { return ripple_energy / curve_energy; }

  /// The share of the difference that a small filter of this side reproduces.
  [[nodiscard]] double filtered_share() const {
    return 1 - (excess.solve().residual / excess.energy());
  }
};

/// The bounds part antialiasing from other filters, blurs and sharpening on photos.
bool is_aliased(const Detail& sharp, const Detail& soft) {
  const double excess = sharp.excess.energy() / sharp.curve_energy;
  if (excess < 0.009) return false;
  // A repeating pattern folds into a fine one, which goes without the rest being blurred.
  if (sharp.filtered_share() > 0.87) {
    return sharp.filtered_share() > 0.95 && soft.filtered_share() < 0.9 &&
           sharp.curve_energy > 2.2 * soft.curve_energy && excess < 0.06 && sharp.roughness() > 9 &&
           soft.roughness() > 5;
  }
  // No filter restores aliasing, and it is rougher than the picture, unlike an enlargement's
  // detail.
  return soft.filtered_share() < 0.62 && sharp.roughness() > soft.roughness() + 0.3;
}

/// Whether whole columns repeat on one side only, as after enlarging by nearest.
bool repeats_columns(const Grid& own, const Grid& other) {
  const auto repeats = [](const Grid& grid, std::int64_t x) {
    for (std::int64_t y = 0; y < grid.height; ++y) {
      if (grid.row(y)[x] != grid.row(y)[x - 1]) return false;
    }
    return true;
  };
  std::int64_t count = 0;
  for (std::int64_t x = 1; x < own.width; ++x)
    count += repeats(own, x) && !repeats(other, x) ? 1 : 0;
  return 10 * count > own.width;
}

}  // namespace

std::optional<Finding> find_shift(const ShiftFit& fit) {
  const Shift& shift = fit.shift;
  // With few points, or a long way to look, chance explains a lot.
  const double least = reach_of(shift) > 1.5 ? 0.8 : 0.35;
  const double needed = std::clamp(1 - (static_cast<double>(fit.points) / 1000), least, 0.9);
  const bool explains = shift.explained >= needed && fit.share >= 0.25;
  if (!(explains || fit.is_consistent) || reach_of(shift) < least_shift) return {};
  // Two filters can lean apart by this much.
  if (reach_of(shift) < 0.1 && fit.share < 0.8) return {};

  const bool grows_x = grows(shift.x, shift.x_growth);
  const bool grows_y = grows(shift.y, shift.y_growth);
  const double noticeable = std::max(least_shift, 0.1 * reach_of(shift));
  std::vector<std::string> parts;
  if (grows_x || std::abs(shift.x) >= noticeable) {
    parts.push_back(movement(shift.x, shift.x_growth, "left", "right"));
  }
  if (grows_y || std::abs(shift.y) >= noticeable) {
    parts.push_back(movement(shift.y, shift.y_growth, "up", "down"));
  }
  if (grows_x || grows_y || parts.empty()) {
    const bool zooms = std::max(std::abs(shift.x_growth), std::abs(shift.y_growth)) > 4;
    return Finding{
        Cause::shift,
        concat("B's content is shifted by an amount that grows across the picture",
               parts.empty() ? "" : ": ", join(parts, ", and "), "."),
        zooms ? "One side shows more of the picture: compare the crop, the pad and the "
                "aspect ratio. Enlarging many times with align_corners does the same."
              : "One side probably uses align_corners, or samples by a scale factor where the "
                "other uses the two sizes. Give both the same coordinate transform."};
  }
  const auto is_whole = [](double amount) { return std::abs(amount - std::round(amount)) < 0.03; };
  return Finding{
      Cause::shift, concat("B's content is shifted ", join(parts, " and "), "."),
      is_whole(shift.x) && is_whole(shift.y)
          ? "A shift by whole pixels usually comes from a crop or a pad; see --crop-rounding."
          : "One side probably samples at pixel centres (half_pixel) and the other at corners "
            "(asymmetric, or nearest with floor). Give both the same coordinate transform."};
}

std::optional<Finding> find_border(const Grid& largest, double tolerance) {
  const auto widest = [](std::int64_t length) {
    return std::max(std::min<std::int64_t>(4, length / 4), length / 5);
  };
  const auto [height, width] = std::pair(largest.height, largest.width);
  const auto depth_along = [&](std::int64_t at, std::int64_t length) {
    const std::int64_t depth = 1 + std::min(at, length - 1 - at);
    return depth <= widest(length) ? depth : height + width;
  };
  std::int64_t deepest = 0;
  std::int64_t on_edge = 0;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      if (largest.row(y)[x] <= tolerance) continue;
      const std::int64_t depth = std::min(depth_along(x, width), depth_along(y, height));
      if (depth == height + width) return {};
      deepest = std::max(deepest, depth);
      on_edge += depth <= 2 ? 1 : 0;
    }
  }
  // A blemish that happens to lie near the edge does not run along it.
  const bool runs_along = deepest <= 2 || on_edge >= std::min(height, width);
  if (deepest == 0 || !runs_along) return {};
  return Finding{Cause::border,
                 concat("Only the border differs, to a depth of ",
                        counted(static_cast<double>(deepest), "pixel"), "; the inside agrees."),
                 deepest > 8 ? "So deep a border is usually padding of another colour; see --fill. "
                               "Otherwise see --edge."
                             : "The sides treat what lies beyond the edge differently: clamped, "
                               "reflected, constant, or "
                               "left out (ONNX's exclude_outside). See --edge."};
}

std::optional<Finding> find_stray_lines(const Grid& largest, double tolerance) {
  std::vector<std::int64_t> in_row(largest.height);
  std::vector<std::int64_t> in_column(largest.width);
  const auto for_each_differing = [&](const auto& visit) {
    for (std::int64_t y = 0; y < largest.height; ++y) {
      for (std::int64_t x = 0; x < largest.width; ++x) {
        if (largest.row(y)[x] > tolerance) visit(y, x);
      }
    }
  };
  for_each_differing([&](std::int64_t y, std::int64_t x) { ++in_row[y], ++in_column[x]; });
  const auto is_row = [&](std::int64_t count) { return count > 2 + (largest.width / 8); };
  const auto is_column = [&](std::int64_t count) { return count > 2 + (largest.height / 8); };
  bool is_covered = true;
  for_each_differing([&](std::int64_t y, std::int64_t x) {
    is_covered = is_covered && (is_row(in_row[y]) || is_column(in_column[x]));
  });
  const std::int64_t rows = std::ranges::count_if(in_row, is_row);
  const std::int64_t columns = std::ranges::count_if(in_column, is_column);
  if (!is_covered || rows + columns == 0 || 8 * rows > largest.height ||
      8 * columns > largest.width) {
    return {};
  }
  std::vector<std::string> parts;
  if (rows > 0) parts.push_back(counted(static_cast<double>(rows), "row"));
  if (columns > 0) parts.push_back(counted(static_cast<double>(columns), "column"));
  return Finding{Cause::other, concat("The difference lies in ", join(parts, " and "), " alone."),
                 "Nearest does this where a sample falls between two pixels, and each side picks "
                 "another. Give both the same --like profile."};
}

std::optional<Finding> find_softness(std::span<const GridPair> pairs, double quantum) {
  // An edge rule of its own would count against any filter.
  constexpr std::int64_t margin = 2;
  Detail a;
  Detail b;
  double points = 0;
  for (const GridPair& pair : pairs) {
    for (std::int64_t y = margin; y + margin < pair.a.height; y += 1 + (pair.a.height / 128)) {
      for (std::int64_t x = margin; x + margin < pair.a.width; ++x, ++points) {
        a.add(pair.a, pair.b, y, x);
        b.add(pair.b, pair.a, y, x);
      }
    }
  }
  const bool b_is_softer = b.curve_energy < a.curve_energy;
  const Detail& sharp = b_is_softer ? a : b;
  const Detail& soft = b_is_softer ? b : a;
  const double ratio = sharp.curve_energy / soft.curve_energy;
  // Added noise is sharp too, but unlike aliasing it owes nothing to the picture.
  const auto along_axes = soft.excess.solve(2);
  const bool follows_picture = along_axes.coefficients[0] + along_axes.coefficients[1] > 0 &&
                               1 - (along_axes.residual / soft.excess.energy()) > 15 / points;
  if (points < 64 || !(ratio > 1.2) || sharp.filtered_share() < 0.4 || !follows_picture) return {};

  const std::string_view softer = b_is_softer ? "B" : "A";
  const std::string_view sharper = b_is_softer ? "A" : "B";
  const GridPair& pair = pairs.front();
  if (b_is_softer ? repeats_columns(pair.a, pair.b) : repeats_columns(pair.b, pair.a)) {
    return Finding{
        Cause::other,
        concat(sharper, " repeats whole pixels, as nearest does, and ", softer, " interpolates."),
        "Give both sides the same mode."};
  }
  if (!is_aliased(sharp, soft) || sharp.excess.energy() <= points * quantum * quantum) {
    return Finding{Cause::other, concat(softer, " is softer than ", sharper, ", and not shifted."),
                   "Compare the filters (bilinear or bicubic, and the cubic's coefficient), then "
                   "antialiasing, and any blur or sharpening."};
  }
  return Finding{
      Cause::antialias,
      concat(softer, " is antialiased and ", sharper, " is not: ", softer, " is smoother, and ",
             sharper, " keeps fine detail that turns to jagged edges and moire."),
      "Turn antialiasing on, or off, for both. Pillow always applies it; OpenCV's linear and cubic "
      "never do; PyTorch, TensorFlow and ONNX have an antialias option."};
}

}  // namespace halfpixel
