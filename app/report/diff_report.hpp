#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/scored.hpp"
#include "io/grid.hpp"
#include "report/document.hpp"

namespace halfpixel::report {

/// Two files and how they differ.
struct FileDiff {
  std::string a;
  std::string b;
  TensorType type_a;
  TensorType type_b;
  Diff diff;
  /// What the figures leave out, such as " of Y". Mostly empty.
  std::string scope;
  /// Of A and B, where both are scans.
  std::vector<io::Grid> grids;

  /// Two scans are equal only on one grid.
  void add_grids(const io::Scan& scan_a, const io::Scan& scan_b);
};

/// One name in two folders: a diff, or the reason why there is none.
struct FolderEntry {
  std::string name;
  std::optional<FileDiff> compared;
  std::string problem;

  [[nodiscard]] bool is_equal() const { return compared && compared->diff.equal; }
};

Document diff_document(const FileDiff& file);
Document folder_document(const std::string& a, const std::string& b,
                         const std::vector<FolderEntry>& entries);

/// The positions of the pairs that differ, the worst first.
std::vector<std::size_t> worst_first(const std::vector<FolderEntry>& entries);

/// Adds the pictures of a pair, unless it has none.
void add_diff_scene(Document& document, const std::string& title, const FileDiff& file,
                    const Scored& scored, std::int64_t budget);

}  // namespace halfpixel::report
