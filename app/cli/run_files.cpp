#include "cli/run_files.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <map>
#include <set>

#include "analysis/measure/wording.hpp"
#include "batch/originals.hpp"
#include "batch/runner.hpp"
#include "cli/guard_flag.hpp"
#include "files/names.hpp"
#include "io/about.hpp"

namespace halfpixel::cli {
namespace {

using Status = batch::Outcome::Status;

/// Prints results as they come, so that memory does not grow with the number of files.
class Printer {
 public:
  Printer(const std::vector<batch::Task>& tasks, bool json) : tasks_(tasks), json_(json) {}

  void add(std::size_t index, const batch::Outcome& outcome, const batch::Receipt& receipt,
           batch::Progress& progress) {
    const batch::Task& task = tasks_[index];
    ++counts_.at(static_cast<std::size_t>(outcome.status));
    if (json_ || outcome.status == Status::failed || !outcome.notes.empty()) progress.erase();
    if (outcome.status == Status::failed) print_message(outcome.error);
    for (const std::string& note : outcome.notes) {
      if (notes_.insert(note).second) print_message(concat(io::input_name(task.input), ": ", note));
    }
    if (json_) {
      add_in_order(index, batch::record_of(task, outcome, receipt));
    } else if (outcome.status == Status::planned) {
      for (const batch::TaskFile& file : files_of(task)) print_plan(file.input, file.output);
    }
  }

  void add_planned(const batch::Job& job) const {
    if (json_) return;
    for (const auto& [input, output] : job.shared_files()) print_plan(input, output);
  }

  void add_annotations(const batch::DataSet::Summary& summary) {
    const auto& [paths, images, tally, images_left_out, annotations_left_out, hindrance] = summary;
    if (paths.input.empty()) return;
    annotations_.push_back(batch::record_of(summary));
    const auto count = [](std::int64_t number, std::string_view noun) {
      return counted(static_cast<double>(number), noun);
    };
    if (!hindrance.empty()) {
      print_message(concat(paths.output, ": ", hindrance));
    } else if (images > 0) {
      print_message(concat(paths.output, ": ", count(tally.kept, "annotation"), " on ",
                           count(images, "image"), "; ", tally.clipped, " of them clipped, and ",
                           tally.dropped, " more dropped"));
    }
    if (images_left_out + annotations_left_out == 0) return;
    print_message(concat(paths.output, ": leaves out ", count(images_left_out, "image"), " and ",
                         count(annotations_left_out, "annotation"),
                         " whose pictures failed or are no inputs"));
  }

  [[nodiscard]] std::size_t count(Status status) const {
    return counts_.at(static_cast<std::size_t>(status));
  }

  void finish() const {
    if (!json_) return;
    std::cout << (printed_ == 0 ? "{\"files\": [" : "") << "\n]";
    for (std::size_t k = 0; k < counts_.size(); ++k)
      std::cout << ", \"" << batch::status_names.at(k) << "\": " << counts_.at(k);
    if (!annotations_.empty())
      std::cout << ", \"annotations\": [" << join(annotations_, ", ") << "]";
    std::cout << "}\n";
  }

  [[nodiscard]] std::string summary() const {
    std::vector<std::string> parts;
    for (std::size_t k = 0; k < counts_.size(); ++k) {
      if (counts_.at(k) != 0)
        parts.push_back(concat(counts_.at(k), " ", batch::status_names.at(k)));
    }
    return parts.empty() ? "no files" : join(parts, ", ");
  }

 private:
  static void print_plan(const std::string& input, const std::string& output) {
    std::cout << files::printable(input + " -> " + output) << '\n';
  }

  void add_in_order(std::size_t index, std::string record) {
    waiting_.emplace(index, std::move(record));
    for (; waiting_.contains(printed_); ++printed_) {
      std::cout << (printed_ == 0 ? "{\"files\": [\n" : ",\n")
                << waiting_.extract(printed_).mapped();
    }
    if (!std::cout) fail("cannot write to standard output");
  }

  const std::vector<batch::Task>& tasks_;
  bool json_;
  std::array<std::size_t, batch::status_names.size()> counts_{};
  std::set<std::string> notes_;
  std::map<std::size_t, std::string> waiting_;
  std::size_t printed_ = 0;
  std::vector<std::string> annotations_;
};

void check_standard_output(const batch::Work& work, const Arguments& arguments) {
  const bool takes_file = work.tasks.front().output == "-";
  if (arguments.json() && (takes_file || arguments.value("manifest") == "-")) {
    fail("--json and '-' cannot share standard output");
  }
  if (takes_file && ::isatty(STDOUT_FILENO) != 0)
    fail("standard output is a terminal; redirect it, or name a file");
}

}  // namespace

std::vector<Flag> with_run_flags(std::vector<Flag> own) {
  own.insert(own.end(), {{"dry-run", "", "Check the command, and list what would be written"},
                         {"skip-existing", "",
                          "Leave outputs that are up to date, to finish an interrupted run"},
                         {"shard", "I/N", "Do only share I of N, counting from 0"},
                         {"manifest", "FILE", "Write a line of JSON for each file"},
                         threads_flag()});
  return own;
}

int run_files(batch::Work work, const Arguments& arguments, bool several) {
  const int threads = arguments.value("threads") ? arguments.threads() : work.threads;
  const bool dry_run = arguments.is_on("dry-run");
  const bool resumes = arguments.is_on("skip-existing");
  const auto shard = arguments.value("shard");
  const std::string manifest_path = arguments.value("manifest").value_or("");
  check_standard_output(work, arguments);
  if (resumes || shard) batch::drop_own_outputs(work.tasks);
  files::Guard guard = guard_of(arguments);
  batch::add_inputs(guard, work);
  batch::check_places(guard, work, manifest_path);
  guard.check(manifest_path, [&] { return batch::doubt_of_manifest(manifest_path); });
  batch::check_shared_files(guard, work);
  const auto data_sets = batch::open_data_sets(work);
  if (shard) io::about("--shard", [&] { batch::keep_shard(work.tasks, *shard); });

  const auto manifest = manifest_path.empty()
                            ? nullptr
                            : std::make_unique<batch::Manifest>(manifest_path, work.tasks);
  const std::vector<batch::Need> needs =
      resumes ? batch::needs_of(work.tasks, manifest.get(), !dry_run, threads)
              : std::vector(work.tasks.size(), batch::Need::making);
  batch::check_originals(guard, work, needs, manifest.get(), threads);

  for (const std::string& note : work.notes) print_message(note);
  Printer printer(work.tasks, arguments.json());
  const int signal = batch::run_tasks(work.tasks, needs, {threads, dry_run, manifest.get()},
                                      std::bind_front(&Printer::add, &printer));
  for (const auto& set : data_sets) {
    if (dry_run) printer.add_planned(*set->tasks()[0].job);
    if (dry_run || signal != 0) continue;
    batch::record_other_shards(*set, threads);
    printer.add_annotations(set->write());
  }
  printer.finish();
  if (signal != 0) {
    print_message(
        concat("stopped with ", printer.summary(), "; --skip-existing finishes the rest"));
    std::cout.flush();
    std::raise(signal);  // So that a calling script stops too.
  }
  if (several) print_message(printer.summary());
  if (printer.count(Status::failed) == 0) return exit_done;
  return several ? exit_differs : exit_bad_input;
}

}  // namespace halfpixel::cli
