// The order of a search, and its end.
#pragma once

#include <functional>
#include <limits>
#include <map>

#include "analysis/identify/trials.hpp"

namespace halfpixel::diagnosis {

/// Offers candidates, the likeliest first. It is asked only when its turn comes, so it can go by
/// how the earlier ones fared, and it may add further proposers.
using Proposer = std::function<std::vector<Candidate>()>;

class Queue {
 public:
  Queue(Trials& trials, Budget& budget) : trials_(trials), budget_(budget) {}

  /// Lower ranks come first, and equal ones in the order that they were added in.
  void add(double rank, Proposer proposer) { waiting_.emplace(rank, std::move(proposer)); }
  /// Adds one with the rank whose turn it is.
  void add(Proposer proposer) { add(rank_, std::move(proposer)); }
  [[nodiscard]] double rank() const { return rank_; }
  /// What a proposer offers beyond so much work is left out.
  void limit_each(std::int64_t work) { most_work_ = work; }
  /// Forgets those of this rank and above.
  void drop_from(double rank) { waiting_.erase(waiting_.lower_bound(rank), waiting_.end()); }

  /// Tries what is offered until there is no more, the budget is spent, or `is_done`. `after_each`
  /// proposer's turn it may add others.
  void run(const std::function<bool()>& is_done, const std::function<void()>& after_each);

 private:
  Trials& trials_;
  Budget& budget_;
  std::multimap<double, Proposer> waiting_;
  double rank_ = 0;
  std::int64_t most_work_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace halfpixel::diagnosis
