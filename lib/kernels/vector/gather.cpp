// Picks along a line. Every element type is just bytes here.
#include <bit>
#include <numeric>

#include "kernels/factories.hpp"
#include "kernels/tables.hpp"
#include "kernels/vector/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector/gather.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vector/lanes.hpp"

#if HALFPIXEL_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace halfpixel::HWY_NAMESPACE {
namespace {

/// Bytes that are copied together, from the input or from the fill.
struct Run {
  std::int64_t from;
  std::int64_t to;
  std::int64_t bytes;
};

struct Picks {
  std::vector<Run> copies;
  /// Their `from` is unused.
  std::vector<Run> fills;
  /// A whole output line of fill values, if any are needed.
  std::vector<std::byte> fill;
  std::int64_t input_bytes = 0;
  std::int64_t output_bytes = 0;
};

/// A line is made of the axes from `first_axis` on.
Picks list_picks(const Gather& gather, const TensorType& type, int first_axis) {
  const auto [outer, length, inner] =
      split_at(std::span(type.shape).subspan(first_axis), gather.axis - first_axis);
  const std::int64_t pixel = inner * size_of(type.dtype);
  Picks picks;
  picks.input_bytes = outer * length * pixel;
  for (std::int64_t group = 0; group < outer; ++group) {
    for (const std::int32_t index : gather.indices) {
      const bool fills = index == Gather::outside;
      const Run run{fills ? picks.output_bytes : ((group * length) + index) * pixel,
                    picks.output_bytes, pixel};
      auto& runs = fills ? picks.fills : picks.copies;
      if (!runs.empty() && runs.back().from + runs.back().bytes == run.from &&
          runs.back().to + runs.back().bytes == run.to) {
        runs.back().bytes += pixel;
      } else {
        runs.push_back(run);
      }
      picks.output_bytes += pixel;
    }
  }
  if (!picks.fills.empty()) picks.fill = fill_row(gather, {type_after(gather, type), first_axis});
  return picks;
}

/// For wide pixels, long runs, and picks too far apart to shuffle. A block of a fixed size is
/// cheaper than a call, and what it spills is written again later.
template <std::int64_t block>
class CopiedRuns final : public LineKernel {
 public:
  explicit CopiedRuns(Picks picks) : picks_(std::move(picks)) {
    traits_ = {"copied_runs", picks_.input_bytes, picks_.output_bytes, lines_at_once};
    blocks_.reserve(picks_.copies.size());
    std::erase_if(picks_.copies, [&](const Run& run) {
      if (run.bytes > 4 * block || run.to + run.bytes + block > picks_.output_bytes) return false;
      for (std::int64_t at = 0; at < run.bytes; at += block)
        blocks_.push_back({run.from + at, run.to + at});
      return true;
    });
  }

  void run(const Batch& batch) const noexcept override {
    const bool is_full = std::ssize(batch.lines) == lines_at_once;
    if (is_full) copy_blocks(filled_batch<lines_at_once>(batch));
    for (const Line& line : batch.lines) {
      if (!is_full) copy_blocks(std::array{line});
      for (const Run run : picks_.copies)
        std::memcpy(line.output + run.to, line.input + run.from, run.bytes);
      for (const Run run : picks_.fills)
        std::memcpy(line.output + run.to, &picks_.fill[run.to], run.bytes);
    }
  }

 private:
  static constexpr int lines_at_once = block == 8 ? 4 : 2;

  struct Block {
    std::int64_t from;
    std::int64_t to;
  };

  template <std::size_t count>
  HWY_INLINE void copy_blocks(const std::array<Line, count> lines) const {
    for (const auto [from, to] : blocks_) {
      for (const Line& line : lines) std::memcpy(line.output + to, line.input + from, block);
    }
  }

  /// Its copies are those that no block makes.
  Picks picks_;
  std::vector<Block> blocks_;
};

/// Each window of the output is shuffled together in a few rounds, from a window of input each:
///
///   round 0:  a b c d ...   shuffle:  0 0 1 - -      a a b . .
///   round 1:  q r s t ...   shuffle:  - - - 0 1  ->  . . . q r   or'ed together
class ShuffledPicks final : public LineKernel {
 public:
  static LineKernelPtr make(const Picks& picks) {
    const std::int64_t bytes = picks.output_bytes;
    if (!picks.fills.empty() || bytes < vector_bytes ||
        std::max(bytes, picks.input_bytes) > longest_shuffled_line ||
        std::ssize(picks.copies) * vector_bytes < bytes ||
        picks.copies.back().from - picks.copies.front().from >
            std::ssize(picks.copies) * window_bytes) {
      return nullptr;
    }
    std::vector<std::int32_t> sources(bytes);
    for (const Run& run : picks.copies) {
      std::iota(&sources[run.to], &sources[run.to] + run.bytes,
                static_cast<std::int32_t>(run.from));
    }
    std::unique_ptr<ShuffledPicks> kernel(new ShuffledPicks(picks));
    for (std::int64_t next = 0; next < bytes; next += vector_bytes)
      kernel->add_vector(&sources[std::min(next, bytes - vector_bytes)]);
    // Loading a window costs about as much as copying a run.
    if (kernel->offsets_.size() * windows > picks.copies.size() * (windows == 1 ? 1 : 2))
      return nullptr;
    if (kernel->has_one_round()) {
      // Short lines come in larger batches, to spread the cost of a call.
      kernel->traits_.batch =
          std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(16384 / bytes, 1, 32));
    }
    return kernel;
  }

  void run(const Batch& batch) const noexcept override {
    if (has_one_round()) {
      run_in_turn(batch.lines);
    } else {
      run_side_by_side(filled_batch<lines_at_once>(batch));
    }
  }

 private:
  static constexpr int lines_at_once = 4;

  struct alignas(vector_bytes) Shuffle {
    std::array<std::uint8_t, vector_bytes> bytes;
  };

  [[nodiscard]] bool has_one_round() const { return offsets_.size() == rounds_.size(); }

  /// With so little to compute, stores set the pace, and few streams of them are the fastest.
  /// A row that is repeated is shuffled once.
  void run_in_turn(std::span<const Line> lines) const {
    for (std::size_t k = 0; k < lines.size(); ++k) {
      if (k + 1 < lines.size() && lines[k + 1].input == lines[k].input) {
        write<2>(lines[k].input, {lines[k].output, lines[k + 1].output});
        ++k;
      } else {
        write<1>(lines[k].input, {lines[k].output});
      }
    }
  }

  template <int count>
  HWY_INLINE void write(const std::byte* input, std::array<std::byte*, count> outputs) const {
    const std::int64_t last = traits_.output_bytes - vector_bytes;
    const Shuffle* shuffle = shuffles_.data();
    const WindowOffsets* offsets = offsets_.data();
    const auto pick = [&](std::int64_t at) HALFPIXEL_LAMBDA {
      const Words picked = WindowShuffle<1>(shuffle++)(load_span<1>(input, *offsets++));
      for (std::byte* const output : outputs) {
        prefetch_output(output + at);
        store_words(picked, output + at);
      }
    };
    for (std::int64_t at = 0; at < last; at += vector_bytes) pick(at);
    pick(last);
  }

  void run_side_by_side(const std::array<Line, lines_at_once> lines) const {
    const Shuffle* shuffles = shuffles_.data();
    const WindowOffsets* offsets = offsets_.data();
    const std::uint8_t* rounds = rounds_.data();
    const std::int64_t bytes = traits_.output_bytes;
    for (std::int64_t next = 0; next < bytes; next += vector_bytes) {
      std::array<Words, lines_at_once> picked;
      const auto pick = [&](bool is_first) HALFPIXEL_LAMBDA {
        WindowShuffle<1> shuffle(shuffles++);
        for (int k = 0; k < lines_at_once; ++k) {
          const Words bytes_of_round = shuffle(load_span<1>(lines[k].input, *offsets));
          picked[k] = is_first ? bytes_of_round : hn::Or(picked[k], bytes_of_round);
        }
        ++offsets;
      };
      pick(true);
      for (int left = *rounds++; left > 1; --left) pick(false);
      for (int k = 0; k < lines_at_once; ++k) {
        prefetch_output(lines[k].output + next);
        store_words(picked[k], lines[k].output + std::min(next, bytes - vector_bytes));
      }
    }
  }

  explicit ShuffledPicks(const Picks& picks) {
    traits_ = {"shuffled_picks", picks.input_bytes, picks.output_bytes, lines_at_once};
  }

  /// Adds rounds until they reach every source of one vector.
  void add_vector(const std::int32_t* sources) {
    constexpr std::int32_t taken = std::numeric_limits<std::int32_t>::max();
    std::array<std::int32_t, vector_bytes> wanted;
    std::copy_n(sources, vector_bytes, wanted.begin());
    for (rounds_.push_back(0); std::ranges::min(wanted) != taken; ++rounds_.back()) {
      WindowOffsets& offsets = offsets_.emplace_back();
      auto* shuffle = shuffles_.emplace_back().bytes.data();
      for (int window = 0; window < windows; ++window) {
        const auto part = std::span(wanted).subspan(window_bytes * window, window_bytes);
        const std::int32_t first = std::ranges::min(part);
        offsets[window] = first == taken ? 0 : first;
        for (std::int32_t& source : part) {
          const bool inside = source != taken && source - first < window_bytes;
          *shuffle++ = inside ? source - first : 0x80;
          if (inside) source = taken;
        }
      }
    }
  }

  /// For each vector; the last overlaps its neighbour.
  std::vector<std::uint8_t> rounds_;
  std::vector<Shuffle> shuffles_;
  std::vector<WindowOffsets> offsets_;
};

}  // namespace

LineKernelPtr make_gather(const Gather& gather, const Rows& rows) {
  const bool fills_by_channel =
      gather.fill.size() > 1 && std::ranges::count(gather.indices, Gather::outside) > 0;
  int first_axis = fills_by_channel ? std::min(gather.axis, gather.channel_axis) : gather.axis;
  if (first_axis < rows.first_axis) return nullptr;
  // Short lines, such as the channels of one pixel, are taken together.
  const Shape shape = type_after(gather, rows.type).shape;
  while (first_axis > rows.first_axis &&
         element_count(std::span(shape).subspan(first_axis)) * size_of(rows.type.dtype) <
             4 * vector_bytes) {
    --first_axis;
  }
  Picks picks = list_picks(gather, rows.type, first_axis);
  if (auto kernel = ShuffledPicks::make(picks)) return kernel;
  if (picks.output_bytes <= 8 * std::ssize(picks.copies))
    return LineKernelPtr(new CopiedRuns<8>(std::move(picks)));
  if (picks.output_bytes <= 16 * std::ssize(picks.copies))
    return LineKernelPtr(new CopiedRuns<16>(std::move(picks)));
  return LineKernelPtr(new CopiedRuns<32>(std::move(picks)));
}

}  // namespace halfpixel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace halfpixel {
LineKernelPtr make_gather(const Gather& gather, const Rows& rows) {
  return HALFPIXEL_DISPATCH(make_gather, gather, rows);
}
}  // namespace halfpixel
#endif
