#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/reference.hpp"

namespace halfpixel {

class Feed;

/// What one thread asks of a stage. The views may have any strides.
struct Sweep {
  const View& input;
  /// Where it is given, the rows come from it, and `input` only has their shape.
  Feed* feed;
  const MutableView& output;
  /// The bytes by which the output's memory starts after the tensor's first row.
  std::int64_t output_skip;
  /// The rows to make, counted through all planes.
  Span rows;
};

/// Consecutive steps that run in one sweep over a tensor's rows.
class Stage {
 public:
  virtual ~Stage() = default;
  virtual void run(const Sweep& sweep) const = 0;
  /// How many rows the output has.
  [[nodiscard]] virtual std::int64_t rows() const = 0;
  /// Whether it reads its input in one sweep, which may then come from a Feed.
  [[nodiscard]] virtual bool takes_feed() const { return true; }
  virtual void add_names(std::vector<std::string>& names) const = 0;
};

using StagePtr = std::unique_ptr<Stage>;

// These return null if a step has no vector kernel.

/// Steps within rows, which are made of the axes from `first_axis` on. A first step that is a
/// Gather may instead pick whole rows.
StagePtr make_picking_stage(std::span<const Step> steps, const TensorType& input, int first_axis);

/// Steps within rows, but for the one at `position`, which sums rows that a ring holds.
StagePtr make_ring_stage(std::span<const Step> steps, std::size_t position, const TensorType& input,
                         int first_axis);

/// Steps are fused only while a few rows still fit the cache.
inline constexpr std::int64_t largest_fused_row = 1 << 20;

/// Whichever of the two suits the steps, of which none is a view. Null if they make no one sweep.
StagePtr fuse_whole_rows(std::span<const Step> steps, const TensorType& input);
/// The same, in bands if the rows are large planes.
StagePtr fuse(std::span<const Step> steps, const TensorType& input);

}  // namespace halfpixel
