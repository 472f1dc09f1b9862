#include "batch/runner.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>

#include "core/parallel.hpp"
#include "io/about.hpp"
#include "io/policy.hpp"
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

class Runner {
 public:
  Runner(const std::vector<Task>& tasks, const std::vector<Need>& needs, const RunOptions& options,
         const Listener& listener)
      : tasks_(tasks),
        needs_(needs),
        options_(options),
        listener_(listener),
        manifest_(options.dry_run ? nullptr : options.manifest),
        to_make_(tasks.size() - std::ranges::count(needs, Need::nothing)),
        progress_(options.dry_run ? 0 : to_make_) {
    for (const std::string& path : reports_of(tasks)) {
      if (!options.dry_run) reports_.try_emplace(path, report::ReportFile(path));
    }
  }

  /// Plain threads rather than OpenMP's, so that each may use several more inside its file.
  void run() {
    const int threads = available_threads(options_.threads);
    if (manifest_ != nullptr) manifest_->open();
    const int workers =
        options_.dry_run ? 1 : static_cast<int>(std::clamp<std::size_t>(to_make_, 1, threads));
    {
      std::vector<std::jthread> others;
      for (int k = 1; k < workers; ++k)
        others.emplace_back([=, this] { work((threads + k) / workers); });
      work(threads / workers);
    }
    if (fault_) std::rethrow_exception(fault_);
    if (manifest_ != nullptr) manifest_->close();
    if (stop_signal != 0) return;
    for (const auto& [path, report] : reports_) report.write(threads);
  }

 private:
  Outcome make(const Task& task, Need need, Hooks hooks, int threads, Receipt& receipt) const {
    // Taken first, so that a change during the work is seen by the next run.
    const std::string input_stamp = manifest_ != nullptr ? files::stamp_of(task.input) : "";
    bool was_there = false;
    hooks.store = [&](const io::Encoded& bytes) {
      was_there = need == Need::checking && files::holds(task.output, bytes);
      if (!was_there) io::write_bytes(task.output, bytes);
      if (manifest_ == nullptr) return;
      receipt = {receipt.folder, sha256_of(bytes), task.job->fingerprint, input_stamp,
                 files::stamp_of(task.output)};
    };
    Outcome outcome = convert(task, threads, hooks);
    if (was_there) outcome.status = Status::skipped;
    return outcome;
  }

  Outcome outcome_of(const Task& task, Need need, int threads, Receipt& receipt) {
    if (options_.dry_run) return {need == Need::nothing ? Status::skipped : Status::planned};
    Hooks hooks;
    if (const auto report = reports_.find(task.settings->report); report != reports_.end()) {
      hooks.inspect = [&, report](const View& input, const Request& request) {
        report->second.add(std::string(io::input_name(task.input)), input, request,
                           io::read_options_for(*task.settings), threads);
      };
    }
    try {
      if (need != Need::nothing) return make(task, need, hooks, threads, receipt);
      if (hooks.inspect) convert(task, threads, hooks);
      return {Status::skipped};
    } catch (const Error& error) {
      return {Status::failed, error.what()};
    }
  }

  void work(int threads) noexcept {
    try {
      for (std::size_t index = 0; stop_signal == 0 && (index = next_++) < tasks_.size();) {
        const Task& task = tasks_[index];
        const bool is_done = needs_[index] == Need::nothing;
        Receipt receipt{.folder = manifest_ != nullptr ? manifest_->folder() : ""};
        const Outcome outcome = outcome_of(task, needs_[index], threads, receipt);
        const std::string line =
            manifest_ != nullptr && !is_done ? record_of(task, outcome, receipt) : "";
        const std::scoped_lock lock(mutex_);
        if (manifest_ != nullptr) is_done ? manifest_->keep(index) : manifest_->add(index, line);
        listener_(index, outcome, receipt, progress_);
        if (!is_done) progress_.advance();
      }
    } catch (...) {
      // The manifest or standard output cannot be written, which ends the run.
      const std::scoped_lock lock(mutex_);
      fault_ = std::current_exception();
      next_ = tasks_.size();
    }
  }

  const std::vector<Task>& tasks_;
  const std::vector<Need>& needs_;
  const RunOptions& options_;
  const Listener& listener_;
  Manifest* manifest_;
  std::size_t to_make_;
  Progress progress_;
  std::map<std::string, report::ResizeReport> reports_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::exception_ptr fault_;
};

}  // namespace

int run_tasks(const std::vector<Task>& tasks, const std::vector<Need>& needs,
              const RunOptions& options, const Listener& listener) {
  if (tasks.size() > 1) catch_stop_signals();
  Runner(tasks, needs, options, listener).run();
  return stop_signal;
}

}  // namespace halfpixel::batch
