#include "onnx/audit/sweep.hpp"

#include <algorithm>

#include "analysis/measure/sweep.hpp"

namespace halfpixel::onnx::auditing {
namespace {

using diagnosis::SizeChange;

void fill_in(double& number, double value) {
  if (!shapes::is_known(number)) number = value;
}

Resizing at_size(const Resizing& known, const SizeChange& change) {
  Resizing node = known;
  const std::vector<std::size_t> listed = known.listed_axes();
  const Numbers output = known.output();
  const Original original = known.original.value_or(Original{});
  bool is_width = true;
  for (std::size_t axis = node.input.size(); axis-- > 0;) {
    const bool is_spatial = known.is_spatial(axis);
    const auto length_of = [&](Size size) {
      return static_cast<double>(is_width ? size.width : size.height);
    };
    double& input = node.input[axis];
    fill_in(input, is_spatial ? length_of(change.from) : output[axis]);
    fill_in(input, axis == 0 ? 1 : 3);
    double length = is_spatial ? length_of(change.to) : input;
    if (axis >= 2 && !original.sizes.empty()) length = original.sizes[axis - 2];
    if (!known.size_factors.empty()) length = narrow_product(input, known.size_factors[axis]);
    double scale = length / input;
    if (axis >= 2 && !original.scales.empty()) {
      scale = original.scales[axis - 2];
      length = std::floor(input * scale);
    }
    is_width = is_width && !is_spatial;

    const auto k = static_cast<std::size_t>(std::ranges::find(listed, axis) - listed.begin());
    if (k == listed.size()) continue;
    if (!node.sizes.empty()) fill_in(node.sizes[k], length);
    if (!node.scales.empty()) fill_in(node.scales[k], static_cast<float>(scale));
    if (node.roi.empty()) continue;
    fill_in(node.roi[k], is_spatial ? 0.125 : 0);
    fill_in(node.roi[k + listed.size()], is_spatial ? 0.875 : 1);
  }
  return node;
}

}  // namespace

std::vector<Resizing> sweep_of(const Resizing& known) {
  std::vector<SizeChange> changes = diagnosis::core_sweep();
  if (known.has_one_size()) return {at_size(known, changes[0])};
  Numbers scales = known.original ? known.original->scales : Numbers{};
  scales.insert(scales.end(), known.scales.begin(), known.scales.end());
  scales.insert(scales.end(), known.size_factors.begin(), known.size_factors.end());
  for (const double scale : scales) {
    if (!shapes::is_known(scale) || scale == std::floor(scale)) continue;
    if (const auto length = first_miscounted(scale))
      changes.push_back({{*length, *length}, {9, 9}});
  }
  std::vector<Resizing> calls;
  for (const SizeChange& change : changes) {
    Resizing call = at_size(known, change);
    if (std::ranges::count(calls, call) == 0) calls.push_back(std::move(call));
  }
  return calls;
}

}  // namespace halfpixel::onnx::auditing
