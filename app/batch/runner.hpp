// Runs the tasks of `resize` and `batch`, side by side.
#pragma once

#include <functional>
#include <vector>

#include "batch/progress.hpp"
#include "batch/resume.hpp"

namespace halfpixel::batch {

struct RunOptions {
  /// Zero for every core.
  int threads = 0;
  bool dry_run = false;
  /// May be null.
  Manifest* manifest = nullptr;
};

/// Hears of each task, by its position, as it ends. Calls never overlap.
using Listener = std::function<void(std::size_t, const Outcome&, const Receipt&, Progress&)>;

/// A file that fails is an outcome, and the rest go on. SIGINT and SIGTERM let the files in flight
/// finish; this then returns the signal's number, and otherwise zero.
int run_tasks(const std::vector<Task>& tasks, const std::vector<Need>& needs,
              const RunOptions& options, const Listener& listener);

}  // namespace halfpixel::batch
