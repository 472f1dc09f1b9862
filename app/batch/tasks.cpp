#include "batch/tasks.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "files/identity.hpp"
#include "files/names.hpp"
#include "io/about.hpp"

namespace halfpixel::batch {
namespace {

namespace fs = std::filesystem;

/// A pattern's folders before its first placeholder.
std::string fixed_folder_of(const std::string& pattern) {
  return pattern.substr(0, pattern.rfind('/', pattern.find('{')) + 1);
}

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
    if (!output.ends_with('/')) output += '/';
    if (output.find("{dir}") == std::string::npos) output += "{dir}/";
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
  const auto job = std::make_shared<const Job>(Job{given, derives_names, fingerprint_of(settings)});
  const auto shared = std::make_shared<const Settings>(std::move(settings));
  const std::string for_shards = work.is_command_line ? without_way_there(output) : output;
  files::Places places;
  const std::string folder = under(base, fixed_folder_of(output));
  const std::string real_folder = places.folder_of(folder);
  const auto is_earlier_output = [&](const Match& input) {
    return derives_names && was_found_in(real_folder, input, places);
  };
  const std::size_t passed_over = std::ranges::count_if(inputs, is_earlier_output);
  if (passed_over == inputs.size()) fail("every input lies in the output's folder, ", folder);
  if (passed_over != 0)
    work.notes.push_back(concat(folder, ": is for outputs, and is not searched"));

  std::set<std::string_view> seen;
  for (const Match& input : inputs) {
    if (input.path == "-" && derives_names) {
      fail("standard input has no name to give its output; name a file with -o");
    }
    if (!seen.insert(input.path).second || is_earlier_output(input)) continue;
    work.input_folders.insert(input.path.substr(0, input.below));
    work.input_folders.insert(input.path.substr(0, input.path.rfind('/') + 1));
    work.tasks.push_back({input.path, under(base, output_for(output, input)), shared, job,
                          shard_key_of(output_for(for_shards, input)), passed_over != 0});
  }
}

void drop_own_outputs(std::vector<Task>& tasks) {
  std::map<std::pair<files::Inode, const Job*>, Task*> makers;
  for (Task& task : tasks) {
    const auto inode = inode_of(task.output);
    if (inode && inode != inode_of(task.input))
      makers.emplace(std::pair(*inode, task.job.get()), &task);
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
