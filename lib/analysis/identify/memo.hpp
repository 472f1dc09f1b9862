#pragma once

#include <map>
#include <mutex>

namespace halfpixel::diagnosis {

/// Computes each key's value once, whichever threads ask for it.
template <class Key, class Value>
class Memo {
 public:
  template <class Compute>
  const Value& get(const Key& key, Compute compute) {
    std::unique_lock all(guard_);
    Entry& entry = entries_[key];
    all.unlock();
    const std::scoped_lock one(entry.guard);
    if (!entry.is_known) entry.value = compute();
    entry.is_known = true;
    return entry.value;
  }

 private:
  struct Entry {
    std::mutex guard;
    bool is_known = false;
    Value value{};
  };

  std::mutex guard_;
  std::map<Key, Entry> entries_;
};

}  // namespace halfpixel::diagnosis
