#include "dataset/yolo.hpp"

#include <algorithm>

#include "io/about.hpp"

namespace halfpixel::dataset {
namespace {

constexpr std::size_t box_length = 4;
constexpr int yolo_decimals = 6;

/// Calls `visit(number, line)` for each, whichever way lines end.
template <class Visit>
void for_each_text_line(std::string_view text, const Visit& visit) {
  text = without_mark(text);
  std::size_t number = 0;
  const bool has_feeds = text.find('\n') != std::string_view::npos;
  for (std::string_view line : split(text, has_feeds ? '\n' : '\r')) {
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    visit(++number, line);
  }
}

struct YoloLine {
  explicit YoloLine(std::string_view line) {
    for (std::size_t start = 0; start < line.size(); start = line.find_first_not_of(" \t", start)) {
      const std::string_view word = line.substr(start, line.find_first_of(" \t", start) - start);
      const double number = parse_number(word);
      if (start == 0) {
        label = word;
      } else {
        numbers.push_back(number);
      }
      start += word.size();
    }
  }

  /// Whether a box and keypoints of three numbers would have COCO's 0, 1 or 2 as each third.
  [[nodiscard]] bool has_visibility() const {
    if ((numbers.size() - box_length) % 3 != 0) return false;
    for (std::size_t k = box_length + 2; k < numbers.size(); k += 3) {
      if (numbers[k] != 0 && numbers[k] != 1 && numbers[k] != 2) return false;
    }
    return true;
  }

  /// No points could be read in it.
  [[nodiscard]] bool must_be_pose() const {
    return numbers.size() % 2 != 0 || (has_visibility() && std::ranges::count(numbers, 2) != 0);
  }

  [[nodiscard]] bool is_parallelogram() const {
    const auto sides_agree = [&](std::size_t k) {
      return std::abs(numbers[k] - numbers[k + 2] + numbers[k + 4] - numbers[k + 6]) < slack;
    };
    return numbers.size() == 8 && sides_agree(0) && sides_agree(1);
  }

  [[nodiscard]] bool has_points_in_box() const {
    for (std::size_t k = box_length; k < numbers.size(); ++k) {
      const double centre = numbers[k % 2];
      const double half = numbers[(k % 2) + 2] / 2;
      if (centre - half < -slack || centre + half > 1 + slack) return false;
      if (numbers[k] > 0 && std::abs(numbers[k] - centre) > (half * 1.1) + slack) return false;
    }
    return true;
  }

  /// A box may have one more number, such as a confidence.
  [[nodiscard]] bool is_box() const { return numbers.size() <= box_length + 1; }

  static constexpr double slack = 0.02;

  std::string_view label;
  std::vector<double> numbers;
};

/// Leaves out the corners that add least, or halves a side.
void make_four_corners(Polygon& corners) {
  const auto around = [&](std::size_t k) {
    const std::size_t count = corners.size();
    return Polygon{corners[(k + count - 1) % count], corners[k], corners[(k + 1) % count]};
  };
  while (corners.size() > 4) {
    std::size_t least = 0;
    for (std::size_t k = 1; k < corners.size(); ++k) {
      if (area_of(around(k)) < area_of(around(least))) least = k;
    }
    corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(least));
  }
  if (corners.size() == 3)
    corners.push_back({(corners[2][0] + corners[0][0]) / 2, (corners[2][1] + corners[0][1]) / 2});
}

class LineMover {
 public:
  LineMover(const Route& route, const Options& options,
            const std::function<std::optional<YoloKind>()>& usual_kind, Findings& findings)
      : options_(options),
        usual_kind_(usual_kind),
        findings_(findings),
        shapes_(route),
        from_(lengths_of(route.input_size())),
        to_(lengths_of(route.output_size())) {}

  /// Appends what remains of it.
  void move(YoloLine line, std::string& text) {
    shapes_.has_cut = false;
    figure_ = {std::string(line.label)};
    if (!move_numbers(line)) {
      ++findings_.tally.dropped;
      return;
    }
    text += line.label;
    for (const double number : line.numbers) append_decimal(text += ' ', number, yolo_decimals);
    text += '\n';
    findings_.tally.keep(shapes_.has_cut);
    if (findings_.figures) findings_.figures->push_back(std::move(figure_));
  }

 private:
  static Route::Point lengths_of(Size size) {
    return {static_cast<double>(size.width), static_cast<double>(size.height)};
  }

  /// Scales the first two of every `stride` numbers.
  void to_pixels(std::span<double> numbers, std::size_t stride) const {
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      if (k % stride == 2) continue;
      if (numbers[k] < -1 || numbers[k] > 2)
        fail(numbers[k], " is no share of the picture's size, which runs from 0 to 1");
      numbers[k] *= from_[k % stride];
    }
  }

  void to_shares(std::span<double> numbers, std::size_t stride) const {
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      if (k % stride != 2) numbers[k] /= to_[k % stride];
    }
  }

  bool move_numbers(YoloLine& line) {
    std::vector<double>& numbers = line.numbers;
    if (numbers.size() < box_length)
      fail("has ", numbers.size() + 1, " numbers, and a class with its box has 5");
    if (line.is_box()) return move_box(numbers);
    std::optional<YoloKind> kind = options_.yolo_kind;
    if (!kind) kind = line.must_be_pose() ? YoloKind::poses : usual_kind_();
    if (!kind && keeps_shares()) return true;
    if (!kind)
      fail(
          "may be a segment, or a pose without visibility; --yolo-kind segments or poses_xy tells");
    if (kind == YoloKind::poses || kind == YoloKind::poses_xy)
      return move_pose(numbers, kind == YoloKind::poses ? 3 : 2);
    return move_outline(numbers, kind == YoloKind::oriented);
  }

  /// As a plain resize does, whatever the numbers mean.
  bool keeps_shares() {
    const Polygon corners = shapes_.polygon({{0, 0}, {from_[0], 0}, from_});
    return !shapes_.has_cut &&
           std::ranges::equal(corners, Polygon{{0, 0}, {to_[0], 0}, to_},
                              [](Route::Point a, Route::Point b) {
                                return std::hypot(a[0] - b[0], a[1] - b[1]) < 1e-6;
                              });
  }

  bool move_box(std::vector<double>& numbers) {
    const std::span box(numbers.data(), box_length);
    to_pixels(box, 2);
    figure_.box = shapes_.box({box[0] - (box[2] / 2), box[1] - (box[3] / 2)},
                              {box[0] + (box[2] / 2), box[1] + (box[3] / 2)});
    if (!figure_.box) return false;
    const auto [left, top, right, bottom] = *figure_.box;
    std::ranges::copy(
        std::array{(left + right) / 2, (top + bottom) / 2, right - left, bottom - top},
        box.begin());
    to_shares(box, 2);
    return true;
  }

  bool move_pose(std::vector<double>& numbers, std::size_t stride) {
    std::vector<double> keypoints(numbers.begin() + box_length, numbers.end());
    if (keypoints.size() % stride != 0)
      fail("has ", numbers.size() + 1, " numbers, which are no box, segment or pose");
    to_pixels(keypoints, stride);
    figure_.keypoints = shapes_.keypoints(keypoints, stride, options_.flip_keypoints);
    to_shares(keypoints, stride);
    std::ranges::copy(keypoints, numbers.begin() + box_length);
    if (shapes_.mirrors() && options_.flip_keypoints.empty()) {
      findings_.notes.emplace_back(
          "a mirror image keeps the keypoints' order; --flip-keypoints swaps left and right");
    }
    return move_box(numbers);
  }

  bool move_outline(std::vector<double>& numbers, bool is_oriented) {
    if (is_oriented && numbers.size() != 8)
      fail("has ", numbers.size() + 1, " numbers, and an oriented box has 9");
    to_pixels(numbers, 2);
    Polygon outline = shapes_.polygon(polygon_of(numbers));
    if (outline.empty()) return false;
    if (is_oriented && outline.size() != 4) {
      make_four_corners(outline);
      if (!options_.yolo_kind) {
        findings_.notes.emplace_back(
            "four points are taken for an oriented box, and stay four where they are cut; "
            "--yolo-kind segments clips them exactly");
      }
    }
    numbers.clear();
    for (const Route::Point& point : outline) numbers.insert(numbers.end(), {point[0], point[1]});
    to_shares(numbers, 2);
    figure_.polygons = {std::move(outline)};
    return true;
  }

  const Options& options_;
  const std::function<std::optional<YoloKind>()>& usual_kind_;
  Findings& findings_;
  ShapeMover shapes_;
  Route::Point from_;
  Route::Point to_;
  Figure figure_;
};

}  // namespace

bool may_be_yolo(std::string_view start) {
  return start.find_first_not_of("0123456789.eE+- \t\r\n\xef\xbb\xbf") == std::string_view::npos;
}

bool YoloSurvey::add(std::string_view text) {
  for_each_text_line(text, [&](std::size_t, std::string_view words) {
    const YoloLine line(words);
    if (line.is_box()) return;
    if (lines_++ == 0) length_ = line.numbers.size();
    if (length_ != line.numbers.size()) length_.reset();
    have_visibility_ = have_visibility_ && line.has_visibility();
    boxed_ += line.has_points_in_box() && !line.is_parallelogram() ? 1 : 0;
  });
  return lines_ == 0 || (length_ && lines_ < 1000);
}

std::optional<YoloKind> YoloSurvey::kind() const {
  if (!length_) return YoloKind::segments;
  if (have_visibility_ && *length_ > 8) return YoloKind::poses;
  if (4 * boxed_ <= 3 * lines_) return length_ == 8 ? YoloKind::oriented : YoloKind::segments;
  // Small segments near the middle look so too.
  return std::nullopt;
}

std::string move_yolo(std::string_view text, const Route& route, const Options& options,
                      const std::function<std::optional<YoloKind>()>& usual_kind,
                      Findings& findings) {
  LineMover mover(route, options, usual_kind, findings);
  std::string moved;
  for_each_text_line(text, [&](std::size_t number, std::string_view line) {
    if (!line.empty())
      io::about(concat("line ", number), [&] { mover.move(YoloLine(line), moved); });
  });
  return moved;
}

std::vector<std::string> class_names(std::string_view text) {
  std::vector<std::string> names;
  for_each_text_line(text, [&](std::size_t, std::string_view line) { names.emplace_back(line); });
  return names;
}

}  // namespace halfpixel::dataset
