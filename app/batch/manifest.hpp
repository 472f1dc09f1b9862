// The file of records, which outlives a run and which several runs may write at once.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "batch/record.hpp"
#include "files/guard.hpp"
#include "io/descriptor.hpp"

namespace halfpixel::batch {

/// For a file that is something else than a manifest.
files::Doubt doubt_of_manifest(const std::string& path);

/// Lines are appended as files finish, so that a kill loses none. The last line for an output is
/// its record, and none is dropped but in favour of a later one.
class Manifest {
 public:
  /// What the earlier runs say of a task's output.
  enum class Entry : std::uint8_t {
    none,
    /// A line that does not describe the file that is there now.
    unproven,
    /// They wrote this very file, but from other settings or another state of the input.
    outdated,
    current,
  };

  /// Reads the file if there is one, and writes nothing yet.
  Manifest(std::string path, const std::vector<Task>& tasks);

  [[nodiscard]] Entry entry_of(std::size_t task) const { return entries_[task]; }
  /// The working folder, as a receipt has it.
  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// Makes the file, or empties one that is no manifest.
  void open();
  void add(std::size_t task, const std::string& line);
  /// For a task whose current line stays.
  void keep(std::size_t task);
  /// Drops the lines that later ones have replaced.
  void close();

 private:
  /// Visits each line in order, with its record and its output's place if it is a record.
  void for_each_record(const std::function<void(const std::string&, const std::optional<Record>&,
                                                std::string)>& visit);
  std::string place_of(const Record& record);
  /// Calls `work` while no other run writes.
  void with_lock(const std::function<void()>& work);
  void open_file();

  std::string path_;
  const std::vector<Task>& tasks_;
  files::Places places_;
  /// The real folder of the file, with its slash.
  std::string home_;
  std::string folder_;
  /// Where the paths of a line without a folder may start, the likeliest first.
  std::vector<std::string> likely_folders_;
  std::vector<Entry> entries_;
  /// Current lines that spell their paths otherwise than this run does.
  std::unordered_map<std::size_t, std::string> respelled_;
  bool has_dead_lines_ = false;
  std::optional<io::Descriptor> file_;
};

}  // namespace halfpixel::batch
