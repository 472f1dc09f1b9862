#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "batch/tasks.hpp"
#include "halfpixel/plan.hpp"

namespace halfpixel::batch {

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
};

struct Hooks {
  /// Sees the decoded input, and the request as it was fitted to it. Optional.
  std::function<void(const View&, const Request&)> inspect;
  /// Takes the output file's bytes. Without it, nothing is resized.
  std::function<void(const io::Encoded&)> store;
};

/// Reads, resizes and encodes one file. Throws Error.
Outcome convert(const Task& task, int threads, const Hooks& hooks);

/// Whether the existing output has the format, shape and type that the task would write. Reads
/// only the two headers.
bool fits_task(const Task& task);

}  // namespace halfpixel::batch
