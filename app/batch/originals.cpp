#include "batch/originals.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <unordered_map>

#include "core/for_each.hpp"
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

bool gives_its_output(const Task& task, int threads) {
  bool is_same = false;
  convert(task, threads, {.store = [&](const io::Encoded& bytes) {
            is_same = files::holds_start_of(task.output, bytes);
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

/// Whether the task's input gives the file that is in its output's place, at this size or at
/// the file's own. No original passes this.
bool is_earlier_output(const Task& task, int threads) {
  if (!files::status_of(task.input)) return false;
  try {
    return gives_its_output(task, threads) || gives_its_output(at_size_of_output(task), threads);
  } catch (const Error&) {
    return false;
  }
}

/// Whether at least half of a few of the job's existing outputs are earlier ones.
bool has_run_before(const std::vector<const Task*>& existing, int threads) {
  const std::size_t count = std::min<std::size_t>(existing.size(), 8);
  std::size_t earlier = 0;
  for (std::size_t k = 0; k < count && 2 * earlier < count; ++k)
    earlier += is_earlier_output(*existing[k * existing.size() / count], threads) ? 1 : 0;
  return 2 * earlier >= count;
}

struct Suspect {
  const Task* task;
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

  Suspect of(const Task& task) {
    const Job& job = *task.job;
    const bool is_beside = input_folders_.contains(places_.folder_of(task.output));
    if (job.derives_names && (is_beside || task.output_was_found)) {
      return {&task, "lies among the inputs, and may be an original",
              is_beside && io::stem_of(task.output) == io::stem_of(task.input)};
    }
    const auto [doubt, is_new] = value_doubts_.try_emplace(&job);
    if (is_new) doubt->second = guard_.doubt_of_value(job.output);
    return {&task, doubt->second};
  }

 private:
  const files::Guard& guard_;
  files::Places places_;
  std::set<std::string> input_folders_;
  std::map<const Job*, files::Doubt> value_doubts_;
};

files::Doubt doubt_of_format(const Task& task) {
  try {
    return files::doubt_of_format(task.output, output_format(*task.settings, task.output));
  } catch (const Error&) {
    return {};  // The task will fail, and write nothing.
  }
}

}  // namespace

void add_inputs(files::Guard& guard, const Work& work) {
  std::set<std::string> preprocessors;
  for (const Task& task : work.tasks) {
    guard.add_input(task.input);
    preprocessors.insert(task.settings->preprocessor);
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
  for (const Task& task : work.tasks) claim(task.output, task.input);
  for (const std::string& report : reports_of(work.tasks)) claim(report, "--report");
  if (!manifest.empty()) claim(manifest, "--manifest");
}

void check_originals(const files::Guard& guard, const Work& work, const std::vector<Need>& needs,
                     const Manifest* manifest, int threads) {
  std::set<std::string> reports;
  std::map<const Job*, std::vector<const Task*>> existing;
  std::vector<Suspect> suspects;
  Suspicion suspicion(guard, work);
  for (std::size_t k = 0; k < work.tasks.size(); ++k) {
    const Task& task = work.tasks[k];
    const Settings& settings = *task.settings;
    if (settings.overwrite) continue;
    if (!settings.report.empty() && reports.insert(settings.report).second)
      std::ignore = report::ReportFile(settings.report).checked(guard);
    if (!guard.protects(task.output)) continue;
    existing[task.job.get()].push_back(&task);
    const bool is_recorded =
        manifest != nullptr && manifest->entry_of(k) >= Manifest::Entry::outdated;
    if (needs[k] != Need::nothing && !is_recorded) suspects.push_back(suspicion.of(task));
  }

  std::map<const Job*, bool> reruns;
  for (Suspect& suspect : suspects) {
    if (suspect.doubt.empty() || suspect.stands_alone) continue;
    const Job* job = suspect.task->job.get();
    const auto [rerun, is_new] = reruns.try_emplace(job);
    if (is_new) rerun->second = has_run_before(existing[job], threads);
    if (rerun->second) suspect.doubt.clear();
  }

  std::atomic<bool> has_original = false;
  for_each_index(suspects.size(), threads, [&](std::size_t k) {
    auto& [task, doubt, stands_alone] = suspects[k];
    if (has_original) return doubt.clear();
    if (stands_alone && is_earlier_output(*task, 1)) doubt.clear();
    if (doubt.empty()) doubt = doubt_of_format(*task);
    if (!doubt.empty()) has_original = true;
  });
  for (const Suspect& suspect : suspects) {
    if (!suspect.doubt.empty()) guard.check(suspect.task->output, [&] { return suspect.doubt; });
  }
}

}  // namespace halfpixel::batch
