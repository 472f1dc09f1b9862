// Tells antialiasing from another filter. Any filter of the same samples leaves the coarse picture
// predictable from the other side. Aliasing folds fine detail into it, which nothing predicts.
#include <algorithm>

#include "analysis/diff/causes.hpp"
#include "analysis/measure/least_squares.hpp"
#include "analysis/measure/wording.hpp"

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

struct SideDetail {
  FilterFit fine;
  /// The same, on smoothed tiles.
  FilterFit coarse;

  /// About 12 for white noise, 6 for a photo, and 2 for one that was blurred or enlarged.
  [[nodiscard]] double roughness() const { return fine.ripples / fine.curves; }
  /// The share of the difference that no small filter of this side gives.
  [[nodiscard]] double unpredicted() const { return fine.residual() / fine.difference(); }
  /// The share that a plain blur, or its opposite, gives.
  [[nodiscard]] double blurred_share() const {
    return 1 - (fine.system.solve(3).residual / fine.system.energy());
  }
  /// The variance, in square pixels, by which the other side is more blurred along each axis.
  [[nodiscard]] std::array<double, 3> blurs() const {
    const auto weights = coarse.system.solve(3).coefficients;
    return {2 * weights[0], 2 * weights[1], 2 * weights[2]};
  }
};

/// Of A and of B. A tile counts less the more it differs, so that no edge or patch decides alone.
std::array<SideDetail, 2> details_of(const std::vector<BlockPair>& tiles) {
  std::vector<std::array<SideDetail, 2>> each(tiles.size());
  double mean = 0;
  for (std::size_t k = 0; k < tiles.size(); ++k) {
    const BlockPair& tile = tiles[k];
    const BlockPair smooth = smoothed(tile);
    auto& [a, b] = each[k];
    a.fine.add(tile, tile.a, tile.b, {3, 1, 1});
    b.fine.add(tile, tile.b, tile.a, {3, 1, 1});
    a.coarse.add(smooth, smooth.a, smooth.b, {3, 2, 2});
    b.coarse.add(smooth, smooth.b, smooth.a, {3, 2, 2});
    mean += a.fine.difference() / static_cast<double>(tiles.size());
  }
  std::array<SideDetail, 2> all;
  for (const auto& both : each) {
    const double weight = mean > 0 ? mean / (mean + both[0].fine.difference()) : 1;
    for (int side = 0; side < 2; ++side) {
      all[side].fine.add(both[side].fine, weight);
      all[side].coarse.add(both[side].coarse, weight);
    }
  }
  return all;
}

/// Whether whole columns repeat on one side only, as after enlarging by nearest.
bool repeats_columns(Sides sides, bool in_a) {
  sides.motion = {};
  const std::vector<BlockPair> tiles = sides.tiles(0, 0);
  const Triple size = tiles[0].a.size;
  // For each column of each column of tiles, whether it differs from the one before: here, there.
  std::vector<std::array<bool, 2>> changes(sides.cells()[2] * size[2]);
  for (std::size_t k = 0; k < tiles.size(); ++k) {
    const Samples& own = (in_a ? tiles[k].a : tiles[k].b).values;
    const Samples& other = (in_a ? tiles[k].b : tiles[k].a).values;
    for (std::int64_t at = 1; at < std::ssize(own); ++at) {
      if (at % size[2] == 0) continue;
      auto& [here, there] = changes[(sides.spots()[k].cell[2] * size[2]) + (at % size[2])];
      here = here || own[at] != own[at - 1];
      there = there || other[at] != other[at - 1];
    }
  }
  const auto repeated = std::ranges::count(changes, std::array{false, true});
  return size[1] >= 6 && 8 * repeated > std::ssize(changes);
}

/// What parts the causes. scripts/benchmarks/causes.py measures the bounds that are put on it.
struct Softness {
  const SideDetail& sharp;
  const SideDetail& soft;
  /// Of their fine detail.
  double ratio = sharp.fine.curve() / soft.fine.curve();
  /// The variance that rounding both sides adds to the difference of their greys. Nothing predicts
  /// it, so in a smooth picture it would pass for aliasing. The figures below are without it.
  double rounding;
  double difference = std::max(sharp.fine.difference() - rounding, 0.1 * sharp.fine.difference());
  /// The share of the difference that no small filter of the sharp side gives.
  double unfiltered = std::max(sharp.fine.residual() - rounding, 0.0) / difference;
  /// The difference, and the part of it that is folded into the coarse picture, beside that detail.
  /// Smoothing leaves 7.5% of a white noise.
  double excess = difference / sharp.fine.curve();
  double folded = (std::min(sharp.coarse.residual(), soft.coarse.residual()) - (0.075 * rounding)) /
                  sharp.fine.curve();
  /// The variance of the blur, as seen from either side. Unrelated detail drives them apart.
  double least_blur = 0;
  double most_blur = 0;

  Softness(const SideDetail& sharper, const SideDetail& softer, const Sides& sides)
      : sharp(sharper),
        soft(softer),
        rounding(std::pow(sides.quantum(), 2) / 6 / sides.channels()) {
    const auto mean = [&](const std::array<double, 3>& blurs) {
      const int axes = sides.spatial_axes();
      return (blurs[0] + blurs[1] + blurs[2]) / std::max(axes, 1);
    };
    std::tie(least_blur, most_blur) = std::minmax({mean(sharp.blurs()), -mean(soft.blurs())});
  }

  [[nodiscard]] bool is_wide() const { return least_blur > 0.5 && soft.unpredicted() < 0.9; }

  /// The sharp side's own detail owes nothing to the picture, as aliasing does.
  [[nodiscard]] bool is_noise() const {
    return soft.unpredicted() > 0.97 && soft.blurred_share() * soft.fine.points < 30 &&
           soft.roughness() > 5 && least_blur < 0.4;
  }

  /// Moving by a fraction of a pixel took an interpolation, which leaves this much of a mark.
  [[nodiscard]] bool comes_with(const Motion& motion) const {
    if (motion.is_whole() || is_wide()) return false;
    // Two sides that both alias hold other fine detail at other places.
    if (ratio < 1.3 || (ratio < 1.8 && unfiltered > 0.55)) return true;
    if (ratio < 2.5 && most_blur < 0.024) return true;
    // A linear one blurs by exactly this much, and the rest is predictable.
    for (int axis = 0; axis < 3; ++axis) {
      const double part = motion.offset[axis] - std::floor(motion.offset[axis]);
      if (std::abs(sharp.blurs()[axis] - (part * (1 - part))) > 0.035) return false;
    }
    return unfiltered < 0.15;
  }

  /// The sharp side has a fine pattern that the other lacks, and the rest is hardly blurred.
  [[nodiscard]] bool folds_a_pattern() const {
    return unfiltered < 0.14 && soft.unpredicted() > 0.7 && folded < 2.5e-4 && most_blur < 0.22 &&
           ratio > 1.9 && ratio < 3.5 && soft.roughness() > 2;
  }

  /// On a nearly flat picture, the sharp side has a grain that the other has averaged away. A
  /// filter that took so much of it would blur the coarse picture too.
  [[nodiscard]] bool averages_grain() const {
    // The curves of both axes hold 12 times the variance of one side's rounding.
    const bool is_nearly_flat = 6 * rounding > 0.2 * soft.fine.curve();
    return is_nearly_flat && least_blur < 0.07 && sharp.unpredicted() > 0.3 && ratio > 1.3;
  }

  [[nodiscard]] bool is_antialiasing() const {
    if (excess > 0.08) return false;
    if (averages_grain()) return true;
    if (excess < 0.0065 || ratio < 1.33) return false;
    // The smooth side of a resize still has fine detail, unlike one that was blurred afterwards.
    if (soft.roughness() < 2.3) return folds_a_pattern();
    // In a fine texture, the folded detail outweighs the picture and passes for a wider blur.
    const bool is_texture = soft.roughness() > 7.4 && sharp.roughness() > soft.roughness();
    if (is_texture && soft.unpredicted() > 0.6 && ratio > 3 && least_blur < 0.44) {
      return true;
    }
    // Widening a triangle adds a variance of 1/6 at most, and a cubic none. Where even the smooth
    // side is not predicted, it aliases too.
    if (least_blur > 0.21 || most_blur > 0.5 || unfiltered > 0.52) return false;
    if (unfiltered > 0.08 && folded > 2.5e-4) return true;
    // Halving, and a pattern that repeats, fold only into fine detail. Far more of that goes than
    // a blur of this width would take.
    const double beyond_blur = unfiltered > 0.007 ? 4.4 : 5.5;
    return unfiltered < 0.36 && excess > 0.0078 && ratio > 1.45 &&
           std::log(ratio) > beyond_blur * least_blur;
  }
};

}  // namespace

std::optional<Finding> find_softness(const Sides& sides, bool is_compressed) {
  constexpr double fewest_points = 32;
  const auto [a, b] = details_of(sides.tiles(Sides::grey, 4));
  // In a picture that was enlarged many times, the finest detail is only rounding.
  const auto [from_a, from_b] = std::pair(a.blurs()[2], -b.blurs()[2]);
  const bool is_widely_blurred = from_a * from_b > 0.25;
  const bool b_is_softer = is_widely_blurred ? from_a > 0 : b.fine.curve() < a.fine.curve();
  const Softness softness(b_is_softer ? a : b, b_is_softer ? b : a, sides);
  if (a.fine.points < fewest_points || !std::isfinite(softness.ratio)) return {};
  if (is_compressed && softness.least_blur < 0.06) return {};

  const std::string_view softer = b_is_softer ? "B" : "A";
  const std::string_view sharper = b_is_softer ? "A" : "B";
  if (softness.ratio > 1.1 && repeats_columns(sides, b_is_softer)) {
    return Finding{
        Cause::filter,
        concat(sharper, " repeats whole pixels, as nearest does, and ", softer, " interpolates."),
        "Give both sides the same mode."};
  }
  // Any detail "predicts" the difference from something unrelated, by being taken away.
  const bool is_unrelated =
      softness.excess > 0.05 && softness.least_blur < -0.2 && softness.ratio < 3;
  const bool is_slight = softness.ratio < 1.03 && softness.least_blur < 0.1;
  if (is_unrelated || is_slight || softness.comes_with(sides.motion)) return {};
  if (softness.is_noise()) {
    if (softness.ratio < 1.15) return {};
    return Finding{
        Cause::other,
        concat(sharper, " has fine detail that owes nothing to the picture, like noise."),
        "Check for dithering, augmentation, or lossy compression of one side."};
  }
  if (softness.is_antialiasing()) {
    return Finding{
        Cause::antialias,
        concat(softer, " is antialiased and ", sharper, " is not: ", softer, " is smoother, and ",
               sharper, " keeps fine detail that turns to jagged edges and moire."),
        "Turn antialiasing on, or off, for both. Pillow always applies it; OpenCV's linear and "
        "cubic never do; PyTorch, TensorFlow and ONNX have an antialias option."};
  }
  if (softness.least_blur > 0.3 || softness.ratio > 4) {
    return Finding{Cause::filter, concat(softer, " is blurred, or ", sharper, " is sharpened."),
                   "Look for a blur, a sharpening, or a resize to a smaller size and back."};
  }
  return Finding{
      Cause::filter, concat(softer, " is softer than ", sharper, ", as from another filter."),
      "Compare the filters: bilinear or bicubic, and the cubic's coefficient. When "
      "shrinking by less than half, or on a very smooth picture, antialiasing looks the same."};
}

}  // namespace halfpixel::causes
