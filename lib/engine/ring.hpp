// The source rows of a vertical pass. Each thread sweeps down its own band of output rows, and
// keeps just the rows that the filter spans in a ring.
#pragma once

#include "engine/rows.hpp"

namespace halfpixel {

/// What all threads' rings share.
struct RingPlan {
  static constexpr std::int64_t most_tile_rows = Chain::largest_batch;

  /// `held` is what `steps_before` makes of the input, and what the taps read.
  RingPlan(Chain steps_before, const Taps& taps, const Rows& held, std::int64_t output_samples);

  Chain before;
  int first_axis;
  std::int64_t planes;
  std::int64_t rows_per_plane;
  std::int64_t row_bytes;

  /// The rows of a plane that any output reads. A row's rank is its place among them.
  std::vector<std::int32_t> demanded;
  /// For each output, from the first rank that it or a later one reads to the last read so far.
  std::vector<Span> ranks;

  /// Neighbouring outputs read much the same rows. Making a tile of them together, narrow enough
  /// for the L1 cache, fetches each source sample once rather than once for each tap.
  std::int64_t tile_rows = most_tile_rows;
  std::int64_t tile_samples;
  /// The most source rows that one tile reads.
  std::int64_t tile_sources;
};

/// Keeps a table of rows, by their index in the plane, filled as far as an output needs.
/// A position counts the demanded rows through all planes, so that a batch can span planes.
class Ring {
 public:
  Ring(const RingPlan& plan, const Sweep& sweep);

  [[nodiscard]] std::int64_t scratch_bytes() const { return part_ends().back(); }
  void use_scratch(std::byte* scratch);

  /// Valid for the tile that ends with this output. Outputs must come in order.
  const std::byte* const* rows_for(std::int64_t plane, std::int64_t output);
  /// Where rows are read in place: the next ones that were not yet handed out, about `share` of
  /// those that so many outputs use up.
  Upcoming upcoming(std::int64_t outputs, double share);

 private:
  struct Cursor {
    std::int64_t position;
    std::int64_t plane;
    std::int64_t rank;
    std::int64_t slot;
  };

  void advance(Cursor& cursor) const;
  Upcoming ahead(const Cursor& cursor, std::int64_t skipped, std::int64_t count);
  [[nodiscard]] std::byte* slot(const Cursor& cursor) const;
  [[nodiscard]] std::int64_t read_stride() const;
  [[nodiscard]] std::array<std::int64_t, 5> part_ends() const;
  void make_batch();

  const RingPlan& plan_;
  SourceRows source_;
  std::int64_t per_plane_;
  std::int64_t end_;
  /// The next row to enter the table, and the next to be computed into a slot.
  Cursor listing_;
  Cursor making_;
  /// How many rows beyond the table `upcoming` has handed out.
  std::int64_t fetched_ = 0;
  std::int64_t batch_;
  /// The source's own rows serve, so there are no slots.
  bool in_place_;
  std::int64_t slots_;
  const std::byte** table_ = nullptr;
  std::byte* ring_ = nullptr;
  std::byte* read_rows_ = nullptr;
  std::byte* chain_scratch_ = nullptr;
};

}  // namespace halfpixel
