// Counts how goldens fare.
#pragma once

#include <filesystem>
#include <vector>

#include "analysis/verify/check.hpp"

namespace halfpixel::golden {

/// One version or build of a framework, or one library's part of a set of chains.
struct Recording {
  std::filesystem::path path;
  std::string framework;
  /// The real framework ran. Otherwise the results are documented ones.
  bool is_recorded = true;
  std::string version;
  std::vector<Case> cases;
};

struct Tally {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t refused = 0;
  /// Of the passed: those that both sides reject, and those held to a modelled bound.
  std::int64_t rejected = 0;
  std::int64_t modelled = 0;
  Errors largest_errors;

  void add(const Outcome& outcome);
  [[nodiscard]] std::int64_t cases() const { return passed + failed + refused; }
};

struct FrameworkResult {
  /// The strongest among its recordings.
  std::string_view evidence = "documented";
  std::vector<std::string> versions;
  Tally total;
  /// By the cases' labels.
  std::map<std::string, Tally> modes;
};

struct Failure {
  std::filesystem::path file;
  /// Its position in the file, from 0.
  std::int64_t index = 0;
  /// The input's type and shape, then the flags.
  std::string request;
  std::string reason;
};

struct Verification {
  Tally total;
  std::map<std::string, FrameworkResult> frameworks;
  std::vector<Failure> failures;

  /// Checks its cases.
  void add(const Recording& recording, int threads);
};

inline std::string largest_error_text(const Tally& tally) {
  return errors_text(tally.largest_errors);
}

}  // namespace halfpixel::golden
