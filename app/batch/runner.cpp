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
#include "io/write_pieces.hpp"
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

/// No file takes its place before all are on the disk, and the picture's comes last.
void write_together(std::span<const TaskFile> files, const Products& products) {
  if (files.empty()) return;
  const io::Encoded& bytes = products[files[0].part];
  io::write_pieces(files[0].output, std::array{std::string_view(bytes.head), bytes.tail},
                   [&] { write_together(files.subspan(1), products); });
}

decltype(Hooks::inspect) comparing(const Task& task, report::ResizeReport& report, int threads) {
  return [&task, &report, threads](const View& input, const Request& request) {
    report.add(std::string(io::input_name(task.input)), input, request,
               io::read_options_for(*task.settings), threads);
  };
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
    for (auto& [path, report] : reports_) {
      draw_samples(path, report, threads);
      report.write(threads);
    }
  }

 private:
  [[nodiscard]] bool is_for_sheet(const Task& task) const {
    const auto report = reports_.find(task.settings->report);
    return task.set != nullptr && report != reports_.end() && report->second.shows_pictures();
  }

  /// Takes them from all over the run, and first those that have lost something.
  void draw_samples(const std::string& path, report::ResizeReport& report, int threads) const {
    std::array<std::vector<std::size_t>, 2> by_cut;
    for (const auto& [index, is_cut] : drawable_) {
      if (tasks_[index].settings->report == path) by_cut[is_cut ? 1 : 0].push_back(index);
    }
    std::set<std::size_t> chosen;
    const auto choose = [&](const std::vector<std::size_t>& among, std::size_t most) {
      const std::size_t count = std::min(among.size(), most);
      for (std::size_t k = 0; k < count; ++k) chosen.insert(among[k * among.size() / count]);
    };
    choose(by_cut[1],
           report::most_thumbnails - std::min(by_cut[0].size(), report::most_thumbnails / 2));
    choose(by_cut[0], report::most_thumbnails - chosen.size());
    for (const std::size_t index : chosen) {
      const Task& task = tasks_[index];
      // Comparing takes far longer than resizing, and a data set cannot wait for it on each.
      if (index == *chosen.begin()) convert(task, threads, {comparing(task, report, threads)});
      convert(task, threads, {.draw = [&](const report::Drawing& drawing) {
                report.add_thumbnail(report::thumbnail_of(task.output, drawing));
              }});
    }
  }

  Outcome make(const Task& task, Need need, Hooks hooks, int threads, Receipt& receipt) const {
    // Taken first, so that a change during the work is seen by the next run.
    const std::string input_stamp = manifest_ != nullptr ? input_stamp_of(task) : "";
    bool was_there = false;
    hooks.store = [&](const Products& products) {
      was_there = need == Need::checking && holds_products(task, products);
      if (!was_there) write_together(files_of(task), products);
      if (manifest_ == nullptr) return;
      receipt = {
          receipt.folder,        sha256_of(products[picture_part]),
          task.job->fingerprint, input_stamp,
          output_stamp_of(task), task.mask.input.empty() ? "" : sha256_of(products[mask_part])};
    };
    Outcome outcome = convert(task, threads, hooks);
    if (was_there) outcome.status = Status::skipped;
    return outcome;
  }

  Outcome outcome_of(const Task& task, Need need, int threads, Receipt& receipt) {
    if (options_.dry_run) return {need == Need::nothing ? Status::skipped : Status::planned};
    Hooks hooks;
    const auto report = reports_.find(task.settings->report);
    if (report != reports_.end() && !is_for_sheet(task))
      hooks.inspect = comparing(task, report->second, threads);
    try {
      if (need != Need::nothing) return make(task, need, hooks, threads, receipt);
      if (!hooks.inspect && (task.set == nullptr || !task.set->lists(task)))
        return {Status::skipped};
      return {.status = Status::skipped, .annotated = convert(task, threads, hooks).annotated};
    } catch (const Error& error) {
      return {Status::failed, task.job->has_keys ? with_keys(error) : error.what()};
    }
  }

  void work(int threads) noexcept {
    try {
      for (std::size_t index = 0; stop_signal == 0 && (index = next_++) < tasks_.size();) {
        const Task& task = tasks_[index];
        const bool is_done = needs_[index] == Need::nothing;
        Receipt receipt{.folder = manifest_ != nullptr ? manifest_->folder() : ""};
        Outcome outcome = outcome_of(task, needs_[index], threads, receipt);
        if (task.set != nullptr) task.set->record(task, outcome);
        if (task.job->has_keys) {
          for (std::string& note : outcome.notes) note = with_keys(Error(note));
        }
        const std::string line =
            manifest_ != nullptr && !is_done ? record_of(task, outcome, receipt) : "";
        const std::scoped_lock lock(mutex_);
        if (manifest_ != nullptr) is_done ? manifest_->keep(index) : manifest_->add(index, line);
        listener_(index, outcome, receipt, progress_);
        if (!is_done) progress_.advance();
        if (is_for_sheet(task) && outcome.status != Status::failed) {
          const dataset::Tally tally =
              outcome.annotated ? outcome.annotated->findings.tally : dataset::Tally{};
          drawable_.emplace(index, tally.clipped + tally.dropped > 0);
        }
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
  /// The samples that a report may show, and whether annotations of theirs were cut.
  std::map<std::size_t, bool> drawable_;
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
