// Between the `file_name` of a COCO file and the paths of a run.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/coco_file.hpp"

namespace halfpixel::dataset {

struct Listing {
  /// The place of its image. Without it or a doubt, the file does not list the input.
  std::optional<std::size_t> image;
  /// Why no one image can be told.
  std::string doubt;
};

/// For each input. A name may count from any folder, so it goes to the path that it shares the
/// longest end with.
std::vector<Listing> listings_of(std::span<const std::string> inputs,
                                 std::span<const CocoFile::Image> images);

/// The old name's folders if the output lies in such, and otherwise its path from `folder`, with
/// which it starts.
std::string name_for_output(const std::string& old_name, const std::string& output,
                            const std::string& folder);

}  // namespace halfpixel::dataset
