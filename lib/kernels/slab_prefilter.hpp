// A spline's prefilter across planes, of which only one slab is in memory at a time.
#pragma once

#include <span>

#include "core/share.hpp"
#include "kernels/spline.hpp"

namespace halfpixel {

/// Keeps the plane that each recursion carries over each border between slabs. A slab can then be
/// taken through that recursion again at any time, and gets the same bits as in the whole volume.
class SlabPrefilter {
 public:
  struct Visit {
    std::int64_t slab;
    /// How many recursions the slab goes through. Forward and backward ones alternate.
    int recursions;
    /// Its samples are then added to the start of the next one.
    bool adds_to_start;
    /// It then holds coefficients.
    bool finishes;
  };

  /// Whether the step can be done in slabs, along an axis of this length.
  static bool takes(const SplinePrefilter& step, std::int64_t length);
  /// The thickness that takes least memory.
  static std::int64_t best_thickness(const SplinePrefilter& step, std::int64_t length);

  /// The slabs lie side by side from plane 0 on, and each has two planes or more.
  SlabPrefilter(const SplinePrefilter& step, std::span<const Span> slabs, std::int64_t samples);

  /// In the order in which they must be made. The last slab is the first to be finished.
  [[nodiscard]] std::vector<Visit> visits() const;

  /// Works in place on the slab's planes, which hold its samples as float64. Each is aligned to 64
  /// bytes, and has room up to a multiple of that.
  void run(const Visit& visit, std::span<std::byte* const> planes, Share share);

 private:
  class Columns;

  /// What a recursion carries over the border before a slab.
  std::byte* carried(int recursion, std::int64_t slab);
  void run_forward(int recursion, std::int64_t slab, const Columns& columns);
  void run_backward(int recursion, std::int64_t slab, const Columns& columns);
  void add_to_start(int recursion, std::int64_t slab, const Columns& columns);

  spline::Prefilter prefilter_;
  int recursions_;
  std::span<const Span> slabs_;
  /// In a plane.
  std::int64_t bundles_;
  Tensor carried_;
};

}  // namespace halfpixel
