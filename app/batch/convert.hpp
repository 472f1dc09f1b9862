#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "batch/tasks.hpp"
#include "dataset/coco_file.hpp"
#include "halfpixel/plan.hpp"
#include "report/contact_sheet.hpp"

namespace halfpixel::batch {

/// A sample's annotations in the output.
struct Annotated {
  /// A YOLO file's text.
  std::string labels;
  dataset::CocoFile::Moved coco;
  dataset::Findings findings;
};

/// What became of one task.
struct Outcome {
  enum class Status : std::uint8_t { written, skipped, failed, planned };
  struct Details {
    TensorType input;
    TensorType output;
    Plan plan;
    Mapping mapping;
  };

  Status status = Status::written;
  /// Starts with the file's name.
  std::string error;
  std::vector<std::string> notes;
  /// Present if it was written.
  std::optional<Details> details;
  std::optional<Annotated> annotated;
};

/// The bytes of a task's outputs, by their `Part`.
using Products = std::array<io::Encoded, part_count>;

struct Hooks {
  /// Sees the decoded input, and the request as it was fitted to it. Optional.
  std::function<void(const View&, const Request&)> inspect;
  /// Takes the outputs' bytes, once all are made. Without it or `draw`, nothing is resized.
  std::function<void(const Products&)> store;
  /// Sees a sample's results. Optional.
  std::function<void(const report::Drawing&)> draw;
};

/// Reads, resizes and encodes one file, with its mask and annotations. Throws Error.
Outcome convert(const Task& task, int threads, const Hooks& hooks);

bool holds_products(const Task& task, const Products& products);

/// Whether the existing outputs have the format, shape and type that the task would write. Reads
/// only headers and label files.
bool fits_task(const Task& task);

}  // namespace halfpixel::batch
