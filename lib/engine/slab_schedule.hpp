#pragma once

#include "engine/bands.hpp"
#include "engine/schedule.hpp"

namespace halfpixel {

/// Runs a spline on a large volume without holding its coefficients whole. All threads work on one
/// slab of planes at a time, from the last to the first; see kernels/slab_prefilter.hpp.
class SlabSchedule final : public Composite {
 public:
  /// Null unless the first steps are those of such a spline: pads, prefilters and their sums.
  static std::shared_ptr<const SlabSchedule> make(std::span<const Step> steps,
                                                  const TensorType& input);

  /// How many steps it stands for.
  [[nodiscard]] std::size_t steps() const { return steps_; }

  void add_names(std::vector<std::string>& names) const override;
  [[nodiscard]] double work() const override { return work_; }
  void run(const View& input, const MutableView& output, int threads) const override;

 private:
  class Planes;
  class BandFeed;

  bool take_opening(std::span<const Step> steps, const TensorType& input);
  bool take_sums(std::span<const Step> steps);
  bool cut_slabs(const Taps& taps);

  void load(const View& input, std::int64_t index, const MutableView& plane) const;
  void sum(const Planes& planes, Span rows, const MutableView& output, Share share) const;

  std::size_t steps_ = 0;
  double work_ = 0;
  /// Its axis counts the planes. Those before it have length 1.
  SplinePrefilter across_;
  TensorType coefficients_;
  /// The input's plane for each of theirs.
  Gather sources_;
  /// Makes a plane of float64.
  std::optional<Schedule> opening_;
  /// The prefilters within a plane, which come before and after the one across.
  std::vector<Step> before_;
  std::vector<Step> after_;
  std::vector<Band> bands_;
  std::vector<Span> slabs_;
  /// The output planes that can be made once each slab is finished.
  std::vector<Span> outputs_;
  /// The most planes that these read.
  std::int64_t held_ = 0;
};

}  // namespace halfpixel
