// Which outputs of an earlier run --skip-existing may leave.
#pragma once

#include <vector>

#include "batch/manifest.hpp"

namespace halfpixel::batch {

enum class Need : std::uint8_t {
  /// The output is what a fresh run would write.
  nothing,
  /// It may be. It is made again in memory, and written if that differs.
  checking,
  making,
};

/// As far as the files themselves tell.
Need need_by_files(const Task& task);

/// For each task. `manifest` may be null. Without `may_decode`, the settings are not put to trial.
std::vector<Need> needs_of(const std::vector<Task>& tasks, const Manifest* manifest,
                           bool may_decode, int threads);

}  // namespace halfpixel::batch
