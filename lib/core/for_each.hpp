#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

#include "core/parallel.hpp"

namespace halfpixel {

/// Calls `work` with each index below `count`, side by side. For items of very unequal cost.
template <class Work>
void for_each_index(std::size_t count, int threads, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto parts = std::clamp<std::size_t>(count, 1, available_threads(threads));
  run_in_parallel(static_cast<int>(parts), [&](Share) {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  });
}

}  // namespace halfpixel
