#pragma once

#include <array>
#include <optional>

#include "kernels/kernel.hpp"

namespace halfpixel {

/// The distance between rows in working memory. Being an odd number of cache lines, it keeps
/// the rows of a batch from competing for one set of the cache.
constexpr std::int64_t padded_row(std::int64_t bytes) { return (((bytes + 63) / 64) | 1) * 64; }

/// Steps that stay within a row, run one after another on a few rows at a time.
class Chain {
 public:
  static constexpr std::int64_t largest_batch = 32;

  /// Nothing if a step has no vector kernel.
  static std::optional<Chain> make(std::span<const Step> steps, Rows input);

  [[nodiscard]] bool empty() const { return links_.empty(); }
  /// The rows at a time that fill every kernel's lanes.
  [[nodiscard]] std::int64_t batch() const { return batch_; }
  [[nodiscard]] std::int64_t scratch_bytes(std::int64_t rows) const;
  void add_names(std::vector<std::string>& names) const;

  /// Each Line here is a whole row.
  void run(const Batch& batch) const;

 private:
  struct Link {
    LineKernelPtr kernel;
    std::int64_t lines_per_row;
  };

  std::vector<Link> links_;
  std::int64_t batch_ = 1;
  std::int64_t kernel_scratch_ = 0;
  /// Of the rows between two links.
  std::int64_t row_stride_ = 0;
};

}  // namespace halfpixel
