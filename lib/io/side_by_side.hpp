// Several inputs at once, for the batches of Python and C++.
#pragma once

#include <functional>

#include "halfpixel/plan.hpp"

namespace halfpixel::io {

/// Calls `work` for each index, with the threads that it may use. Each thread takes the next index
/// when it is free. After a failure no more are started, and that of the lowest index is rethrown.
void for_each_input(std::size_t count, int threads,
                    const std::function<void(std::size_t index, int threads)>& work);

/// Results of one type in one array: along their layout's N, or else along a new first axis.
class Stacking {
 public:
  Stacking(const Plan& first, std::size_t count);

  [[nodiscard]] const TensorType& type() const { return stacked_; }
  [[nodiscard]] bool takes(const Plan& plan) const;
  /// The place of one result in an array of `type()`.
  [[nodiscard]] MutableView place(MutableView stack, std::size_t index) const;
  /// Throws unless it takes that plan's result.
  void check(const Plan& plan) const;

 private:
  TensorType each_;
  TensorType stacked_;
};

}  // namespace halfpixel::io
