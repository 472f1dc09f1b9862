#include "dataset/options.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "core/text.hpp"

namespace halfpixel::dataset {
namespace {

constexpr auto frame_words = std::to_array<std::string_view>({"stored", "upright"});
constexpr auto yolo_words =
    std::to_array<std::string_view>({"segments", "oriented", "poses", "poses_xy"});

constexpr std::array path_options{std::pair("mask", &Options::mask),
                                  std::pair("mask-output", &Options::mask_output),
                                  std::pair("annotations", &Options::annotations),
                                  std::pair("annotations-output", &Options::annotations_output)};

std::vector<std::size_t> parse_order(std::string_view text) {
  std::vector<std::size_t> order;
  for (const std::string_view place : split(text, ',')) order.push_back(parse_integer(place));
  std::vector<std::size_t> sorted = order;
  std::ranges::sort(sorted);
  if (!std::ranges::equal(sorted, std::views::iota(std::size_t{0}, order.size())))
    fail("must name each of 0 to ", order.size() - 1, " once");
  return order;
}

}  // namespace

std::span<const Option> options() {
  using enum Option::Kind;
  static const std::vector<Option> table{
      {"mask", {}, text, "PATTERN", "Each input's mask: a folder, or 'masks/{dir}/{stem}.png'"},
      {"mask-output", {}, text, "PATTERN", "Where it goes, after the picture's geometry"},
      {"mask-fill", {}, numbers, "V", "The label, or R,G,B, that pads a mask (default 0)"},
      {"annotations", {}, text, "FILE_OR_FOLDER", "A COCO file, or a folder of YOLO text files"},
      {"annotations-output", {}, text, "FILE_OR_FOLDER", "Where they go, moved and clipped"},
      {"drawn-on",
       {},
       text,
       "FRAME",
       "How pictures with an EXIF orientation were annotated, where no size tells",
       nullptr,
       frame_words},
      {"yolo-kind",
       {},
       text,
       "KIND",
       "What YOLO lines hold that are longer than a box, where they do not tell",
       nullptr,
       yolo_words},
      {"flip-keypoints",
       {},
       integers,
       "I,J,...",
       "The keypoints' order in a mirror image, as Ultralytics' flip_idx"}};
  return table;
}

bool is_path_option(std::string_view name) {
  return std::ranges::any_of(path_options, [&](auto option) { return option.first == name; });
}

void set_option(Options& options, std::string_view name, const std::string& value) {
  for (const auto& [flag, member] : path_options) {
    if (name != flag) continue;
    if (value.empty()) fail("the name is empty");
    if (value == "-") fail("takes files, not '-'");
    options.*member = value;
  }
  if (name == "mask-fill") options.mask_fill = parse_numbers(value);
  if (name == "drawn-on")
    options.drawn_on = static_cast<Frame>(parse_choice("frame", value, frame_words));
  if (name == "yolo-kind")
    options.yolo_kind = static_cast<YoloKind>(parse_choice("kind", value, yolo_words));
  if (name == "flip-keypoints") options.flip_keypoints = parse_order(value);
}

void check_options(const Options& options) {
  for (std::size_t k = 0; k < path_options.size(); ++k) {
    const auto& [flag, member] = path_options[k];
    const auto& [other_flag, other] = path_options[k ^ 1U];
    if (!(options.*member).empty() && (options.*other).empty())
      fail("--", flag, " needs --", other_flag);
  }
}

}  // namespace halfpixel::dataset
