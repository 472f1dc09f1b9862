#include "analysis/identify/queue.hpp"

#include <algorithm>

namespace halfpixel::diagnosis {

void Queue::run(const std::function<bool()>& is_done, const std::function<void()>& after_each) {
  // Enough to share among threads, and few enough to stop soon after an answer.
  constexpr std::size_t fewest = 8;
  constexpr std::size_t most = 128;
  constexpr std::int64_t batch_work = 30'000'000;
  while (!waiting_.empty() && !is_done() && budget_.affords(1)) {
    auto entry = waiting_.extract(waiting_.begin());
    rank_ = entry.key();
    const std::vector<Candidate> candidates = entry.mapped()();
    std::size_t count = fewest;
    const std::int64_t at_first = budget_.left();
    for (std::span rest = candidates; !rest.empty() && !is_done() && budget_.affords(1);) {
      const std::int64_t before = budget_.left();
      if (at_first - before > most_work_) {
        budget_.note_omission();
        break;
      }
      const std::span batch = rest.first(std::min(count, rest.size()));
      trials_.run(batch);
      rest = rest.subspan(batch.size());
      count = before - budget_.left() < batch_work / 2 ? std::min(2 * count, most)
                                                       : std::max(count / 2, fewest);
    }
    after_each();
  }
}

}  // namespace halfpixel::diagnosis
