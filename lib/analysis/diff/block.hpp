// A small part of a picture or a volume, and the filters that the detectors read it through.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace halfpixel::causes {

/// Slices, rows and columns.
using Triple = std::array<std::int64_t, 3>;

struct Block {
  Triple size{};
  std::vector<double> values;

  [[nodiscard]] Triple strides() const { return {size[1] * size[2], size[2], 1}; }
};

/// The same part of A and of B. The outer `halo` samples are there for filters to read.
struct BlockPair {
  Block a;
  Block b;
  Triple halo{};
  /// Where each sample lies along its axis of the whole array, from -0.5 to 0.5.
  std::array<std::vector<double>, 3> places;

  /// The strides, with zero for an axis that has no halo, so that its differences vanish.
  [[nodiscard]] Triple steps() const;

  /// Calls `visit(offset, index)` for the samples inside the halo. Along an axis that is not short,
  /// it takes only every so many.
  template <class Visit>
  void for_each_inside(Triple by, const Visit& visit) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (a.size[axis] - (2 * halo[axis]) < (a.size[0] > 1 ? 8 : 12)) by[axis] = 1;
    }
    for (std::int64_t z = halo[0]; z < a.size[0] - halo[0]; z += by[0]) {
      for (std::int64_t y = halo[1]; y < a.size[1] - halo[1]; y += by[1]) {
        for (std::int64_t x = halo[2]; x < a.size[2] - halo[2]; x += by[2]) {
          visit((((z * a.size[1]) + y) * a.size[2]) + x, Triple{z, y, x});
        }
      }
    }
  }
};

/// For each output, one source to copy, or six with their weights.
struct WeightedSources {
  std::int64_t count = 1;
  std::vector<std::int64_t> sources;
  std::vector<double> weights;
};

/// Interpolates at the positions with a quintic, or just picks if they are all whole. Sources
/// beyond an axis of this length are clamped.
WeightedSources interpolation_at(const std::vector<double>& positions, std::int64_t length);

Block resampled(const Block& block, int axis, const WeightedSources& taps);

/// Through a binomial filter of variance 1, which hides most aliasing. It uses up 2 of the halo.
BlockPair smoothed(BlockPair pair);

inline double slope_at(const double* at, std::int64_t step) {
  return ((8 * (at[step] - at[-step])) - (at[2 * step] - at[-2 * step])) / 12;
}
inline double curve_at(const double* at, std::int64_t step) {
  return at[-step] - (2 * at[0]) + at[step];
}
/// The curve along `second` of the curve along `first`.
inline double ripple_at(const double* at, std::int64_t first, std::int64_t second) {
  return curve_at(at - second, first) - (2 * curve_at(at, first)) + curve_at(at + second, first);
}

}  // namespace halfpixel::causes
