// Two arrays of one shape, read through the corrections that have been found so far. Detectors look
// at a few dozen tiles of them, so a diagnosis takes about as long for any size.
#pragma once

#include <cmath>
#include <span>

#include "analysis/diff/block.hpp"
#include "analysis/measure/planes.hpp"
#include "analysis/measure/samples.hpp"
#include "core/element.hpp"

namespace halfpixel::causes {

/// How far B's content lies behind, below and right of A's.
struct Motion {
  /// At the centre.
  std::array<double, 3> offset{};
  /// How much more it is at the end of the axis than at its start.
  std::array<double, 3> growth{};

  /// The largest distance that it moves any sample along an axis.
  [[nodiscard]] double reach(int axis) const {
    return std::abs(offset[axis]) + (std::abs(growth[axis]) / 2);
  }
  [[nodiscard]] double reach() const;
  /// Undoing it takes no interpolation.
  [[nodiscard]] bool is_whole() const;
};

/// One channel of one side.
struct SideChannel {
  /// Its place in the array.
  std::int64_t index = 0;
  /// Values beyond these, and NaN, are wild: tiles hold a neighbour's value in their place.
  ValueRange fences{};
  /// Of the others.
  double mean = 0;
  double spread = 0;
  ValueRange held{};
  /// The step of a type or of a scaled byte: what rounding can change.
  double type_step = 0;
  double lattice_step = 0;

  /// A value is read as gain * value + offset, within the limits.
  double gain = 1;
  double offset = 0;
  ValueRange limits{-HUGE_VAL, HUGE_VAL};

  [[nodiscard]] double corrected(double value) const {
    const double free = (gain * value) + offset;
    const double raised = free < limits.lowest ? limits.lowest : free;
    return raised > limits.highest ? limits.highest : raised;
  }
};

struct Side {
  Planes planes;
  /// All of them, or some of very many.
  std::vector<SideChannel> channels;
};

/// Where a sample of the arrays is taken.
struct Spot {
  std::int64_t item = 0;
  /// Its place in the grid of spots, and from 0 to 1 along each axis.
  Triple cell{};
  std::array<double, 3> at{};

  /// A deep border does not reach it.
  [[nodiscard]] bool is_central() const;
};

class Sides {
 public:
  /// Stands for the mean of all channels.
  static constexpr int grey = -1;

  Sides(const View& first, const View& second, std::string_view layout);

  Side a;
  Side b;
  Motion motion;
  /// The step of the coarser side's values as they are read. Zero where there is none.
  [[nodiscard]] double quantum() const;

  [[nodiscard]] const Triple& lengths() const { return lengths_; }
  /// Whether the axis is long enough to see a shift or a filter along it.
  [[nodiscard]] bool is_spatial(int axis) const { return lengths_[axis] >= 6; }
  [[nodiscard]] int spatial_axes() const;
  [[nodiscard]] const std::vector<Spot>& spots() const { return spots_; }
  /// How much is flat on both sides at the start and the end of an axis, as padding is. Tiles avoid
  /// it.
  [[nodiscard]] const std::array<std::int64_t, 2>& margins(int axis) const {
    return margins_[axis];
  }
  /// Some items of a batch hardly differ, and have no tiles.
  [[nodiscard]] bool skips_items() const { return skips_items_; }
  [[nodiscard]] const Triple& cells() const { return cells_; }
  [[nodiscard]] int channels() const { return static_cast<int>(a.channels.size()); }
  /// A's standard deviation, over all channels.
  [[nodiscard]] double spread() const;

  /// The correlation of smoothed tiles that chance would not give, under that motion.
  [[nodiscard]] double telling_correlation(const Motion& by) const;
  /// Whether enough of the arrays overlaps under that motion.
  [[nodiscard]] bool can_move(const Motion& by) const;
  /// The tile at a spot. Each side moves half of the way, so that neither gets softer than the
  /// other.
  [[nodiscard]] BlockPair tile(const Spot& spot, int channel, const Triple& halo) const;
  /// Every spot's, with that halo along the spatial axes.
  [[nodiscard]] std::vector<BlockPair> tiles(int channel, std::int64_t halo) const;

  /// A side's whole grey, unmoved, as the means of `cells` by `cells` parts. It needs that many
  /// columns.
  [[nodiscard]] Block thumbnail(const Side& side, std::int64_t cells) const;

  /// With fewer spots, if it has plenty: enough for a mean.
  [[nodiscard]] Sides thinned() const;
  /// Each channel has about the same mean and spread on both sides, as they were given.
  [[nodiscard]] bool keeps_means() const;

  /// With each channel at a mean of 0 and a spread of up to 1. Their grey is then the same for any
  /// range and any order of channels.
  [[nodiscard]] Sides standardised() const;

 private:
  [[nodiscard]] Block read(const Side& side, std::int64_t item, int channel, const Triple& first,
                           const Triple& size) const;
  [[nodiscard]] std::int64_t inner_length(int axis) const {
    return lengths_[axis] - margins_[axis][0] - margins_[axis][1];
  }
  void find_margins();
  void choose_spots();

  Triple lengths_{};
  std::array<std::array<std::int64_t, 2>, 3> margins_{};
  bool skips_items_ = false;
  Triple cells_{};
  Triple tile_size_{};
  std::vector<Spot> spots_;
  bool differs_erratically_ = false;
};

}  // namespace halfpixel::causes
