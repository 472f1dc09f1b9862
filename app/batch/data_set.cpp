#include "batch/data_set.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "batch/resume.hpp"
#include "core/for_each.hpp"
#include "dataset/mask_file.hpp"
#include "dataset/yolo.hpp"
#include "io/about.hpp"
#include "io/held_pieces.hpp"
#include "io/write_pieces.hpp"

namespace halfpixel::batch {
namespace {

using dataset::Frame;

/// A picture without a label file shows only background.
std::string labels_text(const std::string& path) {
  return files::is_absent(path) ? "" : io::read_text(path);
}

void write_if_other(const std::string& path, std::span<const std::string_view> pieces) {
  if (!io::holds_pieces(path, pieces)) io::write_pieces(path, pieces);
}

void name_classes(std::vector<dataset::Figure>& figures, const std::string& list) {
  const std::vector<std::string> names =
      io::about(list, [&] { return dataset::class_names(io::read_text(list)); });
  for (dataset::Figure& figure : figures) {
    const double place = parse_number(figure.label);
    if (place >= 0 && place < static_cast<double>(names.size()))
      figure.label = names[static_cast<std::size_t>(place)];
  }
}

}  // namespace

DataSet::DataSet(std::vector<Task> tasks, std::vector<std::string>& notes)
    : tasks_(std::move(tasks)),
      job_(*tasks_[0].job),
      options_(tasks_[0].settings->data_set),
      is_recorded_(tasks_.size()),
      tallies_(tasks_.size()) {
  for (Task& task : tasks_) task.set = this;
  if (job_.coco) read_coco(notes);
  if (!tasks_[0].labels.input.empty()) count_label_files(notes);
}

void DataSet::read_coco(std::vector<std::string>& notes) {
  const std::string& path = job_.coco->input;
  const ByteLimit limit(tasks_[0].settings->max_bytes);
  coco_ = io::about(
      path, [&] { return std::make_unique<dataset::CocoFile>(path, options_.flip_keypoints); });
  moved_.resize(coco_->images().size());
  std::vector<std::string> inputs;
  inputs.reserve(tasks_.size());
  for (const Task& task : tasks_) inputs.push_back(task.input);
  listings_ = dataset::listings_of(inputs, coco_->images());

  const auto is_unlisted = [&](const Task& task) { return !lists(task); };
  const std::size_t unlisted = std::ranges::count_if(tasks_, is_unlisted);
  if (unlisted == 0) return;
  const std::string& first = std::ranges::find_if(tasks_, is_unlisted)->input;
  if (unlisted == tasks_.size()) {
    fail(path, ": lists none of the inputs, such as ", first,
         moved_.empty() ? "" : concat("; its first file_name is '", coco_->images()[0].name, "'"));
  }
  notes.push_back(concat(path, ": does not list ", unlisted, " of the ", tasks_.size(),
                         " inputs, such as ", first));
}

void DataSet::count_label_files(std::vector<std::string>& notes) const {
  const auto lacks_file = [](const Task& task) { return files::is_absent(task.labels.input); };
  const std::size_t lacking = std::ranges::count_if(tasks_, lacks_file);
  if (lacking == 0) return;
  const std::string& first = std::ranges::find_if(tasks_, lacks_file)->labels.input;
  for (const char* const extension : {".xml", ".json"}) {
    const std::string other = std::filesystem::path(first).replace_extension(extension);
    if (lacking == tasks_.size() && files::status_of(other))
      fail(other, ": is not read; annotations are one COCO file, or a YOLO text file for each");
  }
  if (lacking == tasks_.size() && lacking > 1) {
    fail(options_.annotations, ": has no label file for any input, such as ", first,
         "; name the folder that is laid out as the pictures' is, or a COCO file itself");
  }
  notes.push_back(concat(options_.annotations, ": has no file for ", lacking, " of the ",
                         tasks_.size(), " inputs, such as ", first, "; they count as background"));
}

bool DataSet::lists(const Task& task) const {
  return coco_ && (listings_[task.sample].image || !listings_[task.sample].doubt.empty());
}

/// Nothing unless the first few that tell all agree.
std::optional<Frame> DataSet::usual_frame(const Witness& witness) const {
  constexpr std::size_t enough = 16;
  std::vector<Frame> told;
  for (std::size_t k = 0; k < tasks_.size() && told.size() < enough; ++k) {
    try {
      const io::Header header = io::read_header(tasks_[k].input, {.orient = false});
      if (!header.orientation.transposes()) continue;
      const auto frame = witness(tasks_[k], {header.shape[1], header.shape[0]}, header.orientation);
      if (frame) told.push_back(*frame);
    } catch (const Error&) {
      continue;  // That sample fails by itself.
    }
  }
  if (told.empty() || std::ranges::count(told, told[0]) != std::ssize(told)) return std::nullopt;
  return told[0];
}

std::optional<Frame> DataSet::usual_mask_frame() {
  return mask_frame_.get([&] {
    return usual_frame([](const Task& task, Size stored, io::Orientation orientation) {
      return dataset::MaskFile(task.mask.input, task.settings->max_bytes)
          .frame_beside(stored, orientation);
    });
  });
}

Frame DataSet::usual_coco_frame(io::Orientation orientation) {
  const std::optional<Frame>& frame = coco_frame_.get([&] {
    return usual_frame([&](const Task& task, Size stored, io::Orientation turn) {
      const std::optional<std::size_t>& image = listings_[task.sample].image;
      const std::optional<Size> size = image ? coco_->images()[*image].size : std::nullopt;
      return size ? dataset::frame_by_size(stored, turn, *size) : std::nullopt;
    });
  });
  if (frame) return *frame;
  fail("the picture has the EXIF orientation ", orientation.tag,
       ", and no width and height tell how it was annotated; --drawn-on upright or stored does");
}

std::optional<dataset::YoloKind> DataSet::usual_yolo_kind() {
  return yolo_kind_.get([&] {
    dataset::YoloSurvey survey;
    for (const Task& task : tasks_) {
      try {
        if (!survey.add(labels_text(task.labels.input))) break;
      } catch (const Error&) {
        continue;  // That sample fails by itself.
      }
    }
    return survey.kind();
  });
}

void DataSet::annotate_coco(const Task& task, const dataset::Placement& placement,
                            Annotated& annotated) {
  const auto& [place, doubt] = listings_[task.sample];
  if (!place) fail(doubt);
  const dataset::CocoFile::Image& image = coco_->images()[*place];
  const Frame frame = placement.frame_of(
      image.size, options_.drawn_on, [&] { return usual_coco_frame(placement.orientation); },
      "the width and height are ");
  annotated.coco = coco_->move(image, placement.route(frame),
                               dataset::name_for_output(image.name, task.output, job_.folder),
                               annotated.findings);
}

void DataSet::annotate_yolo(const Task& task, const dataset::Placement& placement,
                            Annotated& annotated) {
  const std::string text = labels_text(task.labels.input);
  // Ultralytics turns pictures upright before it applies their labels.
  const Route route = placement.route(options_.drawn_on.value_or(Frame::upright));
  annotated.labels = io::about(task.labels.input, [&] {
    return dataset::move_yolo(
        text, route, options_, [&] { return usual_yolo_kind(); }, annotated.findings);
  });
  if (annotated.findings.figures && !job_.class_lists.empty())
    name_classes(*annotated.findings.figures, job_.class_lists[0].input);
}

Annotated DataSet::annotate(const Task& task, const dataset::Placement& placement, bool draws) {
  Annotated annotated;
  if (draws) annotated.findings.figures.emplace();
  if (!task.labels.input.empty()) annotate_yolo(task, placement, annotated);
  if (lists(task)) io::about(job_.coco->input, [&] { annotate_coco(task, placement, annotated); });
  return annotated;
}

void DataSet::record(const Task& task, Outcome& outcome) {
  is_recorded_[task.sample] = 1;
  if (!outcome.annotated) return;
  tallies_[task.sample] = outcome.annotated->findings.tally;
  if (lists(task)) moved_[*listings_[task.sample].image] = std::move(outcome.annotated->coco);
}

DataSet::Summary DataSet::write() {
  Summary summary{job_.coco.value_or(Paths{options_.annotations, options_.annotations_output})};
  for (const std::optional<dataset::Tally>& tally : tallies_) {
    summary.images += tally ? 1 : 0;
    summary.tally += tally.value_or(dataset::Tally{});
  }
  for (const auto& [input, output] : job_.class_lists) {
    const std::string text = io::read_text(input);
    write_if_other(output, std::array{std::string_view(text)});
  }
  if (!coco_) return summary;
  if (std::ranges::any_of(tasks_,
                          [&](const Task& task) { return lists(task) && !has_recorded(task); })) {
    summary.hindrance = "is left to the shard that ends last";
  } else if (summary.images == 0) {
    summary.hindrance = "is not written, as no sample is";
  } else {
    summary.images_left_out = std::ssize(moved_) - summary.images;
    summary.annotations_left_out = static_cast<std::int64_t>(coco_->annotation_count()) -
                                   summary.tally.kept - summary.tally.dropped;
    write_if_other(summary.paths.output, coco_->pieces(moved_));
  }
  return summary;
}

std::vector<std::unique_ptr<DataSet>> open_data_sets(Work& work) {
  std::vector<std::unique_ptr<DataSet>> sets;
  for (auto first = work.tasks.begin(); first != work.tasks.end();) {
    const auto last = std::find_if(first, work.tasks.end(),
                                   [&](const Task& task) { return task.job != first->job; });
    const std::span tasks(std::exchange(first, last), last);
    if (!tasks[0].settings->data_set.is_used()) continue;
    for (std::size_t k = 0; k < tasks.size(); ++k) tasks[k].sample = k;
    sets.push_back(std::make_unique<DataSet>(std::vector(tasks.begin(), tasks.end()), work.notes));
    for (Task& task : tasks) task.set = sets.back().get();
  }
  return sets;
}

void record_other_shards(DataSet& set, int threads) {
  std::vector<const Task*> others;
  for (const Task& task : set.tasks()) {
    if (set.lists(task) && !set.has_recorded(task)) others.push_back(&task);
  }
  // Those without an output come first, as one of them will most likely end the search.
  std::ranges::stable_partition(others,
                                [](const Task* task) { return !files::status_of(task->output); });
  std::atomic<bool> is_waiting = false;
  for_each_index(others.size(), threads, [&](std::size_t k) {
    if (is_waiting) return;
    const Task& task = *others[k];
    Outcome outcome;
    try {
      // What fails here has failed in its own shard too, and is not waited for.
      Hooks hooks;
      if (need_by_files(task) != Need::nothing) {
        hooks.store = [&](const Products& products) {
          if (!holds_products(task, products)) is_waiting = true;
        };
      }
      outcome = convert(task, 1, hooks);
    } catch (const Error&) {
      outcome.status = Outcome::Status::failed;
    }
    if (!is_waiting) set.record(task, outcome);
  });
}

}  // namespace halfpixel::batch
