#include "plan/layout.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "pipeline/options.hpp"

namespace halfpixel {
namespace {

/// In each rank, the readings with channels first and last come first.
constexpr std::array<std::string_view, 9> layouts{"HW",   "CHW",  "HWC",   "NCW",  "DHW",
                                                  "NCHW", "NHWC", "NCDHW", "NDHWC"};

constexpr std::int64_t most_inferred_channels = 4;

bool has_few_channels(std::string_view layout, const Shape& shape) {
  return layout.find('H') != std::string_view::npos && layout.find('C') != std::string_view::npos &&
         shape[layout.find('C')] <= most_inferred_channels;
}

/// The longest spatial length over the shortest.
double elongation(std::string_view layout, const Shape& shape) {
  Shape lengths;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (layout[axis] != 'N' && layout[axis] != 'C') lengths.push_back(shape[axis]);
  }
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  return static_cast<double>(longest) / static_cast<double>(std::max<std::int64_t>(shortest, 1));
}

/// Few channels prove nothing where the other reading is a stack of small feature maps, as in
/// (1, 512, 4, 4).
bool is_plain(std::string_view layout, std::string_view other, const Shape& shape) {
  if (!has_few_channels(layout, shape) || has_few_channels(other, shape)) return false;
  constexpr double oblong = 4;
  const double ours = elongation(layout, shape);
  const double theirs = elongation(other, shape);
  return theirs != 1 && (theirs > oblong || ours < oblong || ours <= theirs);
}

}  // namespace

std::vector<std::string_view> layouts_of_rank(std::size_t rank) {
  std::vector<std::string_view> readings;
  std::ranges::copy_if(layouts, std::back_inserter(readings),
                       [&](std::string_view layout) { return layout.size() == rank; });
  return readings;
}

std::string layout_of(const Shape& shape, std::string_view stated, bool image,
                      std::span<const std::string_view> own) {
  if (!stated.empty()) {
    std::string layout = parse_layout(stated);
    if (layout.size() != shape.size()) {
      fail("--layout ", layout, " names ", layout.size(), " axes, but the shape is ", shape);
    }
    return layout;
  }
  if (shape.size() == 2) return "HW";
  if (image && shape.size() == 3) return "HWC";
  const auto readings = layouts_of_rank(shape.size());
  if (readings.empty()) {
    fail("the shape ", shape, " has no layout; give the whole --shape, or --axes");
  }
  for (const int k : {0, 1}) {
    if (is_plain(readings[k], readings[1 - k], shape)) return std::string(readings[k]);
  }
  const auto usual = std::ranges::find(own, shape.size(), &std::string_view::size);
  if (usual != own.end()) return std::string(*usual);
  fail("the shape ", shape, " could be ", readings[0], " or ", readings[1],
       "; say which with --layout");
}

std::string likely_layout(const Shape& shape, std::string_view stated) {
  if (!stated.empty()) return layout_of(shape, stated);
  if (shape.size() < 2) return std::string(shape.size(), 'W');
  const auto readings = layouts_of_rank(shape.size());
  if (readings.size() < 2) return std::string(shape.size() - 2, 'N') + "HW";
  const std::string_view first = readings[0];
  const std::string_view last = readings[1];
  const auto has_channels_last = [&] {
    if (has_few_channels(first, shape)) return shape.size() == 3 && has_few_channels(last, shape);
    if (elongation(first, shape) == 1) return false;
    return elongation(last, shape) == 1 || shape.back() < shape[first.find('C')];
  };
  return std::string(has_channels_last() ? last : first);
}

int oddness_of(std::string_view layout, const Shape& shape) {
  if (layout == "DHW") return 3;
  if (layout == "NCW") return 1;
  return layout.find('C') < shape.size() && !has_few_channels(layout, shape) ? 2 : 0;
}

std::string layout_keeping(const Shape& shape, const std::vector<int>& changing_axes) {
  auto readings = layouts_of_rank(shape.size());
  std::erase_if(readings, [&](std::string_view layout) {
    return std::ranges::any_of(
        changing_axes, [&](int axis) { return layout[axis] == 'N' || layout[axis] == 'C'; });
  });
  if (readings.empty()) return {};
  const auto likely = std::ranges::find_if(
      readings, [&](std::string_view layout) { return has_few_channels(layout, shape); });
  return std::string(likely == readings.end() ? readings.front() : *likely);
}

}  // namespace halfpixel
