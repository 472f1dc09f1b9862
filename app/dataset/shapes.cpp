#include "dataset/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"

namespace halfpixel::dataset {
namespace {

/// What lies on one side of an edge of the bounds, which are left, top, right and bottom.
Polygon inside_edge(const Polygon& polygon, const Route::Box& bounds, int edge) {
  const int axis = edge % 2;
  const auto depth = [&](Route::Point point) {
    return (point[axis] - bounds[edge]) * (edge < 2 ? 1 : -1);
  };
  Polygon inside;
  inside.reserve(polygon.size() + 2);
  for (std::size_t k = 0; k < polygon.size(); ++k) {
    const Route::Point from = polygon[k];
    const Route::Point to = polygon[(k + 1) % polygon.size()];
    if (depth(from) >= 0) inside.push_back(from);
    if (depth(from) * depth(to) >= 0) continue;
    Route::Point& crossing = inside.emplace_back();
    crossing[axis] = bounds[edge];
    crossing[1 - axis] =
        std::lerp(from[1 - axis], to[1 - axis], depth(from) / (depth(from) - depth(to)));
  }
  return inside;
}

}  // namespace

Polygon polygon_of(std::span<const double> xy) {
  if (xy.size() % 2 != 0) fail("a polygon has ", xy.size(), " numbers, which are no pairs");
  Polygon points(xy.size() / 2);
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = {xy[2 * k], xy[(2 * k) + 1]};
  return points;
}

double area_of(const Polygon& polygon) {
  double twice = 0;
  for (std::size_t k = 2; k < polygon.size(); ++k) {
    const auto [x, y] = polygon[0];
    twice += ((polygon[k - 1][0] - x) * (polygon[k][1] - y)) -
             ((polygon[k][0] - x) * (polygon[k - 1][1] - y));
  }
  return std::abs(twice) / 2;
}

double area_of(const Route::Box& box) { return std::abs((box[2] - box[0]) * (box[3] - box[1])); }

ShapeMover::ShapeMover(const Route& route)
    : route_(route),
      axes_(route.mapping().forward),
      kept_(route.kept()),
      content_(route.content()) {}

bool ShapeMover::keeps(Route::Point point) const {
  // Files round their numbers, which takes a shape that touches an edge a little past it.
  constexpr double slack = 0.02;
  return point[0] >= kept_[0] - slack && point[0] <= kept_[2] + slack &&
         point[1] >= kept_[1] - slack && point[1] <= kept_[3] + slack;
}

Route::Point ShapeMover::moved(Route::Point point) const {
  const auto [x, y] = axes_(point[0], point[1]);
  return {std::max(content_[0], std::min(x, content_[2])),
          std::max(content_[1], std::min(y, content_[3]))};
}

std::optional<Route::Box> ShapeMover::box(Route::Point corner, Route::Point opposite) {
  if (!keeps(corner) || !keeps(opposite)) has_cut = true;
  const auto [left, right] = std::minmax(corner[0], opposite[0]);
  const auto [top, bottom] = std::minmax(corner[1], opposite[1]);
  return route_.box({left, top, right, bottom});
}

Polygon ShapeMover::polygon(Polygon points) {
  if (!std::ranges::all_of(points, [&](Route::Point point) { return keeps(point); })) {
    has_cut = true;
    for (const int edge : {0, 1, 2, 3}) points = inside_edge(points, kept_, edge);
    if (!(area_of(points) > 1e-6)) return {};
  }
  for (Route::Point& point : points) point = moved(point);
  return points;
}

Polygon ShapeMover::keypoints(std::vector<double>& values, std::size_t stride,
                              std::span<const std::size_t> flipped) {
  if (values.size() % stride != 0)
    fail(values.size(), " numbers are no keypoints of ", stride, " each");
  const std::size_t count = values.size() / stride;
  if (mirrors() && !flipped.empty()) {
    if (flipped.size() != count)
      fail("there are ", count, " keypoints, and an order for ", flipped.size());
    const std::vector<double> before = values;
    for (std::size_t k = 0; k < count; ++k)
      std::copy_n(&before[flipped[k] * stride], stride, &values[k * stride]);
  }
  Polygon visible;
  for (std::size_t k = 0; k < count; ++k) {
    double* const keypoint = &values[k * stride];
    const Route::Point place{keypoint[0], keypoint[1]};
    const bool has_place = place[0] > 0 || place[1] > 0;
    const bool is_labelled = stride == 3 ? keypoint[2] > 0 : has_place;
    if (!is_labelled && !has_place) continue;
    if (keeps(place)) {
      std::ranges::copy(moved(place), keypoint);
      if (is_labelled) visible.push_back(moved(place));
    } else {
      std::fill_n(keypoint, stride, 0);
      has_cut = has_cut || is_labelled;
    }
  }
  return visible;
}

void append_decimal(std::string& text, double number, int decimals) {
  if (!(std::abs(number) < 1e9)) {
    text += to_text(number);
    return;
  }
  // Whole numbers print several times faster than doubles.
  constexpr std::array units{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  auto rest = static_cast<std::uint64_t>((std::abs(number) * units[decimals]) + 0.5);  // NOLINT
  if (number < 0 && rest != 0) text += '-';
  for (; decimals > 0 && rest % 10 == 0; --decimals) rest /= 10;
  std::array<char, 24> digits;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  char* const end = digits.data() + digits.size();
  char* first = end;
  for (int place = -decimals; place <= 0 || rest != 0; ++place, rest /= 10) {
    if (place == 0 && decimals > 0) *--first = '.';
    *--first = static_cast<char>('0' + (rest % 10));
  }
  text.append(first, end - first);
}

std::string_view without_mark(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    fail("is UTF-16; save it as UTF-8");
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace halfpixel::dataset
