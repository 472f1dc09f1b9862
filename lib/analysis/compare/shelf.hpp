// The distinct results of one mode. Those that do not fit in memory are computed again when needed.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "halfpixel/tensor.hpp"

namespace halfpixel::compare {

using Held = std::shared_ptr<const Tensor>;

class Shelf {
 public:
  /// It holds up to `room` bytes, and one result however large.
  explicit Shelf(std::int64_t room) : room_(room) {}

  /// Returns its number. One that `is_costly` to compute is always held.
  std::size_t add(Held values, std::function<Held()> compute, bool is_costly);
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] Held get(std::size_t number);

  /// Lets each two of these results meet once. In a call of `meet`, each result from `first` on
  /// meets those before it.
  using Meet = std::function<void(const std::vector<std::size_t>& numbers,
                                  const std::vector<const Tensor*>& values, std::size_t first)>;
  void for_all_pairs(std::vector<std::size_t> numbers, const Meet& meet);

 private:
  struct Item {
    std::int64_t bytes = 0;
    std::function<Held()> compute;
    bool is_costly = false;
    Held held;
  };

  [[nodiscard]] bool has_room_for(const Item& item) const;

  std::int64_t room_;
  std::vector<Item> items_;
};

}  // namespace halfpixel::compare
