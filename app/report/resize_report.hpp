// The report behind `resize --report` and a job's `report` key.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "analysis/compare/comparison.hpp"
#include "io/files.hpp"
#include "report/document.hpp"

namespace halfpixel::report {

/// For one file it is `compare`'s report. For more, it is a summary of each mode.
class ResizeReport {
 public:
  explicit ResizeReport(ReportFile file) : file_(std::move(file)) {}

  /// Compares one input under its request. Threads may call it side by side.
  void add(const std::string& name, const View& input, const Request& request,
           const io::ReadOptions& reading, int threads);
  [[nodiscard]] bool shows_pictures() const { return file_.shows_pictures(); }
  void add_thumbnail(Thumbnail thumbnail) { thumbnails_.push_back(std::move(thumbnail)); }
  /// Writes nothing if nothing was added.
  void write(int threads) const;

  /// One contender over all files.
  struct Row {
    compare::Contender contender;
    std::int64_t files = 0;
    std::int64_t agreeing = 0;
    std::int64_t refused = 0;
    double max_abs = 0;
    double sum_of_means = 0;
    std::string worst_file;
    /// On that file.
    Reproduction reproduction;
    std::map<Cause, std::int64_t> causes;
  };

  struct ModeSummary {
    Family family{};
    /// How many files were themselves resized in this mode.
    std::int64_t requested = 0;
    /// On how many the frameworks do not all agree.
    std::int64_t disputed = 0;
    std::map<std::string, Row> rows;
    /// A few files, each after its spread negated, so that the worst comes first.
    std::set<std::pair<double, std::string>> worst_files;
    std::set<std::string> baselines;
    /// That of the worst file.
    std::string scene;
  };

 private:
  [[nodiscard]] Document summary(int threads) const;

  ReportFile file_;
  std::mutex mutex_;
  std::int64_t files_ = 0;
  std::optional<compare::Comparison> first_;
  io::ReadOptions first_reading_;
  std::vector<ModeSummary> modes_;
  std::vector<Thumbnail> thumbnails_;
};

}  // namespace halfpixel::report
