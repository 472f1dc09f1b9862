// The names of the masks and annotations that go with a job's pictures.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "batch/tasks.hpp"
#include "files/identity.hpp"

namespace halfpixel::batch {

class Companions {
 public:
  /// The options' paths are seen from `base`. Throws if they cannot serve these inputs.
  Companions(const dataset::Options& options, std::string base, const std::vector<Match>& inputs);

  /// Those into which names are derived.
  [[nodiscard]] std::vector<std::string> output_folders() const;
  /// Whether a search for pictures has found another picture's mask.
  [[nodiscard]] bool is_mask(const Match& input);

  void add_to(Task& task, const Match& input);
  /// After all tasks.
  void add_to(Job& job) const;

 private:
  void settle_masks(const dataset::Options& options);
  void settle_annotations(const dataset::Options& options);
  /// What `given` means for one picture. `name` is that of a file in a folder.
  [[nodiscard]] std::string pattern_of(std::string given, std::string_view name,
                                       bool is_file) const;
  std::string mask_of(const Match& input);
  std::string place_of(const std::string& path);

  std::string base_;
  std::size_t count_;
  Paths given_mask_;
  Paths given_labels_;
  // Patterns. One that ends in a dot has its extension still to be found.
  Paths mask_;
  Paths labels_;
  std::optional<Paths> coco_;
  files::Places places_;
  std::set<std::string> pictures_;
  std::set<std::string> masks_;
  /// Each that label files come from, with the one that they go to.
  std::set<std::pair<std::string, std::string>> label_folders_;
};

}  // namespace halfpixel::batch
