#include "batch/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "batch/record.hpp"
#include "core/parallel.hpp"
#include "report/resize_report.hpp"

namespace halfpixel::batch {
namespace {

using Status = Outcome::Status;

std::atomic<int> stop_signal = 0;

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int number) { stop_signal = number; };
  // A second signal ends the program at once.
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) ::sigaction(number, &action, nullptr);
}

class Pipeline {
 public:
  Pipeline(const std::vector<Task>& tasks, const RunOptions& options, const Listener& listener)
      : tasks_(tasks), options_(options), listener_(listener), skips_(tasks.size()) {
    std::vector<const Task*> skipped;
    for (std::size_t k = 0; options.skip_existing && k < tasks.size(); ++k) {
      std::error_code ignored;
      skips_[k] = std::filesystem::is_regular_file(tasks[k].output, ignored);
      if (skips_[k]) skipped.push_back(&tasks[k]);
    }
    to_make_ = tasks.size() - skipped.size();
    progress_.emplace(options.dry_run ? 0 : to_make_);
    if (!options.manifest.empty() && !options.dry_run) manifest_.emplace(options.manifest, skipped);
    for (const std::string& path : reports_of(tasks)) {
      if (!options.dry_run) reports_.try_emplace(path, report::ReportFile(path, {}));
    }
  }

  /// Plain threads rather than OpenMP's, so that each may use several more inside its file.
  void run() {
    const int threads = available_threads(options_.threads);
    const int workers =
        options_.dry_run ? 1 : static_cast<int>(std::clamp<std::size_t>(to_make_, 1, threads));
    {
      std::vector<std::jthread> others;
      for (int k = 1; k < workers; ++k)
        others.emplace_back([=, this] { work((threads + k) / workers); });
      work(threads / workers);
    }
    if (fault_) std::rethrow_exception(fault_);
    if (stop_signal != 0) return;
    for (const auto& [path, report] : reports_) report.write(threads);
  }

 private:
  [[nodiscard]] bool needs_line(const Task& task) const {
    return manifest_ && !manifest_->has(task);
  }

  [[nodiscard]] Outcome outcome_of(std::size_t index, int threads) {
    const Task& task = tasks_[index];
    const auto found = reports_.find(task.settings->report);
    report::ResizeReport* const report = found == reports_.end() ? nullptr : &found->second;
    try {
      if (skips_[index]) {
        if (report != nullptr) add_to_report(task, threads, *report);
        return {.status = Status::skipped,
                .sha256 = needs_line(task) ? sha256_of({io::read_text(task.output)}) : ""};
      }
      return options_.dry_run ? Outcome{Status::planned}
                              : convert(task, threads, needs_line(task), report);
    } catch (const Error& error) {
      return {Status::failed, error.what()};
    }
  }

  void work(int threads) noexcept {
    try {
      for (std::size_t index = 0; stop_signal == 0 && (index = next_++) < tasks_.size();) {
        const Outcome outcome = outcome_of(index, threads);
        const std::string line = needs_line(tasks_[index]) ? record_of(tasks_[index], outcome) : "";
        const std::scoped_lock lock(mutex_);
        if (!line.empty()) manifest_->add(line);
        listener_(index, outcome, *progress_);
        if (!skips_[index]) progress_->advance();
      }
    } catch (...) {
      // The manifest or standard output cannot be written, which ends the run.
      const std::scoped_lock lock(mutex_);
      fault_ = std::current_exception();
      next_ = tasks_.size();
    }
  }

  const std::vector<Task>& tasks_;
  const RunOptions& options_;
  const Listener& listener_;
  std::vector<bool> skips_;
  std::size_t to_make_ = 0;
  std::optional<Progress> progress_;
  std::optional<Manifest> manifest_;
  std::map<std::string, report::ResizeReport> reports_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::exception_ptr fault_;
};

}  // namespace

int run_tasks(const std::vector<Task>& tasks, const RunOptions& options, const Listener& listener) {
  if (tasks.size() > 1) catch_stop_signals();
  Pipeline(tasks, options, listener).run();
  return stop_signal;
}

}  // namespace halfpixel::batch
