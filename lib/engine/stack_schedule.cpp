#include "engine/stack_schedule.hpp"

#include <algorithm>
#include <map>

#include "core/parallel.hpp"
#include "engine/regroup.hpp"
#include "recipe/stack.hpp"

namespace halfpixel {

StackSchedule::StackSchedule(Stack stack)
    : stack_(std::move(stack)), canvas_(regrouped(*stack_.canvas)) {
  std::map<const Recipe*, std::size_t> known;
  for (const Stack::Piece& piece : stack_.pieces) {
    const auto [entry, is_new] = known.emplace(piece.recipe.get(), schedules_.size());
    if (is_new) schedules_.emplace_back(regrouped(*piece.recipe));
    schedule_of_piece_.push_back(entry->second);
  }
}

void StackSchedule::add_names(std::vector<std::string>& names) const {
  std::ranges::move(canvas_.kernels(), std::back_inserter(names));
  for (const Schedule& schedule : schedules_) {
    std::ranges::move(schedule.kernels(), std::back_inserter(names));
  }
}

double StackSchedule::work() const {
  double work = canvas_.work();
  for (const std::size_t k : schedule_of_piece_) work += schedules_[k].work();
  return work;
}

void StackSchedule::run(const View& input, const MutableView& output, int threads) const {
  Tensor held;
  View canvas = input;
  if (!stack_.canvas->steps.empty()) {
    held = Tensor(stack_.canvas->output.dtype, stack_.canvas->output.shape);
    canvas_.run(input, held.mutable_view(), std::min(threads, canvas_.useful_threads()));
    canvas = held.view();
  }
  // A piece that is worth all threads gets them, unless there are many and each takes little
  // memory. The others are shared out whole.
  constexpr std::int64_t little = 16 << 20;
  const std::int64_t count = std::ssize(stack_.pieces);
  const auto is_large = [&](const Schedule& schedule) {
    return schedule.useful_threads() >= threads &&
           (count < 8 * std::int64_t{threads} || schedule.largest_stored() > little);
  };
  const auto run_pieces = [&](Span indices, bool large) {
    for (std::int64_t k = indices.begin; k < indices.end; ++k) {
      const Schedule& schedule = schedules_[schedule_of_piece_[k]];
      if (is_large(schedule) != large) continue;
      schedule.run(source_of(stack_.pieces[k], input, canvas), prepare_place(stack_, k, output),
                   large ? threads : 1);
    }
  };
  run_pieces({0, count}, true);
  run_in_parallel(threads, [&](Share share) { run_pieces(share.of(count), false); });
  clear_unused(stack_, output);
}

}  // namespace halfpixel
