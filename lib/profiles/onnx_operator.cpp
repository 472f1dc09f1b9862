#include "profiles/onnx_operator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "halfpixel/options.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

constexpr int first_opset = 7;
constexpr std::string_view coordinate_attribute = "coordinate_transformation_mode";

template <class Enum>
Enum named(std::string_view name) {
  int position = 0;
  while (name_of(static_cast<Enum>(position)) != name) ++position;
  return static_cast<Enum>(position);
}

/// ONNX's text format takes a number for a float only if it looks like one.
std::string float_literal(double number) {
  const std::string text = to_text(number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string_view element_name(DType dtype) {
  if (dtype == DType::float32) return "float";
  return dtype == DType::float64 ? "double" : name_of(dtype);
}

const std::vector<Key>& attribute_keys() {
  static const std::vector<Key> keys = resize_keys({});
  return keys;
}

/// Those that differ from their defaults.
std::vector<std::string> attributes_of(const Call& call) {
  const Profile& profile = call.profile();
  std::vector<std::string> attributes{concat("mode=\"", profile.mode(), "\"")};
  for (const Key& key : attribute_keys()) {
    if (std::ranges::count(profile.framework().keys, key.name, &Key::name) == 0) continue;
    std::string value = profile.value(key.name);
    if (key.name == "extrapolation_value" && coord_of(profile) == Coord::tf_crop_and_resize) {
      value = to_text(extrapolation_value(call));
    }
    if (value == key.fallback) continue;
    if (key.kind == Key::Kind::choice) value = concat('"', value, '"');
    if (key.kind == Key::Kind::number) value = float_literal(parse_number(value));
    attributes.push_back(concat(key.name, "=", value));
  }
  return attributes;
}

}  // namespace

Key coordinate_key(std::initializer_list<Coord> choices) {
  Key key{coordinate_attribute, Key::Kind::choice, name_of(Coord::half_pixel)};
  for (const Coord coord : choices) key.values.push_back(name_of(coord));
  return key;
}

Key nearest_mode_key() {
  return {"nearest_mode",
          Key::Kind::choice,
          "round_prefer_floor",
          {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}};
}

std::vector<Key> resize_keys(std::initializer_list<Key> others) {
  using enum Coord;
  std::vector<Key> keys{
      coordinate_key({half_pixel, half_pixel_symmetric, pytorch_half_pixel, align_corners,
                      asymmetric, tf_half_pixel_for_nn, tf_crop_and_resize}),
      nearest_mode_key(),
      {"cubic_coeff_a", Key::Kind::number, "-0.75", {"-0.75", "-0.5"}},
      {"exclude_outside", Key::Kind::toggle, "0"},
      {"antialias", Key::Kind::toggle, "0"},
      {"extrapolation_value", Key::Kind::number},
  };
  keys.insert(keys.end(), others);
  return keys;
}

Key opset_key() { return {"opset", Key::Kind::number, "19", {"19", "10"}}; }

int opset_of(const Profile& profile) { return static_cast<int>(profile.number("opset")); }

void check_opset(const Call& call) {
  const Profile& profile = call.profile();
  const double opset = profile.number("opset");
  if (opset < first_opset || opset > 100 || opset != std::floor(opset)) {
    call.refuse("has no opset ", opset, "; it runs those from ", first_opset, " on");
  }
  for (const Key& key : attribute_keys()) {
    const int since = key.name == "antialias" ? 18 : 11;
    if (opset < since && profile.value(key.name) != key.fallback) {
      call.refuse("has no ", key.name, " before opset ", since);
    }
  }
  if (opset < 11 && !call.by_scale) call.refuse("has no sizes before opset 11; give --scale");
  if (opset < 18 && call.bounds) {
    call.refuse("has no keep_aspect_ratio_policy (--fit, --cover) before opset 18");
  }
  const auto shrinks = [](const CallAxis& axis) { return static_cast<float>(axis.scale) < 1; };
  if (opset < 10 && std::ranges::any_of(call.axes, shrinks)) {
    call.refuse("cannot shrink before opset 10: Upsample's scales are at least 1");
  }
}

Coord coord_of(const Profile& profile) { return named<Coord>(profile.value(coordinate_attribute)); }

Nearest nearest_of(const Profile& profile) { return named<Nearest>(profile.value("nearest_mode")); }

template <std::floating_point Real>
std::vector<OnnxAxis> onnx_axes(const Call& call) {
  const auto ratio = [](std::int64_t output, std::int64_t input) {
    return static_cast<Real>(output) / static_cast<Real>(input);
  };
  std::vector<OnnxAxis> axes;
  for (const CallAxis& given : call.axes) {
    OnnxAxis axis{given.axis, given.input, given.output, ratio(given.output, given.input)};
    if (call.by_scale) {
      axis.scale = static_cast<float>(given.scale);
      axis.output = static_cast<std::int64_t>(axis.scale * static_cast<double>(axis.input));
    } else if (given.scale != 1) {
      // `keep_aspect_ratio_policy` on other axes than height and width, as audit meets it.
      axis.scale = static_cast<Real>(given.scale);
    }
    axes.push_back(axis);
  }

  if (call.bounds) {
    const auto& [size, covers] = *call.bounds;
    OnnxAxis& height = axes[call.axis_of('H')];
    OnnxAxis& width = axes[call.axis_of('W')];
    const auto [least, most] =
        std::minmax({ratio(size.height, height.input), ratio(size.width, width.input)});
    const Real scale = covers ? most : least;
    for (OnnxAxis* axis : {&height, &width}) {
      axis->scale = scale;
      axis->output = std::llround(scale * static_cast<Real>(axis->input));
    }
  }
  for (const OnnxAxis& axis : axes) {
    if (axis.output == 0) call.refuse("leaves nothing of an axis of length ", axis.input);
  }

  for (const RoiAxis& roi : call.roi) {
    if (coord_of(call.profile()) != Coord::tf_crop_and_resize) {
      call.refuse("uses --roi only with ", coordinate_attribute, "=tf_crop_and_resize");
    }
    axes[roi.axis].roi_start = static_cast<float>(roi.start);
    axes[roi.axis].roi_end = static_cast<float>(roi.end);
  }
  return axes;
}

template std::vector<OnnxAxis> onnx_axes<float>(const Call&);
template std::vector<OnnxAxis> onnx_axes<double>(const Call&);

AxisMap map_through(const OnnxAxis& axis, std::span<const double> coordinates) {
  const double span = coordinates.back() - coordinates.front();
  const auto steps = static_cast<double>(axis.output - 1);
  return {steps == 0 ? 1 / axis.scale : span / steps, coordinates.front()};
}

float extrapolation_value(const Call& call) {
  std::vector<double> values = call.profile().numbers("extrapolation_value");
  if (values.empty()) values = call.fill();
  if (values.size() != 1) call.refuse("has one extrapolation_value, but --fill gives several");
  return static_cast<float>(values[0]);
}

std::vector<std::int32_t> outputs_inside(const OnnxAxis& axis,
                                         std::span<const double> coordinates) {
  std::vector<std::int32_t> outputs = window(0, axis.output, axis.output);
  for (std::int32_t& output : outputs) {
    const double x = coordinates[output];
    if (x < 0 || x > static_cast<double>(axis.input - 1)) output = Gather::outside;
  }
  return outputs;
}

std::vector<int> axes_attribute(const Call& call, int opset) {
  if (opset < 18) return {};
  return call.bounds ? std::vector{call.axis_of('H'), call.axis_of('W')} : call.listed_axes;
}

std::vector<int> channels_first_order(const Call& call) {
  std::vector<int> order{call.axis_of('N'), call.axis_of('C')};
  for (const CallAxis& axis : call.axes) {
    if (call.is_spatial(axis.axis)) order.push_back(axis.axis);
  }
  return order;
}

TurningCode::TurningCode(const std::vector<int>& order) {
  std::vector<int> axes;
  std::ranges::remove_copy(order, std::back_inserter(axes), no_axis);
  std::vector<int> inverse(axes.size());
  for (int k = 0; k < std::ssize(axes); ++k) inverse[axes[k]] = k;
  const bool turns = !std::ranges::is_sorted(axes);
  if (turns) forth = concat(".transpose(", join(axes, ", "), ")");
  for (std::size_t added = axes.size(); added < order.size(); ++added) {
    forth += "[None]";
    back += "[0]";
  }
  if (turns) back += concat(".transpose(", join(inverse, ", "), ")");
}

std::string onnx_model_code(const Call& call, int opset, std::vector<int> order) {
  if (order.empty()) {
    order.resize(call.axes.size());
    std::iota(order.begin(), order.end(), 0);
  }
  auto bounds = call.bounds;
  if (opset < 18) bounds.reset();
  const std::vector<OnnxAxis> axes = onnx_axes<double>(call);
  const std::vector<int> named = axes_attribute(call, opset);

  Shape shape;
  for (const int source : order) shape.push_back(source == no_axis ? 1 : axes[source].input);
  std::vector<std::ptrdiff_t> listed;
  std::vector<std::string> geometry;
  std::vector<std::string> starts;
  std::vector<std::string> ends;
  for (const int source : named.empty() ? order : named) {
    const OnnxAxis axis = source == no_axis ? OnnxAxis{} : axes[source];
    const CallAxis given = source == no_axis ? CallAxis{} : call.axes[source];
    listed.push_back(std::ranges::find(order, source) - order.begin());
    if (bounds) {
      geometry.push_back(
          to_text(source == call.axis_of('H') ? bounds->size.height : bounds->size.width));
    } else {
      geometry.push_back(call.by_scale ? float_literal(given.scale) : to_text(given.output));
    }
    starts.push_back(float_literal(axis.roi_start));
    ends.push_back(float_literal(axis.roi_end));
  }

  std::vector<std::string> attributes = attributes_of(call);
  if (!named.empty()) attributes.push_back(concat("axes=[", join(listed, ","), "]"));
  if (bounds) {
    attributes.push_back(
        concat("keep_aspect_ratio_policy=\"", bounds->covers ? "not_smaller" : "not_larger", '"'));
  }
  std::vector<std::string> constants;
  std::string inputs = "x";
  const auto add_input = [&](std::string_view type, std::string_view name, const auto& values) {
    const bool is_needed = !values.empty() || opset < 13;
    inputs += concat(", ", is_needed ? name : "");
    if (!is_needed) return;
    constants.push_back(
        concat(type, "[", values.size(), "] ", name, " = {", join(values, ","), "}"));
  };
  const std::vector<std::string> none;
  starts.insert(starts.end(), ends.begin(), ends.end());
  if (opset > 10) add_input("float", "roi", call.roi.empty() ? none : starts);
  if (opset > 8) add_input("float", "scales", call.by_scale ? geometry : none);
  if (opset <= 8) attributes.push_back(concat("scales=[", join(geometry, ","), "]"));
  if (!call.by_scale) add_input("int64", "sizes", geometry);

  const std::string_view element = element_name(call.input.dtype);
  return concat("onnx.parser.parse_model('<ir_version: 7, opset_import: [\"\": ", opset,
                "]> resize (", element, "[", join(shape, ","), "] x) => (", element, "[] y) <",
                join(constants, ", "), "> { y = ", opset < 10 ? "Upsample" : "Resize", "<",
                join(attributes, ", "), ">(", inputs, ") }')");
}

}  // namespace halfpixel
