#include "analysis/compare/shelf.hpp"

#include <algorithm>

namespace halfpixel::compare {

bool Shelf::has_room_for(const Item& item) const {
  std::int64_t used = 0;
  for (const Item& other : items_) used += other.held ? other.bytes : 0;
  return used == 0 || used + item.bytes <= room_;
}

std::size_t Shelf::add(Held values, std::function<Held()> compute, bool is_costly) {
  Item item{values->byte_size(), std::move(compute), is_costly};
  // Others make room for it.
  for (Item& other : items_) {
    if (is_costly && !other.is_costly && !has_room_for(item)) other.held = nullptr;
  }
  if (is_costly || has_room_for(item)) item.held = std::move(values);
  items_.push_back(std::move(item));
  return items_.size() - 1;
}

Held Shelf::get(std::size_t number) {
  Item& item = items_[number];
  if (item.held) return item.held;
  Held values = item.compute();
  if (has_room_for(item)) item.held = values;
  return values;
}

void Shelf::for_all_pairs(std::vector<std::size_t> numbers, const Meet& meet) {
  const auto is_held = [&](std::size_t number) { return items_[number].held != nullptr; };
  // Those that are held meet each other, and then each of the rest. That leaves the rest to do.
  while (numbers.size() > 1) {
    if (!std::ranges::all_of(numbers, is_held)) {
      for (std::size_t k = 0; k < items_.size(); ++k) {
        if (!items_[k].is_costly && std::ranges::count(numbers, k) == 0) items_[k].held = nullptr;
      }
    }
    std::vector<std::size_t> present;
    std::vector<std::size_t> rest;
    std::vector<const Tensor*> values;
    for (const std::size_t number : numbers) {
      Item& item = items_[number];
      if (!item.held && (has_room_for(item) || std::ranges::none_of(numbers, is_held))) {
        item.held = item.compute();
      }
      (item.held ? present : rest).push_back(number);
      if (item.held) values.push_back(item.held.get());
    }
    meet(present, values, 1);
    for (const std::size_t number : rest) {
      const Held visitor = items_[number].compute();
      present.push_back(number);
      values.push_back(visitor.get());
      meet(present, values, present.size() - 1);
      present.pop_back();
      values.pop_back();
    }
    numbers = std::move(rest);
  }
}

}  // namespace halfpixel::compare
