#pragma once

#include "engine/schedule.hpp"

namespace halfpixel {

/// Runs a Stack: its canvas, and then each piece straight into its place in the output.
class StackSchedule final : public Composite {
 public:
  explicit StackSchedule(Stack stack);

  void add_names(std::vector<std::string>& names) const override;
  [[nodiscard]] double work() const override;
  void run(const View& input, const MutableView& output, int threads) const override;

 private:
  Stack stack_;
  Schedule canvas_;
  /// One for each distinct recipe, in the order of first use.
  std::vector<Schedule> schedules_;
  std::vector<std::size_t> schedule_of_piece_;
};

}  // namespace halfpixel
