// What the engine knows of vector kernels. Each gives the same bytes as the reference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/strided.hpp"
#include "kernels/reference.hpp"

namespace halfpixel {

/// Kernels may read, but never write, this many bytes beyond the end of a line or row.
inline constexpr std::int64_t read_slack = 512;

/// From this many samples after an axis, a pass along it fills a vertical kernel's vectors.
inline constexpr std::int64_t least_vertical_samples = 32;

/// Kernels with a table entry for each output byte take lines up to this many samples.
inline constexpr std::int64_t longest_shuffled_line = 1 << 18;

/// A vector that straddles two cache lines takes twice as long to load, and NumPy's arrays start
/// 16 bytes into one.
inline std::int64_t bytes_into_line(const void* address) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) % 64);
}

struct Line {
  const std::byte* input;
  std::byte* output;
  /// Counts the lines of the whole tensor.
  std::int64_t index;
};

/// Input that will be read next. A kernel fetches it into the cache bit by bit as it computes,
/// since several rows at once are more than the CPU's own prefetcher follows.
using Upcoming = std::span<const std::byte>;

/// Removes and returns the first of `parts` equal parts.
inline Upcoming take_part(Upcoming& upcoming, std::size_t parts) {
  const Upcoming part = upcoming.first(parts > 1 ? upcoming.size() / parts : upcoming.size());
  upcoming = upcoming.subspan(part.size());
  return part;
}

struct Batch {
  std::span<const Line> lines;
  /// Aligned to 64 bytes.
  std::byte* scratch;
  Upcoming upcoming;
};

/// Turns each line of a dense tensor into one line of the result: the horizontal passes and the
/// pointwise steps. A line is a whole number of trailing axes.
class LineKernel {
 public:
  struct Traits {
    std::string_view name;
    std::int64_t input_bytes = 0;
    std::int64_t output_bytes = 0;
    /// Works on this many lines at once, so fewer cost as much.
    std::int64_t batch = 1;
    std::int64_t scratch_bytes = 0;
  };

  virtual ~LineKernel() = default;
  /// Takes up to `Traits::batch` lines. Only a step that may refuse a value throws.
  virtual void run(const Batch& batch) const = 0;
  [[nodiscard]] const Traits& traits() const { return traits_; }

 protected:
  Traits traits_;
};

/// The same samples of consecutive output rows.
struct Tile {
  /// Indexed like the step's taps.
  const std::byte* const* rows;
  Span outputs;
  Span samples;
  /// Where the first of these samples goes, and the bytes from one row to the next.
  std::byte* result;
  std::int64_t result_stride = 0;
  Upcoming upcoming;
};

/// Makes rows as weighted sums of other rows: the vertical passes.
class RowCombiner {
 public:
  virtual ~RowCombiner() = default;
  virtual void run(const Tile& tile) const noexcept = 0;
  [[nodiscard]] virtual std::string_view name() const = 0;
};

using LineKernelPtr = std::unique_ptr<LineKernel>;
using RowCombinerPtr = std::unique_ptr<RowCombiner>;

/// A step's input, seen as rows: the axes from `first_axis` on make up one row.
struct Rows {
  TensorType type;
  int first_axis = 0;

  [[nodiscard]] std::int64_t samples() const {
    return element_count(std::span(type.shape).subspan(first_axis));
  }
};

// Each of these returns null where no vector kernel can do the step.

/// For a step that stays within each row.
LineKernelPtr make_line_kernel(const Step& step, const Rows& rows);
RowCombinerPtr make_row_combiner(const Taps& taps, const Arithmetic& arithmetic, DType input);

/// Combines rows along the joint's outermost axis, once they have been through the steps that it
/// appends to `spread`.
RowCombinerPtr make_cells(const Joint& joint, const TensorType& input, std::vector<Step>* spread);

/// A vertical and a horizontal pass at once, in either order, where each has two taps and few
/// source rows serve twice. It takes only tiles of whole rows.
RowCombinerPtr make_bilinear(const Filter& first, const Filter& second, const Rows& rows);

/// Whether a pass along rows is best done by loading each tap from where it lies. That skips what
/// no output reads, and takes any type of 4 or 8 bytes.
bool loads_taps(const Filter& filter, const AxisSplit& split, DType input);

/// For a step that no sweep over rows can do. Without a better one, it is the reference.
struct WholeKernel {
  std::string_view name;
  void (*run)(const Step& step, const StepData& data);
};
WholeKernel whole_kernel_for(const Step& step, DType input);
/// Whether a filter's order of summation needs such a kernel, which takes only float64.
bool sums_in_bundles(const Arithmetic& arithmetic);

bool has_vector_kernels();
/// The vector instruction sets that this CPU and this build have, the best first.
std::vector<std::string> instruction_sets();
/// Makes later plans use one of them. The variable HALFPIXEL_ISA does the same for a process.
void force_instruction_set(std::string_view name);

}  // namespace halfpixel
