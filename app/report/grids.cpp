#include "report/grids.hpp"

#include <cmath>

#include "analysis/measure/wording.hpp"
#include "core/text.hpp"

namespace halfpixel::report {
namespace {

std::string numbers_text(const std::vector<double>& numbers, std::string_view separator) {
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const double number : numbers) texts.push_back(to_text(significant(number, 7)));
  return join(texts, separator);
}

std::string direction_text(const io::Grid& a, const io::Grid& b) {
  if (a.letters() != b.letters())
    return concat("The axes run to ", a.letters(), " in A and to ", b.letters(), " in B.");
  double angle = 0;
  for (std::size_t k = 0; k < a.direction.size(); ++k) {
    const auto apart = [&](std::size_t row) { return a.direction[k][row] - b.direction[k][row]; };
    angle = std::max(angle, 2 * std::asin(std::hypot(apart(0), apart(1), apart(2)) / 2));
  }
  return concat("B's axes are turned by up to ", significant(angle * 180 / M_PI, 3), " degrees.");
}

}  // namespace

std::string spacing_text(const io::Grid& grid) {
  return concat(numbers_text(grid.spacing, "x"), grid.unit.empty() ? "" : " ", grid.unit);
}

std::string vector_text(const std::vector<double>& vector) {
  return concat("(", numbers_text(vector, ", "), ")");
}

std::optional<Finding> grid_finding(const io::Grid& a, const io::Grid& b) {
  const std::vector<std::string_view> names = io::grid_differences(a, b);
  if (names.empty()) return std::nullopt;
  const std::string others = join(std::span(names).first(names.size() - 1), ", ");
  std::string text =
      concat("The grids differ in ", others, others.empty() ? "" : " and ", names.back(), ".");
  for (const std::string_view name : names) {
    if (name == "origin") {
      text += concat(" The first voxel lies at ", vector_text(a.origin), " in A and at ",
                     vector_text(b.origin), " in B.");
    } else if (name == "spacing") {
      text += concat(" Voxels are ", spacing_text(a), " in A and ", spacing_text(b), " in B.");
    } else {
      text += concat(" ", direction_text(a, b));
    }
  }
  return Finding{Cause::grid, text,
                 "Voxels are compared by index, and the same index is another place in each."};
}

}  // namespace halfpixel::report
