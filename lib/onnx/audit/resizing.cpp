#include "onnx/audit/resizing.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/measure/wording.hpp"
#include "onnx/file/messages.hpp"
#include "onnx/shapes/rules.hpp"
#include "profiles/profile.hpp"

namespace halfpixel::onnx::auditing {
namespace {

using shapes::are_known;
using shapes::is_known;

/// So that no profile guesses a picture, and turns it.
std::string channels_first(std::size_t rank) {
  return rank >= 3 && rank <= 5 ? "NC" + std::string("DHW").substr(5 - rank) : "";
}

/// The fewest digits that give the same float32.
double shortened(double number) {
  for (int digits = 1;; ++digits) {
    const double cut = significant(number, digits);
    if (digits == 9 || static_cast<float>(cut) == static_cast<float>(number)) return cut;
  }
}

/// One scale for the listed axes, whichever they are.
void share_scale(const Resizing& node, Request& request) {
  const Numbers output = node.output();
  const std::vector<std::size_t> axes = node.listed_axes();
  Numbers ratios;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    ratios.push_back(node.sizes[k] / node.input[axes[k]]);
    request.shape[k] = static_cast<std::int64_t>(output[axes[k]]);
  }
  const auto [least, most] = std::ranges::minmax(ratios);
  request.scale = {node.attributes.aspect_policy == "not_larger" ? least : most};
}

void keep_aspect(const Resizing& node, Request& request) {
  const std::string& policy = node.attributes.aspect_policy;
  if (policy != "not_larger" && policy != "not_smaller") {
    fail("there is no keep_aspect_ratio_policy '", one_line(policy), "'");
  }
  const std::vector<std::size_t> axes = node.listed_axes();
  const auto [first, last] = std::ranges::minmax(axes);
  if (axes.size() != 2 || last != first + 1 || node.input.size() != 4 || first == 0) {
    // The other importers take such sizes as they are.
    if (request.like.starts_with("onnx:") || request.like.starts_with("onnxruntime:")) {
      share_scale(node, request);
    }
    return;
  }
  const bool is_turned = axes[0] > axes[1];
  (policy == "not_larger" ? request.fit : request.cover) =
      Size{request.shape[is_turned ? 0 : 1], request.shape[is_turned ? 1 : 0]};
  request.layout = first == 1 ? "NHWC" : "NCHW";
  if (is_turned && !node.roi.empty()) {
    request.roi = {node.roi[1], node.roi[0], node.roi[3], node.roi[2]};
  }
  request.shape.clear();
  request.axes.clear();
}

}  // namespace

std::vector<std::size_t> Resizing::listed_axes() const {
  return shapes::positions_of({attributes.axes.begin(), attributes.axes.end()}, input.size());
}

Numbers Resizing::output() const {
  return shapes::resized_shape({input, listed_axes(), scales, sizes}, attributes.aspect_policy);
}

Numbers Resizing::all_scales() const {
  Numbers all(scales.empty() ? 0 : input.size(), 1);
  const std::vector<std::size_t> axes = listed_axes();
  for (std::size_t k = 0; k < scales.size(); ++k) all[axes[k]] = scales[k];
  return all;
}

bool Resizing::is_spatial(std::size_t axis) const {
  if (std::ranges::count(listed_axes(), axis) == 0) return false;
  if (!attributes.axes.empty() && attributes.axes.size() < input.size()) return true;
  if (!scales.empty() && is_known(all_scales()[axis])) return all_scales()[axis] != 1;
  const Numbers lengths = output();
  if (is_known(input[axis]) && is_known(lengths[axis])) return input[axis] != lengths[axis];
  if (input.size() < 3) return true;
  // The last axis holds channels if it is kept while the second is not known to be, or if it is as
  // short as a picture's.
  const double last = is_known(input.back()) ? input.back() : lengths.back();
  const bool keeps_second = input[1] == lengths[1] || input[1] <= 4 || lengths[1] <= 4;
  const bool has_channels_last =
      input.size() == 4 && !keeps_second &&
      (input.back() == lengths.back() || (last <= 4 && !(lengths[2] <= 4)));
  return has_channels_last ? axis == 1 || axis == 2 : axis >= 2;
}

bool Resizing::has_one_size() const {
  const Numbers lengths = output();
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    if (is_known(input[axis]) && is_known(lengths[axis])) continue;
    if (axis >= 2 || is_spatial(axis)) return false;
  }
  return are_known(roi);
}

Resizing Resizing::recounted() const {
  Resizing changed = *this;
  for (std::size_t axis = 0; axis < size_factors.size(); ++axis) {
    changed.sizes[axis] = std::floor(input[axis] * size_factors[axis]);
  }
  return changed;
}

Resizing Resizing::with_sizes(Numbers lengths) const {
  Resizing changed = with_scales({});
  changed.sizes = std::move(lengths);
  return changed;
}

Resizing Resizing::with_scales(Numbers factors) const {
  Resizing changed = *this;
  changed.scales = std::move(factors);
  changed.sizes.clear();
  changed.size_factors.clear();
  changed.attributes.axes.clear();
  changed.attributes.aspect_policy = "stretch";
  changed.surroundings.origin = shapes::Origin::constant;
  return changed;
}

double narrow_product(double length, double factor) {
  return std::floor(static_cast<float>(factor) * static_cast<float>(length));
}

std::optional<std::int64_t> first_miscounted(double factor) {
  constexpr std::int64_t longest = 8192;
  for (std::int64_t count = 1; count <= longest; ++count) {
    const auto length = static_cast<double>(count);
    if (narrow_product(length, factor) != std::floor(factor * length)) return count;
  }
  return std::nullopt;
}

double lengths_of(const Resizing& node) {
  const Numbers output = node.output();
  return std::reduce(node.input.begin(), node.input.end()) +
         std::reduce(output.begin(), output.end());
}

Shape shape_from(const Numbers& lengths) {
  Shape shape;
  for (const double length : lengths) {
    shape.push_back(length >= 0 && length < 0x1p62 ? static_cast<std::int64_t>(length) : -1);
  }
  return shape;
}

std::string profile_of(const Resizing& node, std::string_view name) {
  const Framework& framework = find_framework(name);
  const Attributes& given = node.attributes;
  if (std::ranges::count(framework.modes, given.mode, &FrameworkMode::name) == 0) {
    fail(name, " has no mode '", one_line(given.mode), "'");
  }
  Profile profile(concat(name, ":", given.mode));
  const auto set = [&](std::string_view key, const std::string& value) {
    const auto found = std::ranges::find(framework.keys, key, &Key::name);
    if (found == framework.keys.end()) return false;
    if (found->kind == Key::Kind::choice && std::ranges::count(found->values, value) == 0) {
      fail(name, " has no ", key, " '", one_line(value), "'");
    }
    profile.set(key, value);
    return true;
  };
  const bool has_opsets = set("opset", to_text(node.opset < 18 ? node.opset : 19));
  const bool is_implied = node.opset < 11 && !has_opsets;
  set("coordinate_transformation_mode", is_implied ? "asymmetric" : given.coordinates);
  if (given.mode == "nearest") set("nearest_mode", is_implied ? "floor" : given.nearest);
  if (given.mode == "cubic") set("cubic_coeff_a", to_text(shortened(given.cubic_a)));
  set("exclude_outside", given.exclude_outside ? "1" : "0");
  set("antialias", given.antialias ? "1" : "0");
  if (given.coordinates == "tf_crop_and_resize") {
    set("extrapolation_value", to_text(shortened(given.extrapolation)));
  }
  return profile.text();
}

Request request_of(const Resizing& node, std::string profile) {
  Request request{.shape = shape_from(node.sizes),
                  .scale = node.scales,
                  .axes = node.attributes.axes,
                  .layout = channels_first(node.input.size()),
                  .roi = node.roi,
                  .like = std::move(profile)};
  if (!node.sizes.empty() && node.attributes.aspect_policy != "stretch") keep_aspect(node, request);
  return request;
}

Request request_of(const Resizing& node, const Original& original) {
  Request request{.layout = channels_first(node.input.size()), .like = original.profile};
  if (!original.scales.empty()) {
    request.scale = {1, 1};
    request.scale.insert(request.scale.end(), original.scales.begin(), original.scales.end());
    return request;
  }
  Numbers shape = node.output();
  std::ranges::copy(original.sizes, shape.end() - std::ssize(original.sizes));
  request.shape = shape_from(shape);
  return request;
}

}  // namespace halfpixel::onnx::auditing
