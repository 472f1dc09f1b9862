#pragma once

#include <span>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel::diagnosis {

/// A row of an HWC picture's green, which stays in the middle when the others swap, or of its grey.
void load_brightness(const View& picture, std::int64_t row, bool as_gray, std::span<double> values);

/// A picture's mean over any rectangle, from a table of running sums of bounded size.
class CellMeans {
 public:
  /// Of what `load_brightness` gives.
  CellMeans(const View& picture, bool as_gray);

  [[nodiscard]] double width() const { return x_.length; }
  [[nodiscard]] double height() const { return y_.length; }

  /// For the cells between rising edges, in pixels, row by row. NaN for one that lies outside,
  /// or that holds a gap.
  [[nodiscard]] std::vector<double> between(std::span<const double> columns,
                                            std::span<const double> rows) const;

 private:
  struct Axis {
    explicit Axis(std::int64_t pixels);
    /// The table's entry before a position, and the share of the way to the next.
    [[nodiscard]] std::pair<std::int64_t, double> entry_at(double position) const;

    double length;
    /// Pixels between entries.
    std::int64_t stride;
    std::int64_t cells;
  };

  /// Of one of the tables, over each cell.
  [[nodiscard]] std::vector<double> totals(const std::vector<double>& table,
                                           std::span<const double> columns,
                                           std::span<const double> rows) const;

  Axis x_;
  Axis y_;
  std::vector<double> sums_;
  /// The same for the count of samples that are not finite. Empty if there are none.
  std::vector<double> gaps_;
};

}  // namespace halfpixel::diagnosis
