// Differences that are small, or that lie in a few places: rounding, the border, stray lines.
#include <algorithm>

#include "analysis/diff/causes.hpp"
#include "analysis/measure/closeness.hpp"
#include "analysis/measure/wording.hpp"

namespace halfpixel::causes {
namespace {

/// The part of the sides that overlaps under their motion, taken to the nearest whole one.
class Overlap {
 public:
  explicit Overlap(const Sides& sides) : sides_(sides) {
    for (int axis = 0; axis < 3; ++axis) {
      const double offset = sides.motion.offset[axis];
      by_[axis] = std::llround(offset);
      // What a fraction of a pixel moves in from beyond either edge is left out too.
      const std::int64_t margin = offset == std::round(offset) ? 0 : 1;
      first_[axis] = std::max<std::int64_t>(-by_[axis], 0) + margin;
      size_[axis] = sides.lengths()[axis] - std::abs(by_[axis]) - (2 * margin);
    }
  }

  [[nodiscard]] std::int64_t height() const { return size_[1]; }
  [[nodiscard]] std::int64_t width() const { return size_[2]; }
  [[nodiscard]] std::int64_t slices() const {
    return sides_.a.planes.count() / sides_.a.planes.channels() / sides_.lengths()[0] * size_[0];
  }

  /// Each pixel's largest finite |b - a| over the channels, less the rounding of huge floats.
  const Grid& distances(std::int64_t slice, const Rect& rect) {
    const std::int64_t channels = sides_.a.planes.channels();
    const std::int64_t own =
        (slice / size_[0] * sides_.lengths()[0]) + first_[0] + (slice % size_[0]);
    const Rect in_a{rect.top + first_[1], rect.left + first_[2], rect.height, rect.width};
    const Rect in_b{in_a.top + by_[1], in_a.left + by_[2], rect.height, rect.width};
    // Of very many channels, only some are corrected. If none is, all can be looked at.
    const bool sees_all = channels > sides_.channels() && sides_.b.channels[0].gain == 1;
    largest_ = {rect.height, rect.width, std::move(largest_.values)};
    largest_.values.assign(rect.height * rect.width, 0);
    for (std::int64_t k = 0; k < (sees_all ? channels : sides_.channels()); ++k) {
      const SideChannel a = sees_all ? SideChannel{k, {-HUGE_VAL, HUGE_VAL}} : sides_.a.channels[k];
      const SideChannel b = sees_all ? a : sides_.b.channels[k];
      sides_.a.planes.read((own * channels) + a.index, in_a, pair_.a);
      sides_.b.planes.read(((own + by_[0]) * channels) + b.index, in_b, pair_.b);
      for (std::size_t at = 0; at < largest_.values.size(); ++at) {
        const double value = pair_.a.values[at];
        const double distance = std::abs(b.corrected(pair_.b.values[at]) - a.corrected(value));
        const bool is_wild = value < a.fences.lowest || value > a.fences.highest;
        const bool counts =
            distance < HUGE_VAL && (!is_wild || distance > rounding_share * std::abs(value));
        largest_.values[at] = std::max(largest_.values[at], counts ? distance : 0);
      }
    }
    return largest_;
  }

  /// Calls `visit(y, x, distance)` for each pixel of that part of each slice.
  template <class Visit>
  void for_each(const Rect& part, const Visit& visit) {
    for (const Rect& rect : pieces_of(part)) {
      for (std::int64_t slice = 0; slice < slices(); ++slice) {
        const double* distance = distances(slice, rect).values.data();
        for (std::int64_t y = rect.top; y < rect.top + rect.height; ++y) {
          for (std::int64_t x = rect.left; x < rect.left + rect.width; ++x)
            visit(y, x, *distance++);
        }
      }
    }
  }

 private:
  const Sides& sides_;
  Triple by_{};
  Triple first_{};
  Triple size_{};
  GridPair pair_;
  Grid largest_;
};

Finding border_finding(std::string explanation, std::int64_t depth) {
  return {Cause::border, std::move(explanation),
          depth > 8 ? "So deep a border is usually padding of another colour; see --fill. "
                      "Otherwise see --edge."
                    : "The sides treat what lies beyond the edge differently: clamped, reflected, "
                      "constant, or left out (ONNX's exclude_outside). See --edge."};
}

/// Where the pixels lie that differ by more than some tolerance.
class BorderTally {
 public:
  BorderTally(std::int64_t height, std::int64_t width, const Sides& sides)
      : height_(height), width_(width), widest_{widest_of(sides, 1), widest_of(sides, 2)} {}

  void add(std::int64_t y, std::int64_t x) {
    const auto depth_along = [&](std::int64_t at, std::int64_t length, std::int64_t widest) {
      const std::int64_t depth = 1 + std::min(at, length - 1 - at);
      return depth <= widest ? depth : height_ + width_;
    };
    const std::int64_t depth =
        std::min(depth_along(y, height_, widest_[0]), depth_along(x, width_, widest_[1]));
    deepest_ = std::max(deepest_, depth);
    on_edge_ += depth <= 2 ? 1 : 0;
    ++count;
  }

  [[nodiscard]] std::optional<Finding> finding() const {
    // A blemish that happens to lie near the edge does not run along it.
    const bool runs_along = deepest_ <= 2 || on_edge_ >= std::min(height_, width_);
    if (deepest_ == 0 || deepest_ == height_ + width_ || !runs_along) return {};
    return border_finding(
        concat("The border differs, to a depth of ",
               counted(static_cast<double>(deepest_), "pixel"), "; the inside agrees."),
        deepest_);
  }

  std::int64_t count = 0;

 private:
  static std::int64_t widest_of(const Sides& sides, int axis) {
    const std::int64_t length = sides.lengths()[axis];
    return std::max(
        {std::min<std::int64_t>(4, length / 4), length / 5, std::ranges::max(sides.margins(axis))});
  }

  std::int64_t height_;
  std::int64_t width_;
  std::array<std::int64_t, 2> widest_;
  std::int64_t deepest_ = 0;
  std::int64_t on_edge_ = 0;
};

/// A few whole rows or columns differ, and nothing else.
std::optional<Finding> find_stray_lines(Overlap& overlap, double tolerance) {
  const auto [height, width] = std::pair(overlap.height(), overlap.width());
  // A count for each line of a very long array would outweigh the array.
  if (height + width > 1'000'000) return {};
  const Rect whole{0, 0, height, width};
  std::vector<std::int64_t> in_row(height);
  std::vector<std::int64_t> in_column(width);
  overlap.for_each(whole, [&](std::int64_t y, std::int64_t x, double distance) {
    if (distance > tolerance) ++in_row[y], ++in_column[x];
  });
  const std::int64_t slices = overlap.slices();
  const auto is_row = [&](std::int64_t count) { return count > slices * (2 + (width / 8)); };
  const auto is_column = [&](std::int64_t count) { return count > slices * (2 + (height / 8)); };
  const std::int64_t rows = std::ranges::count_if(in_row, is_row);
  const std::int64_t columns = std::ranges::count_if(in_column, is_column);
  if (rows + columns == 0 || 8 * rows > height || 8 * columns > width) return {};
  bool is_covered = true;
  overlap.for_each(whole, [&](std::int64_t y, std::int64_t x, double distance) {
    if (distance > tolerance && !is_row(in_row[y]) && !is_column(in_column[x])) is_covered = false;
  });
  if (!is_covered) return {};
  std::vector<std::string> parts;
  if (rows > 0) parts.push_back(counted(static_cast<double>(rows), "row"));
  if (columns > 0) parts.push_back(counted(static_cast<double>(columns), "column"));
  return Finding{Cause::other, concat("The difference lies in ", join(parts, " and "), " alone."),
                 "Nearest does this where a sample falls between two pixels, and each side picks "
                 "another. Give both the same --like profile."};
}

}  // namespace

std::string accepting_flag(double difference) {
  const double unit = std::pow(10, std::floor(std::log10(difference)));
  return concat("--atol ", brief(std::ceil(difference / unit) * unit));
}

Finding rounding_finding(double largest) {
  return {Cause::rounding, concat("The rounding differs, by at most ", brief(largest), "."),
          concat("This is normal between libraries, types and CPUs, and ", accepting_flag(largest),
                 " accepts it. For equal bytes, give both sides the same --like profile.")};
}

Remainder survey(const Sides& sides, const Tolerances& tolerances) {
  Overlap overlap(sides);
  const auto [height, width] = std::pair(overlap.height(), overlap.width());
  const double spread = sides.spread() > 0 ? sides.spread() : 1;
  BorderTally surely(height, width, sides);
  BorderTally perhaps(height, width, sides);
  std::int64_t inexact = 0;
  double worst = 0;
  Remainder result;
  overlap.for_each({0, 0, height, width}, [&](std::int64_t y, std::int64_t x, double distance) {
    if (distance <= tolerances.exact) return;
    ++inexact;
    worst = std::max(worst, distance);
    result.size += std::min(distance, spread);
    if (distance > tolerances.surely_rounding) surely.add(y, x);
    if (distance > tolerances.perhaps_rounding) perhaps.add(y, x);
  });
  const std::int64_t pixels = overlap.slices() * height * width;
  result.size /= static_cast<double>(pixels);
  if (inexact == 0) return result;

  result.finding = surely.finding();
  const bool is_rare = sides.quantum() == 0 || 100 * surely.count < pixels;
  if (!result.finding && (surely.count == 0 || (perhaps.count == 0 && is_rare))) {
    result.finding = rounding_finding(worst);
  }
  if (!result.finding) result.finding = perhaps.finding();
  if (!result.finding && 4 * inexact < pixels) {
    result.finding = find_stray_lines(overlap, tolerances.exact);
    if (result.finding) return result;
  }
  if (!result.finding && 1000 * surely.count < std::max<std::int64_t>(pixels, 1001)) {
    result.finding = {Cause::other,
                      concat("Beyond rounding, the difference lies in ",
                             counted(static_cast<double>(surely.count), "pixel"), " alone.")};
  }
  result.is_widespread = !result.finding;
  result.may_be_softness = sides.quantum() > 0 && worst > 1.25 * sides.quantum();
  return result;
}

std::optional<SizedFinding> find_loud_border(const Sides& sides, const Tolerances& tolerances) {
  constexpr std::int64_t inner_depth = 5;
  Overlap overlap(sides);
  const auto [height, width] = std::pair(overlap.height(), overlap.width());
  if (std::min(height, width) < 6 * inner_depth) return {};
  const double spread = sides.spread();
  const auto mean_in = [&](const Rect& rect) {
    double sum = 0;
    overlap.for_each(rect, [&](std::int64_t, std::int64_t, double distance) {
      sum += std::min(distance, 4 * spread);
    });
    return sum / static_cast<double>(overlap.slices() * rect.height * rect.width);
  };
  // An edge of the picture's own can lie along one side, but hardly along two.
  int loud_sides = 0;
  std::int64_t deepest = 1;
  double size = 0;
  for (int side = 0; side < 4; ++side) {
    const std::int64_t across = side < 2 ? height : width;
    const auto line_at = [&](std::int64_t depth) {
      const std::int64_t at = side % 2 == 0 ? depth : across - 1 - depth;
      return side < 2 ? Rect{at, inner_depth, 1, width - (2 * inner_depth)}
                      : Rect{inner_depth, at, height - (2 * inner_depth), 1};
    };
    const double outer = mean_in(line_at(0));
    const std::int64_t padding =
        std::min(sides.margins(1 + (side / 2))[side % 2], across - 1 - inner_depth);
    const double inner =
        (mean_in(line_at(padding + inner_depth - 1)) + mean_in(line_at(padding + inner_depth))) / 2;
    if (outer < (2.5 * inner) + tolerances.perhaps_rounding) continue;
    ++loud_sides;
    size += std::min(outer - inner, spread) *
            static_cast<double>(std::max<std::int64_t>(padding, 1)) / static_cast<double>(across);
    deepest = std::max(deepest, padding);
  }
  if (loud_sides < 2) return {};
  return SizedFinding{border_finding("The border differs far more than the inside.", deepest),
                      size};
}

}  // namespace halfpixel::causes
