#include "engine/ring.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/limits.hpp"

namespace halfpixel {
namespace {

void rank_rows(RingPlan& plan, const Taps& taps) {
  check_limit("the table of rows", static_cast<double>(plan.rows_per_plane * sizeof(std::byte*)),
              working_limit());
  std::vector<std::int32_t> rank_of(plan.rows_per_plane, -1);
  plan.ranks.resize(taps.outputs());
  for (std::int64_t y = 0; y < taps.outputs(); ++y) {
    Span rows{plan.rows_per_plane, 0};
    for (const Tap& tap : taps[y]) {
      rank_of[tap.index] = 0;
      rows = {std::min<std::int64_t>(rows.begin, tap.index),
              std::max<std::int64_t>(rows.end, tap.index + 1)};
    }
    plan.ranks[y] = rows;
  }
  plan.demanded.reserve(std::min(plan.rows_per_plane, std::ssize(taps.all())));
  for (std::int32_t row = 0; row < plan.rows_per_plane; ++row) {
    if (rank_of[row] < 0) continue;
    rank_of[row] = static_cast<std::int32_t>(plan.demanded.size());
    plan.demanded.push_back(row);
  }
  std::int64_t end = 0;
  for (Span& rows : plan.ranks)
    rows.end = end = std::max<std::int64_t>(end, rank_of[rows.end - 1] + 1);
  std::int64_t begin = end;
  for (Span& rows : std::views::reverse(plan.ranks))
    rows.begin = begin = std::min<std::int64_t>(begin, rank_of[rows.begin]);
}

/// The most rows that so many neighbouring outputs read.
std::int64_t most_read(const std::vector<Span>& ranks, std::int64_t outputs) {
  std::int64_t most = 0;
  for (std::int64_t y = 0; y < std::ssize(ranks); ++y) {
    most = std::max(most, ranks[std::min(y + outputs, std::ssize(ranks)) - 1].end - ranks[y].begin);
  }
  return most;
}

}  // namespace

RingPlan::RingPlan(Chain steps_before, const Taps& taps, const Rows& held,
                   std::int64_t output_samples)
    : before(std::move(steps_before)),
      first_axis(held.first_axis),
      planes(split_at(held.type.shape, first_axis - 1).outer),
      rows_per_plane(held.type.shape[first_axis - 1]),
      row_bytes(held.samples() * size_of(held.type.dtype)) {
  constexpr std::int64_t tile_bytes = 20 * 1024;
  constexpr std::int64_t ring_bytes = 256 * 1024;
  rank_rows(*this, taps);
  const std::int64_t for_one = most_read(ranks, 1);
  // Short rows come in larger tiles, to spread the cost of a call.
  while (tile_rows > 8 && tile_rows * output_samples > 20000) tile_rows /= 2;
  while (most_read(ranks, tile_rows) > std::max(ring_bytes / row_bytes, 2 * for_one))
    tile_rows /= 2;
  tile_sources = most_read(ranks, tile_rows);
  const bool shares_rows = 4 * tile_sources < 3 * tile_rows * for_one;
  const std::int64_t pieces = shares_rows ? (tile_sources * row_bytes / tile_bytes) + 1 : 1;
  tile_samples = std::max<std::int64_t>(((output_samples / pieces) + 64) / 64 * 64, 256);
}

Ring::Ring(const RingPlan& plan, const Sweep& sweep)
    : plan_(plan), source_(sweep, plan.first_axis), per_plane_(std::ssize(plan.demanded)) {
  const Span outputs = sweep.rows;
  const std::int64_t rows = std::ssize(plan.ranks);
  const std::int64_t plane = outputs.begin / rows;
  const std::int64_t rank = plan.ranks[outputs.begin % rows].begin;
  listing_ = making_ = {(plane * per_plane_) + rank, plane, rank, 0};
  const std::int64_t last = outputs.end - 1;
  end_ = (last / rows * per_plane_) + plan.ranks[last % rows].end;
  batch_ = std::min(plan.before.batch(), end_ - making_.position);
  in_place_ = plan.before.empty() && source_.is_in_place();
  slots_ = in_place_ ? 0 : plan.tile_sources + batch_ - 1;
}

std::array<std::int64_t, 5> Ring::part_ends() const {
  return ends_of(plan_.rows_per_plane * std::int64_t{sizeof(std::byte*)}, source_.scratch_bytes(),
                 slots_ * padded_row(plan_.row_bytes), batch_ * read_stride(),
                 plan_.before.scratch_bytes(batch_));
}

void Ring::use_scratch(std::byte* scratch) {
  const auto ends = part_ends();
  table_ = reinterpret_cast<const std::byte**>(scratch);
  source_.use_scratch(scratch + ends[0]);
  ring_ = scratch + ends[1];
  read_rows_ = scratch + ends[2];
  chain_scratch_ = scratch + ends[3];
}

const std::byte* const* Ring::rows_for(std::int64_t plane, std::int64_t output) {
  const std::int64_t needed = (plane * per_plane_) + plan_.ranks[output].end;
  while (!in_place_ && making_.position < needed) make_batch();
  for (; listing_.position < needed; advance(listing_)) {
    fetched_ = std::max<std::int64_t>(fetched_ - 1, 0);
    const std::int32_t row = plan_.demanded[listing_.rank];
    table_[row] = in_place_ ? source_.get(listing_.plane, row, nullptr) : slot(listing_);
  }
  return table_;
}

Upcoming Ring::upcoming(std::int64_t outputs, double share) {
  if (!in_place_) return {};
  const auto count = static_cast<std::int64_t>(
      std::ceil(share * static_cast<double>(outputs * per_plane_) / std::ssize(plan_.ranks)));
  // Rounding up must not run further and further ahead.
  if (fetched_ * share > 2 * count) return {};
  return ahead(listing_, std::exchange(fetched_, fetched_ + count), count);
}

void Ring::advance(Cursor& cursor) const {
  ++cursor.position;
  if (++cursor.slot == slots_) cursor.slot = 0;
  if (++cursor.rank < per_plane_) return;
  cursor.rank = 0;
  ++cursor.plane;
}

/// The source of `count` rows after a cursor, unless much of what lies among them goes unread.
Upcoming Ring::ahead(const Cursor& cursor, std::int64_t skipped, std::int64_t count) {
  if (cursor.plane >= plan_.planes || 4 * per_plane_ < 3 * plan_.rows_per_plane) return {};
  const auto rows = [&](std::int64_t ranks) { return ranks * plan_.rows_per_plane / per_plane_; };
  return source_.rows_from(cursor.plane, plan_.demanded[cursor.rank] + rows(skipped), rows(count));
}

std::byte* Ring::slot(const Cursor& cursor) const {
  return ring_ + (cursor.slot * padded_row(plan_.row_bytes));
}

std::int64_t Ring::read_stride() const {
  return source_.is_in_place() ? 0 : padded_row(source_.row_bytes());
}

void Ring::make_batch() {
  std::array<Line, Chain::largest_batch> rows;
  const std::int64_t count = std::min(batch_, end_ - making_.position);
  for (std::int64_t k = 0; k < count; ++k, advance(making_)) {
    const std::int32_t row = plan_.demanded[making_.rank];
    std::byte* const buffer =
        plan_.before.empty() ? slot(making_) : read_rows_ + (k * read_stride());
    rows[k] = {source_.get(making_.plane, row, buffer), slot(making_),
               (making_.plane * plan_.rows_per_plane) + row};
  }
  plan_.before.run({std::span(rows).first(count), chain_scratch_, ahead(making_, 0, count)});
}

}  // namespace halfpixel
