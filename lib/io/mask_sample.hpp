#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/metadata.hpp"
#include "plan/labels.hpp"

namespace halfpixel::io {

/// Keeps, of an image that passes by, the few rows from which `holds_labels` gets its answer.
class MaskSample {
 public:
  /// `upright` is HW, or HWC of up to four channels, and may hold labels.
  MaskSample(TensorType upright, Orientation turn);

  /// The next rows, as they are stored.
  void add(std::int64_t count, const std::byte* rows);
  /// Nothing for a turned image that has too few edges to tell from its first sample.
  [[nodiscard]] std::optional<bool> holds_labels() const;

 private:
  void add_upright(const std::byte* row);
  void add_turned(std::int64_t count, const std::byte* rows);
  [[nodiscard]] bool is_wanted(std::int64_t row) const;

  TensorType type_;
  Orientation turn_;
  std::int64_t height_;
  std::int64_t pixel_bytes_;
  SurveyOrder order_;
  std::int64_t next_ = 0;

  // The survey goes far only where rows have few edges, and such rows take little room as runs.

  struct Row {
    /// Its place in the survey's order.
    std::int32_t rank = 0;
    std::int32_t edges = 0;
    /// Each is a count and a pixel.
    std::string runs;
  };
  std::vector<Row> rows_;
  /// The survey is known to end with this row at the latest.
  std::int64_t last_;
  /// Of the rows up to that one.
  std::int64_t edges_ = 0;

  /// The rows of a turned image that the survey always looks at.
  std::map<std::int64_t, Tensor> turned_rows_;
};

}  // namespace halfpixel::io
