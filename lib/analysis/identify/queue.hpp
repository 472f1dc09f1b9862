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
  /// From this rank on, there is so much `more` work, and `at_most` so much in all. Where the work
  /// is spent, the search goes on from the next such rank.
  void grant(double rank, std::int64_t more, std::int64_t at_most = unlimited) {
    grants_[rank] = {more, at_most};
  }
  /// What a proposer offers beyond so much work is left out.
  void limit_each(std::int64_t work) { most_work_ = work; }
  /// Forgets those of this rank and above.
  void drop_from(double rank) { waiting_.erase(waiting_.lower_bound(rank), waiting_.end()); }

  /// Tries what is offered until there is no more, or `is_done`. `after_each` proposer's turn it
  /// may add others. The grants that it did not reach lapse.
  void run(const std::function<bool()>& is_done, const std::function<void()>& after_each);

 private:
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

  struct Grant {
    std::int64_t more = 0;
    std::int64_t at_most = unlimited;
  };

  /// Takes those up to the rank whose turn it is.
  void take_grants();
  void try_in_batches(std::span<const Candidate> candidates, const std::function<bool()>& is_done);

  Trials& trials_;
  Budget& budget_;
  std::multimap<double, Proposer> waiting_;
  std::map<double, Grant> grants_;
  double rank_ = 0;
  std::int64_t most_work_ = unlimited;
};

}  // namespace halfpixel::diagnosis
