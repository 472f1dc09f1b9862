#include "batch/originals.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <unordered_map>

#include "core/for_each.hpp"
#include "dataset/yolo.hpp"
#include "files/walk.hpp"
#include "pipeline/pipeline.hpp"
#include "report/document.hpp"

namespace halfpixel::batch {
namespace {

namespace fs = std::filesystem;

/// Which files of a model's folder are read depends on their content, so all of its JSON counts.
void add_preprocessor(files::Guard& guard, const std::string& path) {
  guard.add_input(path);
  if (!fs::is_directory(path)) return;
  for (const files::Entry& entry : files::entries_of(path + '/')) {
    const std::string file = path + '/' + entry.name;
    if (file.ends_with(".json") && !report::ReportFile(file).may_hold_report() &&
        !doubt_of_manifest(file).empty()) {
      guard.add_input(file);
    }
  }
}

bool gives_its_output(const Task& task, const TaskFile& file, int threads) {
  bool is_same = false;
  convert(task, threads, {.store = [&](const Products& products) {
            is_same = files::holds_start_of(file.output, products[file.part]);
          }});
  return is_same;
}

Task at_size_of_output(Task task) {
  const Shape shape = io::read_header(task.output, {.orient = false}).shape;
  if (shape.size() < 2) fail("is no picture");
  Settings settings = *task.settings;
  Pipeline pipeline = lower(settings.request);
  for (step::Any& any : pipeline.steps) {
    if (auto* const resize = std::get_if<step::Resize>(&any)) {
      resize->geometry = GivenSize{{shape[1], shape[0]}};
      resize->rules = {};
    }
  }
  settings.request = request_of(pipeline);
  task.settings = std::make_shared<const Settings>(std::move(settings));
  return task;
}

/// One of a task's outputs, which is there already.
struct Existing {
  const Task* task;
  TaskFile file;

  /// Those of one job that are named alike.
  [[nodiscard]] auto kin() const { return std::pair(task->job.get(), file.part); }
};

using Kin = std::pair<const Job*, Part>;

/// Whether the task's input gives the file that is in its output's place, at this size or at
/// the picture's own. No original passes this.
bool is_earlier_output(const Existing& existing, int threads) {
  const auto& [task, file] = existing;
  if (!files::status_of(task->input)) return false;
  try {
    return gives_its_output(*task, file, threads) ||
           gives_its_output(at_size_of_output(*task), file, threads);
  } catch (const Error&) {
    return false;
  }
}

/// Whether at least half of a few of the job's existing outputs are earlier ones.
bool has_run_before(const std::vector<Existing>& existing, int threads) {
  const std::size_t count = std::min<std::size_t>(existing.size(), 8);
  std::size_t earlier = 0;
  for (std::size_t k = 0; k < count && 2 * earlier < count; ++k)
    earlier += is_earlier_output(existing[k * existing.size() / count], threads) ? 1 : 0;
  return 2 * earlier >= count;
}

struct Suspect {
  Existing existing;
  files::Doubt doubt;
  /// Its name is its input's but for the extension, as an unrelated file's often is.
  bool stands_alone = false;
};

class Suspicion {
 public:
  Suspicion(const files::Guard& guard, const Work& work) : guard_(guard) {
    for (const std::string& folder : work.input_folders)
      input_folders_.insert(places_.folder_of(folder));
  }

  Suspect of(const Existing& existing) {
    const auto& [task, file] = existing;
    const Job::Output& given = task->job->outputs.at(file.part);
    const bool is_beside = input_folders_.contains(places_.folder_of(file.output));
    if (given.derives_names && (is_beside || task->output_was_found)) {
      return {existing, "lies among the inputs, and may be an original",
              is_beside && io::stem_of(file.output) == io::stem_of(task->input)};
    }
    const auto [doubt, is_new] = value_doubts_.try_emplace(existing.kin());
    if (is_new) doubt->second = guard_.doubt_of_value(given.value);
    return {existing, doubt->second};
  }

 private:
  const files::Guard& guard_;
  files::Places places_;
  std::set<std::string> input_folders_;
  std::map<Kin, files::Doubt> value_doubts_;
};

files::Doubt doubt_of_format(const Existing& existing) {
  const auto& [task, file] = existing;
  if (file.part == labels_part)
    return dataset::may_be_yolo(files::start_of(file.output, 64)) ? "" : "is no label file";
  try {
    return files::doubt_of_format(file.output, file.part == mask_part
                                                   ? io::output_format_of(file.output)
                                                   : output_format(*task->settings, file.output));
  } catch (const Error&) {
    return {};  // The task will fail, and write nothing.
  }
}

void check_files_of_job(const files::Guard& guard, const Task& task) {
  if (const auto& coco = task.job->coco) {
    guard.check(coco->output, [&] {
      if (!dataset::may_be_coco(files::start_of(coco->output, 1 << 16)))
        return files::Doubt("is no COCO file");
      return guard.doubt_of_value(task.settings->data_set.annotations_output);
    });
  }
  for (const Paths& list : task.job->class_lists) {
    guard.check(list.output, [&] {
      // A list that has only grown loses nothing.
      return files::holds_start_of(list.output, {io::read_text(list.input)})
                 ? ""
                 : "lists other classes than " + list.input;
    });
  }
}

}  // namespace

void add_inputs(files::Guard& guard, const Work& work) {
  std::set<std::string> preprocessors;
  for (const Task& task : work.tasks) {
    for (const TaskFile& file : files_of(task)) guard.add_input(file.input);
    preprocessors.insert(task.settings->preprocessor);
  }
  for (const Job* job : jobs_of(work.tasks)) {
    for (const Paths& paths : job->shared_files()) guard.add_input(paths.input);
  }
  for (const std::string& path : preprocessors) add_preprocessor(guard, path);
  for (const std::string& path : work.other_inputs) guard.add_input(path);
}

void check_places(const files::Guard& guard, const Work& work, const std::string& manifest) {
  files::Places places;
  std::unordered_map<std::string, std::string_view> writers;
  const auto claim = [&](const std::string& output, std::string_view writer) {
    guard.check_not_input(output);
    const auto [first, is_new] = writers.emplace(places.of(output), writer);
    if (!is_new) fail(output, ": would be the output of both ", first->second, " and ", writer);
  };
  for (const Task& task : work.tasks) {
    for (const TaskFile& file : files_of(task)) claim(file.output, file.input);
  }
  std::set<std::pair<std::string, std::string>> copies;
  for (const Job* job : jobs_of(work.tasks)) {
    if (job->coco) claim(job->coco->output, job->coco->input);
    for (const auto& [input, output] : job->class_lists) {
      if (copies.emplace(input, output).second) claim(output, input);
    }
  }
  for (const std::string& report : reports_of(work.tasks)) claim(report, "--report");
  if (!manifest.empty()) claim(manifest, "--manifest");
}

void check_shared_files(const files::Guard& guard, const Work& work) {
  const Job* job = nullptr;
  for (const Task& task : work.tasks) {
    if (std::exchange(job, task.job.get()) != task.job.get() && !task.settings->overwrite)
      check_files_of_job(guard, task);
  }
}

void check_originals(const files::Guard& guard, const Work& work, const std::vector<Need>& needs,
                     const Manifest* manifest, int threads) {
  std::set<std::string> reports;
  std::map<Kin, std::vector<Existing>> existing;
  std::vector<Suspect> suspects;
  Suspicion suspicion(guard, work);
  for (std::size_t k = 0; k < work.tasks.size(); ++k) {
    const Task& task = work.tasks[k];
    const Settings& settings = *task.settings;
    if (settings.overwrite) continue;
    if (!settings.report.empty() && reports.insert(settings.report).second)
      std::ignore = report::ReportFile(settings.report).checked(guard);
    const bool is_recorded =
        manifest != nullptr && manifest->entry_of(k) >= Manifest::Entry::outdated;
    for (const TaskFile& file : files_of(task)) {
      if (!guard.protects(file.output)) continue;
      const Existing found{&task, file};
      existing[found.kin()].push_back(found);
      if (needs[k] != Need::nothing && !is_recorded) suspects.push_back(suspicion.of(found));
    }
  }

  std::map<Kin, bool> reruns;
  for (Suspect& suspect : suspects) {
    if (suspect.doubt.empty() || suspect.stands_alone) continue;
    const Kin kin = suspect.existing.kin();
    const auto [rerun, is_new] = reruns.try_emplace(kin);
    if (is_new) rerun->second = has_run_before(existing[kin], threads);
    if (rerun->second) suspect.doubt.clear();
  }

  std::atomic<bool> has_original = false;
  for_each_index(suspects.size(), threads, [&](std::size_t k) {
    auto& [found, doubt, stands_alone] = suspects[k];
    if (has_original) return doubt.clear();
    if (stands_alone && is_earlier_output(found, 1)) doubt.clear();
    if (doubt.empty()) doubt = doubt_of_format(found);
    if (!doubt.empty()) has_original = true;
  });
  for (const Suspect& suspect : suspects) {
    if (!suspect.doubt.empty())
      guard.check(suspect.existing.file.output, [&] { return suspect.doubt; });
  }
}

}  // namespace halfpixel::batch
