#include "analysis/diff/texture.hpp"

#include <algorithm>

#include "analysis/measure/least_squares.hpp"
#include "analysis/measure/samples.hpp"

namespace halfpixel::causes {
namespace {

/// Fits what the other side has more than this one as a small filter of this one.
struct FilterFit {
  /// A curve along each axis first.
  LeastSquares<13> system;
  double curves = 0;
  /// The energy of the fourth differences, which only the finest detail has.
  double ripples = 0;
  double points = 0;

  void add(const BlockPair& tile, const Block& own, const Block& other, const Triple& step) {
    const Triple steps = tile.steps();
    double own_mean = 0;
    double other_mean = 0;
    double count = 0;
    tile.for_each_inside(step, [&](std::int64_t offset, const Triple&) {
      own_mean += own.values[offset];
      other_mean += other.values[offset];
      ++count;
    });
    own_mean /= count;
    other_mean /= count;
    points += count;
    tile.for_each_inside(step, [&](std::int64_t offset, const Triple&) {
      const double* at = own.values.data() + offset;
      LeastSquares<13>::Vector terms{};
      for (int axis = 0; axis < 3; ++axis) {
        terms[axis] = curve_at(at, steps[axis]);
        terms[3 + axis] = ripple_at(at, steps[axis], steps[axis]);
        terms[6 + axis] = ripple_at(at, steps[axis], steps[(axis + 1) % 3]);
        terms[9 + axis] = slope_at(at, steps[axis]);
        curves += terms[axis] * terms[axis];
        ripples += terms[3 + axis] * terms[3 + axis];
      }
      terms[12] = *at - own_mean;
      system.add(terms, other.values[offset] - other_mean - terms[12]);
    });
  }

  void add(const FilterFit& other, double weight) {
    system.add(other.system, weight);
    curves += weight * other.curves;
    ripples += weight * other.ripples;
    points += weight * other.points;
  }

  /// Each of these is a mean square.
  [[nodiscard]] double difference() const { return system.energy() / points; }
  [[nodiscard]] double residual() const { return std::max(system.solve().residual, 0.0) / points; }
  [[nodiscard]] double curve() const { return curves / points; }
};

/// From coarse detail to the finest.
constexpr int detail_bands = 4;
using Bands = std::array<double, detail_bands>;

/// Each band of a tile, which holds inside the halo. With R the share that a small blur takes away,
/// band q is R^q (1 - R)^(4 - q).
std::array<Samples, detail_bands> bands_of(const Block& block, const Triple& steps) {
  const std::int64_t reach = std::ranges::max(steps);
  const double scale = -0.25 / static_cast<double>(3 - std::ranges::count(steps, 0));
  std::array<Samples, detail_bands> powers;
  for (int q = 0; q < detail_bands; ++q) {
    const double* from = q == 0 ? block.values.data() : powers[q - 1].data();
    powers[q].resize(block.values.size());
    double* to = powers[q].data();
    const std::int64_t end = std::ssize(block.values) - reach;
    for (const std::int64_t step : steps) {
      if (step == 0) continue;
#pragma omp simd
      for (std::int64_t k = reach; k < end; ++k) to[k] += scale * curve_at(from + k, step);
    }
  }
  for (int last = detail_bands - 1; last > 0; --last) {
    for (int q = 0; q < last; ++q) {
      for (std::size_t k = 0; k < powers[q].size(); ++k) powers[q][k] -= powers[q + 1][k];
    }
  }
  return powers;
}

/// Fits each band of one side from all bands of the other.
using BandFits = std::array<LeastSquares<detail_bands>, detail_bands>;

struct SideDetail {
  FilterFit fine;
  /// The same, on smoothed tiles.
  FilterFit coarse;
  BandFits bands;

  void add(const SideDetail& other, double weight) {
    fine.add(other.fine, weight);
    coarse.add(other.coarse, weight);
    for (int q = 0; q < detail_bands; ++q) bands[q].add(other.bands[q], weight);
  }

  /// The variance, in square pixels, by which the other side is more blurred along each axis.
  [[nodiscard]] std::array<double, 3> blurs() const {
    const auto weights = coarse.system.solve(3).coefficients;
    return {2 * weights[0], 2 * weights[1], 2 * weights[2]};
  }
};

/// Of A and of B.
using Details = std::array<SideDetail, 2>;

Details details_of(const BlockPair& tile) {
  const BlockPair smooth = smoothed(tile);
  Details details;
  auto& [a, b] = details;
  a.fine.add(tile, tile.a, tile.b, {3, 1, 1});
  b.fine.add(tile, tile.b, tile.a, {3, 1, 1});
  a.coarse.add(smooth, smooth.a, smooth.b, {3, 2, 2});
  b.coarse.add(smooth, smooth.b, smooth.a, {3, 2, 2});
  const std::array bands{bands_of(tile.a, tile.steps()), bands_of(tile.b, tile.steps())};
  tile.for_each_inside({3, 2, 1}, [&](std::int64_t offset, const Triple&) {
    for (int side = 0; side < 2; ++side) {
      Bands other{};
      for (int q = 0; q < detail_bands; ++q) other[q] = bands[1 - side][q][offset];
      for (int q = 0; q < detail_bands; ++q)
        details[side].bands[q].add(other, bands[side][q][offset]);
    }
  });
  return details;
}

/// A tile counts less the more it differs beyond `share` of the mean, so that no edge or patch
/// decides alone.
Details pooled(const std::vector<Details>& tiles, double share) {
  double level = 0;
  for (const Details& tile : tiles) {
    level += share * tile[0].fine.difference() / static_cast<double>(tiles.size());
  }
  Details all;
  for (const Details& tile : tiles) {
    const double weight = level > 0 ? level / (level + tile[0].fine.difference()) : 1;
    for (int side = 0; side < 2; ++side) all[side].add(tile[side], weight);
  }
  return all;
}

double log_ratio(double part, double whole) {
  const double ratio = part / whole;
  return std::log(ratio > 1e-6 ? std::min(ratio, 1e6) : 1e-6);
}

double mean_blur(const SideDetail& side, int axes) {
  const auto [z, y, x] = side.blurs();
  return (z + y + x) / axes;
}

/// `rounding` is the variance that it adds to the difference. Nothing predicts that, so in a smooth
/// picture it would pass for aliasing.
void add_fit_figures(const SideDetail& sharp, const SideDetail& soft, double rounding, int axes,
                     Samples& figures) {
  const double detail = sharp.fine.curve();
  const double difference = sharp.fine.difference();
  figures.insert(
      figures.end(),
      {log_ratio(detail, soft.fine.curve()), log_ratio(difference, detail),
       log_ratio(sharp.coarse.difference(), difference), log_ratio(sharp.coarse.curve(), detail),
       log_ratio(sharp.coarse.curve(), soft.coarse.curve()),
       std::asinh(100 * rounding / difference), std::asinh(1000 * rounding / detail)});
  for (const SideDetail* side : {&sharp, &soft}) {
    const FilterFit& fine = side->fine;
    const auto terms = fine.system.solve().coefficients;
    figures.insert(figures.end(),
                   {log_ratio(fine.ripples, fine.curves), log_ratio(fine.residual(), difference),
                    std::asinh(100 * (fine.residual() - rounding) / difference),
                    log_ratio(fine.system.solve(3).residual, fine.system.energy()),
                    log_ratio(side->coarse.residual(), side->coarse.difference()),
                    // Smoothing leaves 7.5% of a white noise.
                    std::asinh(1e4 * (side->coarse.residual() - (0.075 * rounding)) / detail),
                    std::asinh(8 * mean_blur(*side, axes)),
                    std::asinh(16 * (terms[0] + terms[1] + terms[2]) / axes),
                    std::asinh(64 * (terms[3] + terms[4] + terms[5]) / axes),
                    std::asinh(64 * (terms[6] + terms[7] + terms[8]))});
  }
}

void add_band_figures(const SideDetail& sharp, const SideDetail& soft, Samples& figures) {
  for (int q = 0; q < detail_bands; ++q) {
    const auto& [own, other] = std::tie(sharp.bands[q], soft.bands[q]);
    figures.insert(figures.end(), {log_ratio(own.energy(), other.energy()),
                                   log_ratio(own.solve().residual, own.energy()),
                                   log_ratio(other.solve().residual, other.energy())});
    if (q > 0) figures.push_back(log_ratio(own.energy(), sharp.bands[q - 1].energy()));
  }
}

/// Noise is the same in every tile, and the rest goes with the tile's detail.
void add_spread_figures(const std::vector<Details>& tiles, int soft, double level,
                        Samples& figures) {
  Samples details;
  Samples differences;
  for (const Details& tile : tiles) {
    details.push_back(std::log(tile[soft].fine.curve() + level));
    differences.push_back(std::log(tile[soft].fine.difference() + level));
  }
  const PairStatistics both = statistics_of(details, differences);
  figures.insert(figures.end(), {std::sqrt(both.variance_a), std::sqrt(both.variance_b),
                                 both.covariance / (both.variance_a + 0.05)});
}

/// Moving by a fraction of a pixel took an interpolation, and a linear one blurs by a known amount.
void add_motion_figures(const Motion& motion, const SideDetail& sharp, Samples& figures) {
  double expected = 0;
  double unexpected = 0;
  double growth = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double part = motion.offset[axis] - std::floor(motion.offset[axis]);
    expected += part * (1 - part);
    unexpected = std::max(unexpected, std::abs(sharp.blurs()[axis] - (part * (1 - part))));
    growth += std::abs(motion.growth[axis]);
  }
  figures.insert(figures.end(), {motion.is_whole() ? 0.0 : 1.0, expected,
                                 std::asinh(50 * unexpected), std::min(growth, 1.0)});
}

}  // namespace

std::optional<Texture> texture_of(const Sides& sides) {
  constexpr double fewest_points = 32;
  const int axes = sides.spatial_axes();
  if (axes == 0) return {};
  std::vector<Details> tiles;
  for (const BlockPair& tile : sides.tiles(Sides::grey, 4)) tiles.push_back(details_of(tile));
  const Details all = pooled(tiles, 1);
  const auto& [a, b] = all;
  // In a picture that was enlarged many times, the finest detail is only rounding.
  const auto [from_a, from_b] = std::pair(a.blurs()[2], -b.blurs()[2]);
  const bool is_widely_blurred = from_a * from_b > 0.25;
  const bool b_is_softer = is_widely_blurred ? from_a > 0 : b.fine.curve() < a.fine.curve();
  const auto [sharp, soft] = b_is_softer ? std::pair(0, 1) : std::pair(1, 0);

  Texture texture{b_is_softer, all[sharp].fine.curve() / all[soft].fine.curve(),
                  std::min(mean_blur(all[sharp], axes), -mean_blur(all[soft], axes))};
  const double difference = a.fine.difference();
  if (a.fine.points < fewest_points || !std::isfinite(texture.ratio) || difference == 0) return {};

  texture.excess = difference / all[sharp].fine.curve();
  Samples& figures = texture.figures;
  figures = {std::log(a.fine.points), axes == 1 ? 1.0 : 0.0, axes == 3 ? 1.0 : 0.0};
  const double rounding = std::pow(sides.quantum(), 2) / 6 / sides.channels();
  // The first tells of the edges, and the second of the quiet parts.
  for (const double share : {10.0, 0.1}) {
    const Details weighed = pooled(tiles, share);
    add_fit_figures(weighed[sharp], weighed[soft], rounding, axes, figures);
    add_band_figures(weighed[sharp], weighed[soft], figures);
  }
  add_spread_figures(tiles, soft, 0.01 * difference, figures);
  add_motion_figures(sides.motion, all[sharp], figures);
  return texture;
}

}  // namespace halfpixel::causes
