#include <algorithm>

#include "engine/rows.hpp"
#include "engine/stage.hpp"
#include "kernels/tables.hpp"

namespace halfpixel {
namespace {

class PickingStage final : public Stage {
 public:
  PickingStage(Chain chain, const Gather* gather, const Rows& picked)
      : chain_(std::move(chain)),
        first_axis_(picked.first_axis),
        rows_per_plane_(first_axis_ == 0 ? 1 : picked.type.shape[first_axis_ - 1]),
        rows_(element_count(picked.type.shape) / picked.samples()),
        source_rows_(gather == nullptr ? rows_per_plane_ : std::ranges::max(gather->indices) + 1) {
    if (gather == nullptr) return;
    picks_ = gather->indices;
    if (std::ranges::min(picks_) == Gather::outside) fill_ = fill_row(*gather, picked);
  }

  void add_names(std::vector<std::string>& names) const override {
    if (!picks_.empty()) names.emplace_back("picked_rows");
    chain_.add_names(names);
  }

  [[nodiscard]] std::int64_t rows() const override { return rows_; }

  void run(const Sweep& sweep) const override {
    const Span share = sweep.rows;
    SourceRows source(sweep, first_axis_);
    RowsOf<void> target(sweep.output, first_axis_, sweep.output_skip);
    // Short rows come in larger batches, to spread the cost of a call.
    const std::int64_t batch =
        std::min(std::max(chain_.batch(), source.row_bytes() < 1024 ? Chain::largest_batch : 1),
                 share.size());
    const std::int64_t read_stride = source.is_in_place() ? 0 : padded_row(source.row_bytes());
    const std::int64_t write_stride = target.is_dense() ? 0 : padded_row(target.row_bytes());
    WorkingParts<4> memory(source.scratch_bytes(), batch * read_stride, batch * write_stride,
                           chain_.scratch_bytes(batch));
    const auto [end_copy, read_rows, written_rows, scratch] = memory.starts();
    source.use_scratch(end_copy);

    std::array<Line, Chain::largest_batch> rows;
    std::array<std::byte*, Chain::largest_batch> places;
    std::int64_t plane = share.begin / rows_per_plane_;
    std::int64_t y = share.begin % rows_per_plane_;
    for (std::int64_t first = share.begin; first < share.end; first += batch) {
      const std::int64_t count = std::min(batch, share.end - first);
      for (std::int64_t k = 0; k < count;) {
        const std::int64_t end = std::min(count, k + rows_per_plane_ - y);
        const std::int64_t stride = target.row_stride();
        const std::int32_t* const picks = picks_.empty() ? nullptr : picks_.data();
        const auto list = [&](bool is_dense, auto input_of) {
          for (std::byte* place = target.address(plane, y); k < end; ++k, ++y, place += stride) {
            places[k] = place;
            rows[k] = {input_of(picks == nullptr ? y : picks[y]),
                       is_dense ? place : written_rows + (k * write_stride), first + k};
          }
        };
        // Listing a short row must cost less than making it, so the usual case has no decisions.
        if (fill_.empty() && target.is_dense() && source.is_safe_in_place(plane, source_rows_)) {
          list(true, [start = source.address(plane, 0), step = source.row_stride()](
                         std::int64_t pick) { return start + (pick * step); });
        } else {
          list(target.is_dense(), [&](std::int64_t pick) {
            return pick == Gather::outside ? fill_.data()
                                           : source.get(plane, pick, read_rows + (k * read_stride));
          });
        }
        if (y == rows_per_plane_) {
          y = 0;
          ++plane;
        }
      }
      if (chain_.empty()) {
        for (std::int64_t k = 0; k < count; ++k) target.write(rows[k].input, places[k]);
        continue;
      }
      const bool continues = picks_.empty() && first + count < share.end;
      chain_.run({std::span(rows).first(count), scratch,
                  continues ? source.rows_from(plane, y, count) : Upcoming{}});
      for (std::int64_t k = 0; k < count && !target.is_dense(); ++k)
        target.write(rows[k].output, places[k]);
    }
  }

 private:
  Chain chain_;
  int first_axis_;
  std::int64_t rows_per_plane_;
  std::int64_t rows_;
  /// Of a plane, up to the last that is read.
  std::int64_t source_rows_;
  /// Empty if every row is taken in turn.
  std::vector<std::int32_t> picks_;
  std::vector<std::byte> fill_;
};

}  // namespace

StagePtr make_picking_stage(std::span<const Step> steps, const TensorType& input, int first_axis) {
  Rows picked{input, first_axis};
  const auto* gather = std::get_if<Gather>(&steps.front());
  if (gather != nullptr && gather->axis < first_axis) {
    const bool fills = std::ranges::min(gather->indices) == Gather::outside;
    if (fills && gather->fill.size() > 1 && gather->channel_axis < first_axis) return nullptr;
    picked.type = type_after(steps.front(), input);
    steps = steps.subspan(1);
  } else {
    gather = nullptr;
  }
  auto chain = Chain::make(steps, picked);
  if (!chain) return nullptr;
  return std::make_unique<PickingStage>(std::move(*chain), gather, picked);
}

}  // namespace halfpixel
