#include "plan/layout.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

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

}  // namespace

std::vector<std::string_view> layouts_of_rank(std::size_t rank) {
  std::vector<std::string_view> readings;
  std::ranges::copy_if(layouts, std::back_inserter(readings),
                       [&](std::string_view layout) { return layout.size() == rank; });
  return readings;
}

std::string parse_layout(std::string_view text) {
  return std::string(layouts.at(parse_choice("layout", text, layouts)));
}

std::string layout_of(const Request& request, const Shape& shape) {
  if (!request.layout.empty()) {
    std::string layout = parse_layout(request.layout);
    if (layout.size() != shape.size()) {
      fail("--layout ", layout, " names ", layout.size(), " axes, but the shape is ", shape);
    }
    return layout;
  }
  if (shape.size() == 2) return "HW";
  if (request.image && shape.size() == 3) return "HWC";
  const auto readings = layouts_of_rank(shape.size());
  if (readings.empty()) {
    fail("the shape ", shape, " has no layout; give the whole --shape, or --axes");
  }
  const bool first = has_few_channels(readings[0], shape);
  if (first == has_few_channels(readings[1], shape)) {
    fail("the shape ", shape, " could be ", readings[0], " or ", readings[1],
         "; say which with --layout");
  }
  return std::string(readings[first ? 0 : 1]);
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
