#include "io/scan.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace halfpixel::io {
namespace {

/// A size that was asked for should not come out as 0.9999999999999999.
double without_noise(double size) {
  const double near = std::round(size * 1e9) / 1e9;
  return std::abs(size - near) < 1e-14 * size ? near : size;
}

void for_each_transform(Scan& scan, const auto& change) {
  if (!scan.nifti) return;
  if (scan.nifti->qform) change(*scan.nifti->qform);
  if (scan.nifti->sform) change(*scan.nifti->sform);
}

}  // namespace

Triple WorldTransform::lengths() const {
  Triple result{};
  std::ranges::transform(steps, result.begin(),
                         [](const Triple& step) { return std::hypot(step[0], step[1], step[2]); });
  return result;
}

std::string Scan::layout() const {
  const std::size_t depth = axes.find('D');
  if (depth == std::string::npos) return axes;
  const std::string_view outer = axes.ends_with('C') ? "N" : "NC";
  return concat(outer.substr(outer.size() - depth), axes.substr(depth));
}

std::vector<double> Scan::voxel_size(std::string_view layout) const {
  if (spacing[0] == 0 || spacing[1] == 0) return {};
  const bool has_depth = spacing[2] != 0 && layout.find('D') != std::string_view::npos;
  return {spacing.begin(), spacing.begin() + (has_depth ? 3 : 2)};
}

const WorldTransform* Scan::world() const {
  if (nifti && nifti->sform) return &*nifti->sform;
  return nifti && nifti->qform ? &*nifti->qform : nullptr;
}

void Scan::restate_spacing(const std::vector<double>& sizes) {
  for (std::size_t k = 0; k < (sizes.size() == 2 ? 2 : 3); ++k) {
    spacing.at(k) = sizes[k % sizes.size()];
    for_each_transform(*this, [&](WorldTransform& transform) {
      const double length = transform.lengths().at(k);
      for (double& part : transform.steps.at(k)) part *= length == 0 ? 1 : spacing.at(k) / length;
    });
  }
}

void Scan::place_at_origin() {
  WorldTransform transform{.space = 1};
  for (std::size_t k = 0; k < 3; ++k) {
    if (spacing.at(k) == 0) spacing.at(k) = 1;
    transform.steps.at(k).at(k) = spacing.at(k);
  }
  nifti = {.qform = transform, .sform = transform};
}

void Scan::follow(Mapping::Axes inverse) {
  const std::array ways{inverse.x, inverse.y, inverse.z};
  for (std::size_t k = 0; k < 3; ++k) {
    const Affine way = ways.at(k);
    // Where every output samples one place, a voxel keeps its size.
    const double step = way.scale == 0 ? 1 : way.scale;
    const double first = way(0.5) - 0.5;
    if (step == 1 && first == 0) continue;
    moved.at(k) = true;
    spacing.at(k) = without_noise(spacing.at(k) * std::abs(step));
    stack.origin.at(k) = (stack.origin.at(k) - way.offset) / step;
    for_each_transform(*this, [&](WorldTransform& transform) {
      for (std::size_t row = 0; row < 3; ++row) {
        transform.origin.at(row) += transform.steps.at(k).at(row) * first;
        transform.steps.at(k).at(row) *= step;
      }
    });
  }
  if (!inverse.swaps_xy) return;
  swapped_xy = true;
  std::swap(spacing[0], spacing[1]);
  std::swap(stack.origin[0], stack.origin[1]);
  for_each_transform(
      *this, [](WorldTransform& transform) { std::swap(transform.steps[0], transform.steps[1]); });
}

std::optional<double> millimetres_in(std::string_view unit) {
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>(
      {{"nm", 1e-6}, {"um", 1e-3}, {"mm", 1}, {"cm", 10}, {"m", 1e3}, {"inch", 25.4}});
  for (const auto& [name, length] : units) {
    if (name == unit) return length;
  }
  return std::nullopt;
}

double as_typed(double number) {
  const auto single = static_cast<float>(number);
  if (single != number) return number;
  std::array<char, 32> text{};
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), single).ptr, number);
  return number;
}

View in_scan_order(const View& array, std::string_view axes) {
  constexpr std::string_view order = "CTDHW";
  const auto refuse = [&] {
    fail("a scan cannot hold ", axes, axes.empty() ? "the shape " : " ", array.shape,
         "; write .npy");
  };
  if (axes.size() != array.shape.size() || axes.find("HW") == std::string_view::npos) refuse();
  View result(array.data, array.dtype, Shape(order.size() + 1, 1));
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (array.shape[axis] == 1) continue;
    const std::size_t place = axis > axes.find('W') ? order.size() : order.find(axes[axis]);
    if (place == std::string_view::npos || result.shape[place] != 1) refuse();
    result.shape[place] = array.shape[axis];
    result.strides[place] = array.strides[axis];
  }
  return result;
}

}  // namespace halfpixel::io
