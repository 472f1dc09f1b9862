// A COCO file, held as its text and an index. Only one picture's part is ever parsed whole.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dataset/coco_annotation.hpp"
#include "io/source.hpp"

namespace halfpixel::dataset {

/// Whether a file that starts so may be one.
bool may_be_coco(std::string_view start);

/// Messages lack the path.
class CocoFile {
 public:
  struct Image {
    std::string_view text;
    /// With slashes for any backslashes.
    std::string name;
    std::optional<Size> size;
    /// Their places in the file's list.
    std::vector<std::size_t> annotations;
  };

  /// An image's new texts. That of a dropped annotation is empty, and all are for an image that is
  /// left out.
  struct Moved {
    std::string image;
    std::vector<std::string> annotations;
  };

  /// `flipped` is the keypoints' order in a mirror image. By default their names give it.
  CocoFile(const std::string& path, std::span<const std::size_t> flipped);
  CocoFile(const CocoFile&) = delete;
  CocoFile& operator=(const CocoFile&) = delete;

  [[nodiscard]] const std::vector<Image>& images() const { return images_; }
  [[nodiscard]] std::size_t annotation_count() const { return annotations_.size(); }

  /// Threads may call it side by side.
  [[nodiscard]] Moved move(const Image& image, const Route& route, const std::string& name,
                           Findings& findings) const;
  /// The new file, from an entry for each image. It is views of this and of them.
  [[nodiscard]] std::vector<std::string_view> pieces(std::span<const Moved> moved) const;

 private:
  using Places = std::unordered_map<std::string, std::size_t>;

  /// Returns the place of each id.
  Places read_images(const JsonValue& list);
  void read_annotations(const JsonValue& list, const Places& images);
  void read_categories(std::string_view text, std::span<const std::size_t> flipped);

  io::Source source_;
  std::string_view text_;
  std::vector<Image> images_;
  std::vector<std::string_view> annotations_;
  Categories categories_;
};

}  // namespace halfpixel::dataset
