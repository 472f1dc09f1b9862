#include "batch/manifest.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "io/about.hpp"

namespace halfpixel::batch {
namespace {

namespace fs = std::filesystem;

Manifest::Entry entry_for(const Task& task, const Receipt& receipt) {
  using enum Manifest::Entry;
  if (receipt.output_stamp.empty() || receipt.output_stamp != output_stamp_of(task))
    return unproven;
  const bool is_same = receipt.settings == task.job->fingerprint && !receipt.input_stamp.empty() &&
                       receipt.input_stamp == input_stamp_of(task);
  return is_same ? current : outdated;
}

/// A kill or a full disk may leave half a line.
bool ends_in_mid_line(const io::Descriptor& file) {
  const off_t size = ::lseek(file.number(), 0, SEEK_END);
  char last = '\n';
  return size > 0 && ::pread(file.number(), &last, 1, size - 1) == 1 && last != '\n';
}

}  // namespace

files::Doubt doubt_of_manifest(const std::string& path) {
  constexpr std::string_view opening = R"({"input":")";
  const std::string start = files::start_of(path, 1 << 16);
  const auto lines = split(start, '\n');
  const bool is_cut_short = lines.size() == 1 && !start.ends_with('}') &&
                            start.starts_with(opening.substr(0, start.size()));
  const auto is_record = [](std::string_view line) { return parse_record(line).has_value(); };
  return is_cut_short || std::ranges::any_of(lines, is_record) ? "" : "is not a manifest";
}

Manifest::Manifest(std::string path, const std::vector<Task>& tasks)
    : path_(std::move(path)), tasks_(tasks), entries_(tasks.size()) {
  home_ = places_.folder_of(places_.of(path_));
  folder_ = fs::current_path().lexically_relative(home_);
  if (!files::status_of(path_)) return;

  for (fs::path folder : {fs::current_path(), fs::path(home_).parent_path()}) {
    for (; folder.has_relative_path(); folder = folder.parent_path())
      likely_folders_.push_back(folder / "");
  }
  likely_folders_.emplace_back("/");

  std::unordered_map<std::string, std::size_t> task_at;
  for (std::size_t k = 0; k < tasks.size(); ++k) task_at.emplace(places_.of(tasks[k].output), k);
  for_each_record([&](const std::string& line, const auto& record, const std::string& place) {
    if (!record) has_dead_lines_ = true;
    const auto found = task_at.find(place);
    if (!record || found == task_at.end()) return;
    const std::size_t k = found->second;
    const Task& task = tasks[k];
    if (entries_[k] != Entry::none) has_dead_lines_ = true;
    entries_[k] = entry_for(task, record->receipt);
    respelled_.erase(k);
    if (entries_[k] == Entry::current &&
        std::tie(record->input, record->output, record->receipt.folder) !=
            std::tie(task.input, task.output, folder_)) {
      respelled_[k] = with_paths_of(task, folder_, line);
    }
  });
}

void Manifest::for_each_record(
    const std::function<void(const std::string&, const std::optional<Record>&, std::string)>&
        visit) {
  std::ifstream file(path_);
  for (std::string line; std::getline(file, line);) {
    const auto record = parse_record(line);
    visit(line, record, record ? place_of(*record) : "");
  }
  if (!file.eof()) io::fail_with_errno(path_ + ": cannot read");
}

std::string Manifest::place_of(const Record& record) {
  const auto from = [](const fs::path& folder, const std::string& path) -> std::string {
    return folder / path;
  };
  if (!record.receipt.folder.empty())
    return places_.of(from(home_ + record.receipt.folder, record.output));
  // Release 0.1.0 did not note its working folder.
  for (const std::string& folder : likely_folders_) {
    if (files::status_of(from(folder, record.input)))
      return places_.of(from(folder, record.output));
  }
  return places_.of(record.output);
}

void Manifest::open_file() {
  // A pipe that is open for reading too would never tell that its reader has gone.
  std::error_code ignored;
  const int access = fs::is_other(path_, ignored) ? O_WRONLY : O_RDWR;
  file_.emplace(path_ == "-"
                    ? ::dup(STDOUT_FILENO)
                    : ::open(path_.c_str(), access | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_->is_open()) io::fail_with_errno("cannot write");
}

void Manifest::with_lock(const std::function<void()>& work) {
  // While this run waited, another may have put a new file in the place of the one that is open.
  for (;; open_file()) {
    ::flock(file_->number(), LOCK_EX);
    struct stat opened{};
    struct stat named{};
    if (::fstat(file_->number(), &opened) == 0 && ::stat(path_.c_str(), &named) == 0 &&
        opened.st_ino == named.st_ino) {
      break;
    }
  }
  work();
  ::flock(file_->number(), LOCK_UN);
}

void Manifest::open() {
  io::about(io::output_name(path_), [&] {
    io::make_folder_of(path_);
    open_file();
    if (!files::status_of(path_)) return;
    with_lock([&] {
      if (!doubt_of_manifest(path_).empty() && ::ftruncate(file_->number(), 0) != 0)
        io::fail_with_errno("cannot write");
    });
  });
}

void Manifest::add(std::size_t task, const std::string& line) {
  if (entries_[task] != Entry::none) has_dead_lines_ = true;
  io::about(io::output_name(path_), [&] {
    if (path_ == "-") return file_->write(line + '\n');
    with_lock([&] { file_->write(concat(ends_in_mid_line(*file_) ? "\n" : "", line, "\n")); });
  });
}

void Manifest::keep(std::size_t task) {
  if (const auto line = respelled_.extract(task)) add(task, line.mapped());
}

void Manifest::close() {
  if (!has_dead_lines_ || !files::status_of(path_)) return;
  with_lock([&] {
    std::vector<bool> is_live;
    std::unordered_map<std::string, std::size_t> last_at;
    for_each_record([&](const std::string&, const auto& record, std::string place) {
      if (record) {
        const auto [last, is_new] = last_at.try_emplace(std::move(place), is_live.size());
        if (!is_new) is_live[std::exchange(last->second, is_live.size())] = false;
      }
      is_live.push_back(record.has_value());
    });
    std::string text;
    std::ifstream file(path_);
    std::string line;
    for (const bool keeps : is_live) {
      if (!std::getline(file, line)) io::fail_with_errno(path_ + ": cannot read");
      if (keeps) text.append(line).append("\n");
    }
    io::write_text(path_, text);
  });
}

}  // namespace halfpixel::batch
