#include "batch/tasks.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "batch/companions.hpp"
#include "files/identity.hpp"
#include "files/names.hpp"
#include "io/about.hpp"

namespace halfpixel::batch {
namespace {

namespace fs = std::filesystem;

/// "./o/a.png" and "o//a.png" count as "o/a.png". Without the hash's low bits, which mix poorly.
std::uint32_t shard_key_of(const std::string& name) {
  return files::stable_hash(fs::path(name).lexically_normal().string()) >> 32U;
}

/// The pattern from its last fixed folder on: "o/{name}" for "/data/o/{name}".
std::string without_way_there(const std::string& pattern) {
  const std::string folder = fixed_folder_of(pattern);
  const fs::path name = fs::path(folder).lexically_normal().parent_path().filename();
  return name / pattern.substr(folder.size());
}

/// A search that leads into the output's own folder would find the earlier outputs there.
bool was_found_in(const std::string& output_folder, const Match& input, files::Places& places) {
  const std::string& path = input.path;
  for (std::size_t end = input.below; (end = path.find('/', end)) != std::string::npos;) {
    if (places.folder_of(path.substr(0, ++end)) == output_folder) return true;
  }
  return false;
}

std::optional<files::Inode> inode_of(const std::string& path) {
  const auto status = files::status_of(path);
  return status ? std::optional(status->inode) : std::nullopt;
}

/// Another version may have other defaults.
std::string fingerprint_of(const Settings& settings) {
  return to_text(files::stable_hash(concat(HALFPIXEL_VERSION, " ", settings.meaning)));
}

}  // namespace

std::vector<Paths> Job::shared_files() const {
  std::vector<Paths> paths = class_lists;
  if (coco) paths.push_back(*coco);
  return paths;
}

std::vector<TaskFile> files_of(const Task& task) {
  std::vector<TaskFile> files{{picture_part, task.input, task.output}};
  if (!task.mask.input.empty()) files.push_back({mask_part, task.mask.input, task.mask.output});
  if (!task.labels.input.empty())
    files.push_back({labels_part, task.labels.input, task.labels.output});
  return files;
}

void add_tasks(Work& work, const std::vector<Match>& inputs, bool several, const std::string& base,
               std::string output, Settings settings) {
  if (output.empty()) fail("the output's name is empty");
  const std::string given = output;
  const bool is_pattern = output.find('{') != std::string::npos;
  std::error_code ignored;
  const bool is_folder =
      output.ends_with('/') || (output != "-" && fs::is_directory(under(base, output), ignored)) ||
      (several && !is_pattern && output != "-" && !io::format_by_extension(output));
  if (is_folder) {
    output = folder_pattern(output);
    output += settings.format.empty() ? "{name}" : "{stem}." + settings.format;
  } else if (!is_pattern && inputs.size() > 1) {
    fail(io::output_name(output), ": cannot be the output of ", inputs.size(),
         " inputs; give a folder, or a pattern such as 'small/{stem}.png'");
  }
  // Where the format comes from each input's name, a wrong one fails only that file.
  if (!output.ends_with("{name}") && !output.ends_with("{ext}")) {
    const std::string example = output_for(output, {"input"});
    io::about(io::output_name(output), [&] { output_format(settings, example); });
  }

  const bool derives_names = is_folder || is_pattern;
  const std::string folder = under(base, fixed_folder_of(output));
  const auto job = std::make_shared<Job>(
      Job{{{{given, derives_names}}}, fingerprint_of(settings), folder, !work.is_command_line});
  const auto shared = std::make_shared<const Settings>(std::move(settings));
  const std::string for_shards = work.is_command_line ? without_way_there(output) : output;
  Companions companions(shared->data_set, base, inputs);

  std::vector<std::string> folders = companions.output_folders();
  if (derives_names) folders.push_back(folder);
  files::Places places;
  std::vector<bool> is_passed_over(inputs.size());
  for (const std::string& each : folders) {
    const std::string real_folder = places.folder_of(each);
    std::size_t count = 0;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (!was_found_in(real_folder, inputs[k], places)) continue;
      is_passed_over[k] = true;
      ++count;
    }
    if (count == inputs.size()) fail("every input lies in the output's folder, ", each);
    if (count != 0) work.notes.push_back(concat(each, ": is for outputs, and is not searched"));
  }
  const bool found_outputs = std::ranges::count(is_passed_over, true) != 0;

  std::set<std::string_view> seen;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Match& input = inputs[k];
    if (input.path == "-" && derives_names) {
      fail("standard input has no name to give its output; name a file with -o");
    }
    if (is_passed_over[k] || companions.is_mask(input) || !seen.insert(input.path).second) continue;
    work.tasks.push_back({input.path, under(base, output_for(output, input)), shared, job,
                          shard_key_of(output_for(for_shards, input)), found_outputs});
    companions.add_to(work.tasks.back(), input);
    work.input_folders.insert(input.path.substr(0, input.below));
    for (const TaskFile& file : files_of(work.tasks.back()))
      work.input_folders.insert(file.input.substr(0, file.input.rfind('/') + 1));
  }
  if (seen.empty()) fail("every input is an output or a mask");
  companions.add_to(*job);
}

void drop_own_outputs(std::vector<Task>& tasks) {
  std::map<std::pair<files::Inode, const Job*>, Task*> makers;
  for (Task& task : tasks) {
    for (const TaskFile& file : files_of(task)) {
      const auto inode = inode_of(file.output);
      if (inode && inode != inode_of(task.input))
        makers.emplace(std::pair(*inode, task.job.get()), &task);
    }
  }
  for (Task& task : tasks) {
    const auto inode = inode_of(task.input);
    const auto maker = inode ? makers.find({*inode, task.job.get()}) : makers.end();
    if (maker == makers.end()) continue;
    maker->second->output_was_found = true;
    task.job.reset();
  }
  std::erase_if(tasks, [](const Task& task) { return !task.job; });
}

std::vector<const Job*> jobs_of(const std::vector<Task>& tasks) {
  std::vector<const Job*> jobs;
  for (const Task& task : tasks) {
    if (jobs.empty() || jobs.back() != task.job.get()) jobs.push_back(task.job.get());
  }
  return jobs;
}

std::set<std::string> reports_of(const std::vector<Task>& tasks) {
  std::set<std::string> reports;
  for (const Task& task : tasks) reports.insert(task.settings->report);
  reports.erase("");
  return reports;
}

void keep_shard(std::vector<Task>& tasks, std::string_view shard) {
  if (!reports_of(tasks).empty()) fail("each shard would replace the others' report");
  const auto numbers = split(shard, '/');
  if (numbers.size() != 2) fail("expected I/N, such as 0/4, not '", shard, "'");
  const std::int64_t index = parse_integer(numbers[0]);
  const std::int64_t count = parse_integer(numbers[1]);
  if (index < 0 || index >= count)
    fail("shards count from 0, so there is no shard ", index, " of ", count);
  std::erase_if(tasks, [&](const Task& task) {
    return static_cast<std::int64_t>(task.shard_key) % count != index;
  });
}

}  // namespace halfpixel::batch
