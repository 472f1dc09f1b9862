#include "plan/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "plan/layout.hpp"

namespace halfpixel {
namespace {

using Flags = std::initializer_list<std::pair<std::string_view, bool>>;

std::vector<std::string_view> given(Flags flags) {
  std::vector<std::string_view> names;
  for (const auto& [name, is_given] : flags) {
    if (is_given) names.push_back(name);
  }
  return names;
}

void check_length(std::string_view flag, std::int64_t length) {
  if (length < 1 || length > longest_axis) {
    fail(flag, ": the length ", length, " is not between 1 and ", longest_axis);
  }
}

/// length * to / from, rounded half up, and at least 1.
std::int64_t in_proportion(std::int64_t length, std::int64_t to, std::int64_t from) {
  return std::max<std::int64_t>((2 * length * to + from) / (2 * from), 1);
}

/// DETR's rule. It works in double, so that the longer side may come out one short of its limit.
Size sized_like_detr(Size from, std::int64_t short_edge, std::int64_t max_edge) {
  const auto from_short = static_cast<double>(std::min(from.width, from.height));
  const auto from_long = static_cast<double>(std::max(from.width, from.height));
  auto exact = static_cast<double>(short_edge);
  if (from_long / from_short * exact > static_cast<double>(max_edge)) {
    exact = static_cast<double>(max_edge) * from_short / from_long;
  }
  if (std::rint(exact) == from_short) return from;
  const auto shorter = static_cast<std::int64_t>(std::rint(exact));
  const auto longer = static_cast<std::int64_t>(exact * from_long / from_short);
  return from.width < from.height ? Size{shorter, longer} : Size{longer, shorter};
}

Size sized(const Request& request, Size from) {
  if (request.size) {
    const auto [width, height] = *request.size;
    if (width != 0 || height == 0) check_length("--size", width);
    if (height != 0) check_length("--size", height);
    return {width != 0 ? width : in_proportion(from.width, height, from.height),
            height != 0 ? height : in_proportion(from.height, width, from.width)};
  }
  if (request.short_edge) {
    check_length("--short-edge", *request.short_edge);
    if (request.max_edge && request.max_edge_rule == MaxEdgeRule::detr) {
      return sized_like_detr(from, *request.short_edge, *request.max_edge);
    }
    const auto [from_short, from_long] = std::minmax(from.width, from.height);
    std::int64_t shorter = *request.short_edge;
    std::int64_t longer = shorter * from_long / from_short;
    if (request.max_edge && *request.max_edge <= shorter)
      fail("--max-edge must exceed --short-edge");
    if (request.max_edge && longer > *request.max_edge) {
      check_length("--max-edge", *request.max_edge);
      shorter = *request.max_edge * shorter / longer;
      longer = *request.max_edge;
    }
    return from.width <= from.height ? Size{shorter, longer} : Size{longer, shorter};
  }
  const auto [width, height] = request.fit.value_or(request.cover.value_or(from));
  for (const auto length : {width, height}) check_length(request.fit ? "--fit" : "--cover", length);
  const bool width_is_tighter = width * from.height <= height * from.width;
  if (width_is_tighter == request.fit.has_value()) {
    return {width, in_proportion(from.height, width, from.width)};
  }
  return {in_proportion(from.width, height, from.height), height};
}

void set_length(CallAxis& axis, std::string_view flag, std::int64_t length) {
  check_length(flag, length);
  axis.output = length;
  axis.named = true;
}

void set_scale(CallAxis& axis, double scale) {
  if (!(scale > 0)) fail("--scale must be above zero, not ", scale);
  const double product = scale * static_cast<double>(axis.input);
  if (product > longest_axis) fail("--scale ", scale, " makes an axis longer than ", longest_axis);
  // A decimal such as 0.35 is stored a little low, which must not decide a tie.
  const double slack = 2 * std::numeric_limits<double>::epsilon() * product;
  axis.output = std::llround(product + slack);
  axis.scale = scale;
  axis.named = true;
}

/// The axes that a list of `count` lengths or factors belongs to.
std::vector<int> listed_axes(const Request& request, const Shape& shape, std::size_t count) {
  const int rank = static_cast<int>(shape.size());
  std::vector<int> axes;
  for (const int axis : request.axes) {
    if (axis < -rank || axis >= rank) fail("--axes: the shape ", shape, " has no axis ", axis);
    const int position = axis < 0 ? axis + rank : axis;
    if (std::ranges::count(axes, position) != 0) fail("--axes names axis ", position, " twice");
    axes.push_back(position);
  }
  for (int axis = 0; request.axes.empty() && axis < rank; ++axis) axes.push_back(axis);
  if (count != axes.size() && request.scale.size() != 1) {
    fail(request.scale.empty() ? "--shape" : "--scale", " has ", count, " values for ", axes.size(),
         request.axes.empty() ? concat(" axes of ", shape, "; --axes picks some") : " --axes");
  }
  return axes;
}

void set_listed(Call& call) {
  const Request& request = call.request;
  const std::size_t count = std::max(request.shape.size(), request.scale.size());
  const std::vector<int> axes = listed_axes(request, call.input.shape, count);
  for (std::size_t k = 0; k < axes.size(); ++k) {
    if (call.by_scale) {
      set_scale(call.axes[axes[k]], request.scale[count == 1 ? 0 : k]);
    } else {
      set_length(call.axes[axes[k]], "--shape", request.shape[k]);
    }
  }
}

void set_sized(Call& call) {
  const Request& request = call.request;
  CallAxis& width = call.axes[call.axis_of('W')];
  if (call.axis_of('H') == no_axis) {
    if (!request.size || request.size->height != 0) {
      fail("the layout ", call.layout, " has no height; give --size Wx, --shape or --scale");
    }
    set_length(width, "--size", request.size->width);
    return;
  }
  CallAxis& height = call.axes[call.axis_of('H')];
  const Size size = sized(request, {width.input, height.input});
  set_length(width, "the output", size.width);
  set_length(height, "the output", size.height);
}

Profile profile_of(const Request& request) {
  try {
    Profile profile(request.like);
    const Framework& framework = profile.framework();
    if (!request.roi.empty() && !framework.takes_roi) fail(framework.name, " has no --roi");
    if (!request.box.empty() && !framework.takes_box) fail(framework.name, " has no --box");
    return profile;
  } catch (const Error& error) {
    fail("--like: ", error.what());
  }
}

}  // namespace

std::vector<std::string_view> native_flags(const Request& request) {
  return given({{"--mode", request.mode.has_value()},
                {"--coord", request.coord.has_value()},
                {"--offsets", request.offsets.has_value()},
                {"--nearest", request.nearest.has_value()},
                {"--antialias", request.antialias.has_value()},
                {"--cubic-a", request.cubic_a.has_value()},
                {"--edge", request.edge.has_value()}});
}

void check_combination(const Request& request) {
  const auto geometry = given({{"--size", request.size.has_value()},
                               {"--shape", !request.shape.empty()},
                               {"--scale", !request.scale.empty()},
                               {"--short-edge", request.short_edge.has_value()},
                               {"--fit", request.fit.has_value()},
                               {"--cover", request.cover.has_value()}});
  if (geometry.size() > 1) fail(join(geometry, " and "), " each set the geometry; give one");
  if (request.max_edge && !request.short_edge) fail("--max-edge needs --short-edge");
  if (!request.axes.empty() && request.shape.empty() && request.scale.empty()) {
    fail("--axes needs --shape or --scale");
  }
  if (!request.roi.empty() && !request.box.empty())
    fail("--roi and --box each pick a region; give one");
  if (!request.box.empty() && request.box.size() != 4) fail("--box needs X0,Y0,X1,Y1");

  const auto native = native_flags(request);
  if (!request.like.empty() && !native.empty()) {
    fail(native[0],
         " cannot go with --like; a profile takes its framework's own keys, as in "
         "torch:bilinear,align_corners=true");
  }
}

Call resolve(const Request& request, const TensorType& input) {
  check_combination(request);
  const Shape& shape = input.shape;
  if (shape.empty() || shape.size() > max_rank) {
    fail("the input has ", shape.size(), " axes; 1 to ", max_rank, " can be resized");
  }
  if (element_count(shape) == 0) fail("the input is empty: its shape is ", shape);

  Call call{request, input};
  call.by_scale = !request.scale.empty();
  if (!request.like.empty()) call.like = profile_of(request);
  for (const std::int64_t length : shape) {
    check_length("the input", length);
    call.axes.push_back({static_cast<int>(call.axes.size()), length, length});
  }

  const bool one_factor = request.scale.size() == 1 && request.axes.empty() && shape.size() > 1;
  const bool by_size = request.size || request.short_edge || request.fit || request.cover;
  if (one_factor || by_size || request.image || !request.layout.empty() || !request.box.empty()) {
    call.layout = layout_of(request, shape);
  }
  if (by_size) {
    set_sized(call);
  } else if (one_factor) {
    for (CallAxis& axis : call.axes) {
      if (call.is_spatial(axis.axis)) set_scale(axis, request.scale[0]);
    }
  } else if (call.by_scale || !request.shape.empty()) {
    set_listed(call);
  }
  if (call.layout.empty()) {
    std::vector<int> changing;
    for (const CallAxis& axis : call.axes) {
      if (axis.changes()) changing.push_back(axis.axis);
    }
    call.layout = layout_keeping(shape, changing);
  }
  return call;
}

}  // namespace halfpixel
