#include "analysis/identify/queue.hpp"

#include <algorithm>

namespace halfpixel::diagnosis {

void Queue::take_grants() {
  while (!grants_.empty() && grants_.begin()->first <= rank_) {
    const auto [more, at_most] = grants_.extract(grants_.begin()).mapped();
    budget_.allow(std::min(std::max<std::int64_t>(budget_.left(), 0) + more, at_most));
  }
}

void Queue::try_in_batches(std::span<const Candidate> candidates,
                           const std::function<bool()>& is_done) {
  // Enough to share among threads, and few enough to stop soon after an answer.
  constexpr std::size_t fewest = 8;
  constexpr std::size_t most = 128;
  constexpr std::int64_t batch_work = 30'000'000;
  const BudgetShare share(budget_, most_work_);
  for (std::size_t count = fewest; !candidates.empty() && !is_done();) {
    if (share.is_spent()) return budget_.note_omission();
    const std::int64_t before = budget_.left();
    const std::span batch = candidates.first(std::min(count, candidates.size()));
    trials_.run(batch);
    candidates = candidates.subspan(batch.size());
    count = before - budget_.left() < batch_work / 2 ? std::min(2 * count, most)
                                                     : std::max(count / 2, fewest);
  }
}

void Queue::run(const std::function<bool()>& is_done, const std::function<void()>& after_each) {
  while (!waiting_.empty() && !is_done()) {
    auto entry = waiting_.extract(waiting_.begin());
    rank_ = entry.key();
    take_grants();
    if (!budget_.affords(1)) continue;
    try_in_batches(entry.mapped()(), is_done);
    after_each();
  }
  grants_.clear();
}

}  // namespace halfpixel::diagnosis
