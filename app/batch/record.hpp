// One line of JSON for each file: in the manifest, and under --json.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "batch/data_set.hpp"

namespace halfpixel::batch {

/// In the order of Outcome::Status.
inline constexpr std::array status_names{"written", "skipped", "failed", "planned"};

/// What only a manifest needs. A part that is not known is empty.
struct Receipt {
  /// The working folder, from the manifest's own.
  std::string folder;
  /// Of the output file.
  std::string sha256;
  /// By these, a later run tells that the output is still the one that it would make.
  std::string settings;
  std::string input_stamp;
  std::string output_stamp;
  /// Of the mask's output file.
  std::string mask_sha256;
};

/// Of all that a task reads, and of all that it writes. Empty where the picture has no status.
std::string input_stamp_of(const Task& task);
std::string output_stamp_of(const Task& task);

std::string record_of(const Task& task, const Outcome& outcome, const Receipt& receipt);
std::string record_of(const DataSet::Summary& summary);

/// What a later run reads from a line.
struct Record {
  std::string input;
  std::string output;
  Receipt receipt;
};

/// Nothing if the line is no record.
std::optional<Record> parse_record(std::string_view line);

/// A record with the paths that `task` has from another working folder.
std::string with_paths_of(const Task& task, const std::string& folder, std::string_view line);

/// In hexadecimal, as sha256sum prints it.
std::string sha256_of(const io::Encoded& bytes);

}  // namespace halfpixel::batch
