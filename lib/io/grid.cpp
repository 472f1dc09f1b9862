#include "io/grid.hpp"

#include <algorithm>
#include <cmath>

namespace halfpixel::io {
namespace {

/// A qform's angles are this coarse near half a turn.
constexpr double direction_tolerance = 5e-4;

double largest_part(const std::vector<double>& vector) {
  return std::ranges::max(vector, {}, [](double part) { return std::abs(part); });
}

}  // namespace

Grid::Grid(const Scan& scan) : spacing(scan.voxel_size(scan.axes)), unit(scan.unit) {
  std::ranges::transform(spacing, spacing.begin(), as_typed);
  const WorldTransform* const world = scan.world();
  if (world == nullptr) return;
  const Triple lengths = world->lengths();
  for (std::size_t k = 0; k < 3; ++k) {
    origin.push_back(as_typed(world->origin.at(k)) + 0.0);
    if (lengths.at(k) == 0) continue;
    direction.emplace_back();
    for (const double part : world->steps.at(k))
      direction.back().push_back((part / lengths.at(k)) + 0.0);
  }
}

std::string Grid::letters() const {
  std::string result;
  for (const std::vector<double>& axis : direction) {
    const double part = largest_part(axis);
    // GCC 12 loses the index if the choice between two literals is subscripted directly.
    const std::string_view ends = part > 0 ? "RAS" : "LPI";
    result += ends[std::ranges::find(axis, part) - axis.begin()];
  }
  return result;
}

bool Grid::is_oblique() const {
  return std::ranges::any_of(direction, [](const std::vector<double>& axis) {
    return std::ranges::count_if(
               axis, [](double part) { return std::abs(part) > direction_tolerance; }) > 1;
  });
}

std::vector<std::string_view> grid_differences(const Grid& a, const Grid& b) {
  const std::optional<double> unit_a = millimetres_in(a.unit);
  const std::optional<double> unit_b = millimetres_in(b.unit);
  const double to_a = unit_a && unit_b ? *unit_b / *unit_a : 1;
  const auto differ = [](const auto& first, const auto& second, double factor, double absolute,
                         double relative) {
    for (std::size_t k = 0; k < std::min(first.size(), second.size()); ++k) {
      if (std::abs((second[k] * factor) - first[k]) > absolute + (relative * std::abs(first[k])))
        return true;
    }
    return false;
  };
  std::vector<std::string_view> names;
  const double voxel = a.spacing.empty() ? 1 : std::ranges::min(a.spacing);
  if (differ(a.origin, b.origin, to_a, 1e-3 * voxel, 2e-7)) names.emplace_back("origin");
  if (differ(a.spacing, b.spacing, to_a, 0, 1e-5)) names.emplace_back("spacing");
  for (std::size_t k = 0; k < std::min(a.direction.size(), b.direction.size()); ++k) {
    if (!differ(a.direction[k], b.direction[k], 1, direction_tolerance, 0)) continue;
    names.emplace_back("direction");
    break;
  }
  return names;
}

}  // namespace halfpixel::io
