// What the samples of one job share: a COCO file, and what only all of them together can tell.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "batch/convert.hpp"
#include "dataset/coco_names.hpp"
#include "dataset/placement.hpp"

namespace halfpixel::batch {

/// Threads may use it side by side, each for its own samples. Its answers do not depend on which
/// samples a run does.
class DataSet {
 public:
  /// Takes those of every shard. Reads the COCO file, and throws if it lists none of them.
  DataSet(std::vector<Task> tasks, std::vector<std::string>& notes);

  [[nodiscard]] const std::vector<Task>& tasks() const { return tasks_; }
  /// Whether the COCO file has an entry for it, which every run must make anew.
  [[nodiscard]] bool lists(const Task& task) const;

  /// That of the masks whose size tells.
  std::optional<dataset::Frame> usual_mask_frame();
  /// Moves a sample's annotations. A message starts with the file at fault.
  Annotated annotate(const Task& task, const dataset::Placement& placement, bool draws);

  /// Takes the annotations out of a sample's outcome.
  void record(const Task& task, Outcome& outcome);
  [[nodiscard]] bool has_recorded(const Task& task) const { return is_recorded_[task.sample] != 0; }

  struct Summary {
    Paths paths;
    std::int64_t images = 0;
    dataset::Tally tally;
    /// Those of a COCO file that are in no sample, or in one that failed.
    std::int64_t images_left_out = 0;
    std::int64_t annotations_left_out = 0;
    /// Why the COCO file is not written.
    std::string hindrance;
  };
  /// Writes what belongs to no one sample. A COCO file needs every sample to be recorded.
  Summary write();

 private:
  /// Made by the first thread that asks.
  template <class Value>
  struct Lazy {
    template <class Make>
    const Value& get(const Make& make) {
      std::call_once(flag, [&] { value = make(); });
      return value;
    }
    std::once_flag flag;
    Value value{};
  };

  using Witness = std::function<std::optional<dataset::Frame>(const Task&, Size, io::Orientation)>;

  void read_coco(std::vector<std::string>& notes);
  void count_label_files(std::vector<std::string>& notes) const;
  [[nodiscard]] std::optional<dataset::Frame> usual_frame(const Witness& witness) const;
  dataset::Frame usual_coco_frame(io::Orientation orientation);
  std::optional<dataset::YoloKind> usual_yolo_kind();
  void annotate_coco(const Task& task, const dataset::Placement& placement, Annotated& annotated);
  void annotate_yolo(const Task& task, const dataset::Placement& placement, Annotated& annotated);

  std::vector<Task> tasks_;
  const Job& job_;
  const dataset::Options& options_;
  std::unique_ptr<dataset::CocoFile> coco_;
  std::vector<dataset::Listing> listings_;
  /// For each of the COCO file's images.
  std::vector<dataset::CocoFile::Moved> moved_;
  // For each sample.
  std::vector<char> is_recorded_;
  std::vector<std::optional<dataset::Tally>> tallies_;
  Lazy<std::optional<dataset::Frame>> mask_frame_;
  Lazy<std::optional<dataset::Frame>> coco_frame_;
  Lazy<std::optional<dataset::YoloKind>> yolo_kind_;
};

/// One for each job that has masks or annotations, to which its tasks then point.
std::vector<std::unique_ptr<DataSet>> open_data_sets(Work& work);

/// Records the samples of the other shards, and stops at one that they have still to do. So the
/// shard that ends last finds them all.
void record_other_shards(DataSet& set, int threads);

}  // namespace halfpixel::batch
