#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace halfpixel::diagnosis {

/// Work is counted from the sizes of what is run, in units of about a nanosecond. No clock is read,
/// so that an answer depends on neither the machine nor the threads.
class Budget {
 public:
  void allow(std::int64_t work) { left_ = work; }
  void spend(std::int64_t work) { left_ -= work; }
  [[nodiscard]] std::int64_t left() const { return left_; }

  /// Notes that something was left out if this returns false.
  bool affords(std::int64_t work) {
    ran_out_ = ran_out_ || left_ < work;
    return left_ >= work;
  }
  void note_omission() { ran_out_ = true; }
  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  std::atomic<std::int64_t> left_ = 0;
  bool ran_out_ = false;
};

/// So much of a budget, from now on.
class BudgetShare {
 public:
  BudgetShare(const Budget& budget, std::int64_t work)
      : budget_(budget), floor_(std::max(budget.left(), work) - work) {}

  [[nodiscard]] bool is_spent() const { return budget_.left() < floor_; }

 private:
  const Budget& budget_;
  std::int64_t floor_;
};

}  // namespace halfpixel::diagnosis
