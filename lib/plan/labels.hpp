// The parts of `holds_labels`, for an array that is not held whole.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "halfpixel/tensor.hpp"

namespace halfpixel {

/// The order in which the survey looks at rows, each with its two neighbours.
class SurveyOrder {
 public:
  /// It has seen enough once it has seen this many rows, and this many pairs of unequal neighbours.
  static constexpr std::int64_t enough_rows = 64;
  static constexpr std::int64_t enough_edges = 4096;

  explicit SurveyOrder(std::int64_t rows);

  [[nodiscard]] std::int64_t first() const { return rows_ / 2; }
  [[nodiscard]] std::int64_t after(std::int64_t row) const { return (row + step_) % rows_; }
  [[nodiscard]] std::int64_t before(std::int64_t row) const {
    return (row + rows_ - step_) % rows_;
  }

 private:
  std::int64_t rows_;
  std::int64_t step_;
};

/// A volume has a rule of its own, since most of it is often background. So has any `scan`,
/// whatever its type. Other arrays are judged as pictures.
bool holds_labels(const View& input, std::string_view layout, bool scan = false);

bool may_hold_labels(const TensorType& type);

/// Gives a dense row, which must stay valid until the next call with the same slot, of 0 to 2.
/// Null for a row that is not at hand.
using SurveyedRow = std::function<const std::byte*(std::int64_t row, int slot)>;

/// For a type that may hold labels. Nothing if the answer needs a row that is not at hand.
std::optional<bool> holds_labels(const TensorType& type, const SurveyedRow& row_at);

}  // namespace halfpixel
