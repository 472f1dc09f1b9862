// A vertical pass, with the steps before and after it.
#include <algorithm>
#include <utility>

#include "engine/ring.hpp"
#include "engine/stage.hpp"

namespace halfpixel {
namespace {

/// Of the upcoming input, what a vertical pass fetches if other steps follow it.
constexpr double vertical_share = 0.65;

/// The vertical pass, whose tail may need a kernel of its own.
struct Vertical {
  RowCombinerPtr body;
  RowCombinerPtr tail;
  /// Where the tail starts in a row: one place, or one for each channel if they are planes.
  std::vector<std::int64_t> tail_starts;
  std::int64_t planes_per_channel = 1;
  std::int64_t samples = 0;
  std::int64_t sample_bytes = 0;
  bool takes_whole_rows = false;

  /// Makes a tile of whole rows in pieces of `columns` samples. The first is shorter by `skew`.
  void run(Tile tile, std::int64_t plane, std::int64_t columns, std::int64_t skew) const {
    const std::int64_t split =
        tail ? tail_starts[plane / planes_per_channel % tail_starts.size()] : samples;
    std::byte* const row = tile.result;
    Upcoming upcoming = tile.upcoming;
    const auto make = [&](const RowCombiner& combiner, std::int64_t end, Upcoming part) {
      tile.samples = {tile.samples.end, end};
      tile.result = row + (tile.samples.begin * sample_bytes);
      tile.upcoming = part;
      combiner.run(tile);
    };
    // A narrow last piece joins its neighbour.
    for (std::int64_t end = columns - skew; !takes_whole_rows && end + 64 <= split; end += columns)
      make(*body, end, take_part(upcoming, ((split - 64 - end) / columns) + 2));
    if (split > 0) make(*body, split, upcoming);
    if (split < samples) make(*tail, samples, {});
  }
};

bool read_alike(const Taps& a, const Taps& b) {
  for (std::int64_t y = 0; y < a.outputs(); ++y) {
    if (!std::ranges::is_permutation(a[y], b[y], {}, &Tap::index, &Tap::index)) return false;
  }
  return true;
}

bool add_tail(Vertical& vertical, const Tail& tail, const Rows& rows) {
  const Shape& shape = rows.type.shape;
  const int rank = static_cast<int>(shape.size());
  const bool interleaved = tail.channel_axis == tail.width_axis + 1;
  if (tail.width_axis != rows.first_axis || tail.width_axis + (interleaved ? 2 : 1) != rank ||
      tail.channel_axis == rows.first_axis - 1) {
    return false;
  }
  const bool planar = tail.channel_axis != no_axis && !interleaved;
  const std::int64_t channels = planar ? shape[tail.channel_axis] : 1;
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    const std::int64_t start = (tail.start - channel + channels - 1) / channels;
    vertical.tail_starts.push_back(std::clamp<std::int64_t>(start, 0, vertical.samples));
  }
  if (planar) {
    vertical.planes_per_channel =
        split_at(std::span(shape).first(rows.first_axis - 1), tail.channel_axis).inner;
  }
  vertical.tail = make_row_combiner(tail.taps, tail.arithmetic, rows.type.dtype);
  return vertical.tail != nullptr;
}

class RingStage final : public Stage {
 public:
  RingStage(RingPlan plan, Vertical vertical, Chain after)
      : plan_(std::move(plan)), vertical_(std::move(vertical)), after_(std::move(after)) {}

  void add_names(std::vector<std::string>& names) const override {
    plan_.before.add_names(names);
    names.emplace_back(vertical_.body->name());
    after_.add_names(names);
  }

  [[nodiscard]] std::int64_t rows() const override {
    return plan_.planes * std::ssize(plan_.ranks);
  }

  void run(const Sweep& sweep) const override {
    const std::int64_t rows_per_plane = std::ssize(plan_.ranks);
    const Span share = sweep.rows;
    Ring ring(plan_, sweep);
    RowsOf<void> target(sweep.output, plan_.first_axis, sweep.output_skip);
    const std::int64_t batch = std::min(std::max(after_.batch(), plan_.tile_rows), share.size());
    const std::int64_t sum_stride =
        after_.empty() ? 0 : padded_row((vertical_.samples * vertical_.sample_bytes) + 64);
    const std::int64_t write_stride = target.is_dense() ? 0 : padded_row(target.row_bytes());
    WorkingParts<4> memory(ring.scratch_bytes(), batch * sum_stride, batch * write_stride,
                           after_.scratch_bytes(batch));
    const auto [ring_scratch, summed_rows, written_rows, scratch] = memory.starts();
    ring.use_scratch(ring_scratch);

    // Sums of rows that are read in place lie in their cache lines as those rows do.
    const std::int64_t skew =
        plan_.before.empty() ? bytes_into_line(sweep.input.data) / size_of(sweep.input.dtype) : 0;
    const std::int64_t sum_skew = skew * vertical_.sample_bytes % 64;
    std::array<Line, Chain::largest_batch> rows;
    std::array<std::byte*, Chain::largest_batch> places;
    std::int64_t plane = share.begin / rows_per_plane;
    std::int64_t y = share.begin % rows_per_plane;
    for (std::int64_t first = share.begin; first < share.end; first += batch) {
      const std::int64_t count = std::min(batch, share.end - first);
      for (std::int64_t k = 0; k < count;) {
        const std::int64_t together = std::min({plan_.tile_rows, count - k, rows_per_plane - y});
        std::byte* const place = target.address(plane, y);
        Tile tile{ring.rows_for(plane, y + together - 1),
                  {y, y + together},
                  {},
                  place,
                  target.row_stride(),
                  ring.upcoming(together, after_.empty() ? 1 : vertical_share)};
        if (!target.is_dense()) {
          tile.result = written_rows + (k * write_stride);
          tile.result_stride = write_stride;
        }
        if (!after_.empty()) {
          std::byte* const sums = summed_rows + (k * sum_stride) + sum_skew;
          for (std::int64_t row = 0; row < together; ++row) {
            rows[k + row] = {sums + (row * sum_stride), tile.result + (row * tile.result_stride),
                             first + k + row};
          }
          tile.result = sums;
          tile.result_stride = sum_stride;
        }
        for (std::int64_t row = 0; row < together && !target.is_dense(); ++row)
          places[k + row] = place + (row * target.row_stride());
        vertical_.run(tile, plane, plan_.tile_samples, skew);
        k += together;
        y += together;
        if (y == rows_per_plane) {
          y = 0;
          ++plane;
        }
      }
      if (!after_.empty())
        after_.run(
            {std::span(rows).first(count), scratch, ring.upcoming(count, 1 - vertical_share)});
      for (std::int64_t k = 0; k < count && !target.is_dense(); ++k)
        target.write(written_rows + (k * write_stride), places[k]);
    }
  }

 private:
  RingPlan plan_;
  Vertical vertical_;
  Chain after_;
};

/// `summed` is what the vertical pass makes.
StagePtr stage_of(std::span<const Step> leading, const TensorType& input, const Taps& taps,
                  Vertical vertical, std::span<const Step> trailing, const Rows& summed) {
  auto before = Chain::make(leading, {input, summed.first_axis});
  auto after = Chain::make(trailing, summed);
  if (!before || !after) return nullptr;
  const Rows held{type_after(leading, input), summed.first_axis};
  return std::make_unique<RingStage>(RingPlan(std::move(*before), taps, held, summed.samples()),
                                     std::move(vertical), std::move(*after));
}

/// Null unless one kernel does both the step at `second` and the one before.
StagePtr bilinear_stage(std::span<const Step> steps, std::size_t second, const TensorType& input,
                        int first_axis) {
  const auto* const a = std::get_if<Filter>(&steps[second - 1]);
  const auto* const b = std::get_if<Filter>(&steps[second]);
  if (a == nullptr || b == nullptr || a->taps.most_taps() > 2) return nullptr;
  const auto leading = steps.first(second - 1);
  RowCombinerPtr both = make_bilinear(*a, *b, {type_after(leading, input), first_axis});
  if (!both) return nullptr;
  const Rows summed{type_after(steps.first(second + 1), input), first_axis};
  return stage_of(leading, input, (a->axis < b->axis ? a : b)->taps,
                  {.body = std::move(both),
                   .samples = summed.samples(),
                   .sample_bytes = size_of(summed.type.dtype),
                   .takes_whole_rows = true},
                  steps.subspan(second + 1), summed);
}

}  // namespace

StagePtr make_ring_stage(std::span<const Step> steps, std::size_t position, const TensorType& input,
                         int first_axis) {
  for (const std::size_t second : {position, position + 1}) {
    if (second == 0 || second == steps.size()) continue;
    if (StagePtr stage = bilinear_stage(steps, second, input, first_axis)) return stage;
  }
  std::span<const Step> leading = steps.first(position);
  const Rows ring{type_after(leading, input), first_axis};
  const Rows summed{type_after(steps[position], ring.type), first_axis};
  Vertical vertical{.samples = summed.samples(), .sample_bytes = size_of(summed.type.dtype)};
  const Taps* taps = nullptr;
  std::vector<Step> spread;
  if (const auto* filter = std::get_if<Filter>(&steps[position])) {
    taps = &filter->taps;
    vertical.body = make_row_combiner(*taps, filter->arithmetic, ring.type.dtype);
    if (filter->tail &&
        !(read_alike(*taps, filter->tail->taps) && add_tail(vertical, *filter->tail, ring))) {
      return nullptr;
    }
  } else if (const auto* joint = std::get_if<Joint>(&steps[position])) {
    spread.assign(leading.begin(), leading.end());
    vertical.body = make_cells(*joint, ring.type, &spread);
    vertical.takes_whole_rows = joint->axes.size() == 2;
    taps = &std::ranges::find(joint->axes, first_axis - 1, &Joint::Axis::axis)->taps;
    leading = spread;
  }
  if (!vertical.body) return nullptr;
  return stage_of(leading, input, *taps, std::move(vertical), steps.subspan(position + 1), summed);
}

}  // namespace halfpixel
