// A joint sum, laid out so that neighbouring outputs of a line take their terms side by side.
//
// The sum's outermost axis counts rows, which a ring holds. The last axes of a row make a line,
// of at least a vector's samples if it can be. Any axes between those are the middle ones.
// Before the sum, each line is spread into columns: the first tap of all its outputs, then the
// second, and so on.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/kernel.hpp"

namespace halfpixel {

template <class Real>
struct CellTable {
  /// Tables with an entry for each sample of a line may be read this far beyond it.
  static constexpr std::int64_t padding = 64;

  enum class Level : std::uint8_t { row, middle, column };

  struct Axis {
    Level level;
    /// For each tap of the rows, or each entry of `middle_offsets`; for a column axis, from
    /// `columns[c]` on for each sample, if there are `factors`.
    std::vector<Real> weights;
    std::vector<std::int64_t> columns;
    /// The taps of each row, line or sample.
    std::vector<Real> counts;
  };

  /// Neighbouring columns of one line of the source.
  struct Terms {
    std::int32_t row;
    std::int32_t middle;
    std::int32_t column;
    std::int32_t count;
    /// Where `presence` tells which samples have this column, or -1 if all do.
    std::int64_t presence;
  };

  static bool takes(const Joint& joint, const TensorType& input);
  /// Appends the steps that spread a row to `spread`.
  CellTable(const Joint& joint, const TensorType& input, std::vector<Step>& spread);

  std::int64_t lines = 1;
  std::int64_t line_samples = 1;
  /// In the joint's order.
  std::vector<Axis> axes;
  /// The axes in the order of multiplication. Empty if every weight is 1.
  std::vector<int> factors;

  /// Output row y has the taps from row_starts[y] to row_starts[y + 1].
  std::vector<std::int32_t> row_starts{0};
  std::vector<std::int32_t> row_indices;
  /// The same for the lines of a row, whose taps are places in a spread row.
  std::vector<std::int64_t> middle_starts{0};
  std::vector<std::int64_t> middle_offsets;

  /// In the order of summation, for the first `period` taps of the rows. Then they repeat.
  std::vector<Terms> terms;
  std::int32_t period = 1;
  std::vector<Real> presence;
  /// The columns of each sample.
  std::vector<Real> column_counts;
  /// The terms of the samples for which `is_reversed` is not zero, if there are any.
  std::vector<Terms> reversed_terms;
  std::vector<Real> is_reversed;

 private:
  void add_rows(Axis& axis, const Taps& taps);
  void add_middle(const Joint& joint, const Shape& input, const Shape& output, Span middle_axes,
                  std::int64_t columns);
  std::vector<std::int64_t> add_columns(const Joint& joint, const Shape& input, const Shape& output,
                                        int first, std::vector<Step>& spread);
  void add_terms(const Joint& joint, const std::vector<std::int64_t>& column_presence);
};

}  // namespace halfpixel
