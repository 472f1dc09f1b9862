// The list of files to make, checked whole before any is written.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "batch/pattern.hpp"
#include "batch/settings.hpp"

namespace halfpixel::batch {

class DataSet;

/// The files of a sample. A plain task has only the first.
enum Part : std::uint8_t { picture_part, mask_part, labels_part, part_count };

struct Paths {
  std::string input;
  std::string output;
};

/// What the tasks of one job, or of one `resize`, share beside their settings.
struct Job {
  struct Output {
    /// As it was given.
    std::string value;
    /// The outputs are named after the inputs.
    bool derives_names = false;
  };

  std::array<Output, part_count> outputs;
  /// Equal for settings that give the same bytes.
  std::string fingerprint;
  /// With which the path of every picture's output starts.
  std::string folder;
  /// It comes from a job file, so messages should name keys rather than flags.
  bool has_keys = false;
  std::optional<Paths> coco;
  /// Copied as they are.
  std::vector<Paths> class_lists;

  /// Those two.
  [[nodiscard]] std::vector<Paths> shared_files() const;
};

struct Task {
  std::string input;
  std::string output;
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<const Job> job;
  /// From the output's name, so it is the same on every machine.
  std::uint32_t shard_key = 0;
  /// The file in the output's place was matched as an input, and passed over.
  bool output_was_found = false;
  /// Empty where there is none. The labels are a YOLO file.
  Paths mask;
  Paths labels;
  /// Set by `open_data_sets`, with the task's place there.
  DataSet* set = nullptr;
  std::size_t sample = 0;
};

struct TaskFile {
  Part part;
  const std::string& input;
  const std::string& output;
};

std::vector<TaskFile> files_of(const Task& task);

struct Work {
  std::vector<Task> tasks;
  /// Other files that no output may replace, such as the job file.
  std::vector<std::string> other_inputs;
  /// The folders that were searched, and those that hold inputs. Each is empty or ends in a slash.
  std::set<std::string> input_folders;
  /// A command line, unlike a job file, may spell the way to its output differently each time.
  bool is_command_line = false;
  /// What the user should know of the files left out.
  std::vector<std::string> notes;
  /// The least that a job asks for. Zero for every core.
  int threads = 0;
};

/// Adds a task for each input. `output` is a file, a folder or a pattern, seen from `base`;
/// `several` says that it cannot be one file.
void add_tasks(Work& work, const std::vector<Match>& inputs, bool several, const std::string& base,
               std::string output, Settings settings);

/// An interrupted job may have left outputs where its own pattern now finds them.
void drop_own_outputs(std::vector<Task>& tasks);

/// Those that have a task.
std::vector<const Job*> jobs_of(const std::vector<Task>& tasks);

/// The paths of the reports that the tasks ask for.
std::set<std::string> reports_of(const std::vector<Task>& tasks);

/// Keeps the tasks of one shard, given as I/N.
void keep_shard(std::vector<Task>& tasks, std::string_view shard);

}  // namespace halfpixel::batch
