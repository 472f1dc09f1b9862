// YOLO's text files: a line for each object, with its class and then shares of the picture's size.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/options.hpp"
#include "dataset/shapes.hpp"

namespace halfpixel::dataset {

/// Whether a file that starts so may be one.
bool may_be_yolo(std::string_view start);

/// Tells what a set's longer lines hold, where one line cannot: the same count of numbers may be
/// a segment, an oriented box or a pose.
class YoloSurvey {
 public:
  /// Takes one file. Returns whether more could change the answer.
  bool add(std::string_view text);
  /// Nothing if they may be poses without visibility, or segments.
  [[nodiscard]] std::optional<YoloKind> kind() const;

 private:
  std::size_t lines_ = 0;
  /// How many numbers follow the class, if that is the same on all.
  std::optional<std::size_t> length_;
  bool have_visibility_ = true;
  /// The lines whose further points lie in the box that the first four numbers would be.
  std::size_t boxed_ = 0;
};

/// The file's new text. `usual_kind` is asked for where a line needs it. Messages name the line.
std::string move_yolo(std::string_view text, const Route& route, const Options& options,
                      const std::function<std::optional<YoloKind>()>& usual_kind,
                      Findings& findings);

/// The lines of a classes.txt.
std::vector<std::string> class_names(std::string_view text);

}  // namespace halfpixel::dataset
