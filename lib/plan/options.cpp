#include "halfpixel/options.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "plan/color.hpp"
#include "plan/layout.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;

constexpr auto mode_names =
    std::to_array<Text>({"cubic", "nearest", "linear", "area", "box", "hamming", "mitchell",
                         "gaussian", "lanczos3", "lanczos5"});
constexpr auto coord_names = std::to_array<Text>(
    {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
     "tf_half_pixel_for_nn", "tf_crop_and_resize"});
constexpr auto nearest_names =
    std::to_array<Text>({"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
constexpr auto edge_names =
    std::to_array<Text>({"renormalize", "clamp", "reflect", "mirror", "constant"});
constexpr auto max_edge_rule_names = std::to_array<Text>({"torchvision", "detr"});
constexpr auto color_names = std::to_array<Text>({"keep", "rgb", "bgr", "gray", "index"});
constexpr auto crop_rounding_names = std::to_array<Text>({"floor", "half_even", "toward_zero"});

template <class Enum>
Enum parse_enum(Text text, std::span<const Text> names) {
  return static_cast<Enum>(parse_choice("value", text, names));
}

std::int64_t parse_length(Text text) {
  const std::int64_t length = parse_integer(text);
  if (length < 1) fail("a length must be at least 1, not ", length);
  return length;
}

/// WxH. With `may_omit_one`, a missing side is zero.
Size parse_size(Text text, bool may_omit_one = false) {
  const std::string lowered = lower_case(text);
  const auto sides = split(lowered, 'x');
  if (sides.size() != 2 || std::ranges::count(sides, "") > (may_omit_one ? 1 : 0)) {
    fail("expected WxH, such as 640x480, not '", text, "'");
  }
  return {sides[0].empty() ? 0 : parse_length(sides[0]),
          sides[1].empty() ? 0 : parse_length(sides[1])};
}

Shape parse_shape(Text text) {
  Shape shape;
  for (const Text piece : split(text, ',')) shape.push_back(parse_length(piece));
  return shape;
}

std::vector<int> parse_axes(Text text) {
  std::vector<int> axes;
  for (const Text piece : split(text, ',')) {
    const std::int64_t axis = parse_integer(piece);
    if (axis < -max_rank || axis >= max_rank) fail("there is no axis ", axis);
    axes.push_back(static_cast<int>(axis));
  }
  return axes;
}

Offsets parse_offsets(Text text) {
  const std::vector<double> offsets = parse_numbers(text);
  if (offsets.size() != 2) fail("expected I,O, such as 0.5,-0.5, not '", text, "'");
  return {offsets[0], offsets[1]};
}

std::vector<double> parse_background(Text text) {
  return lower_case(text) == "white" ? std::vector{white_background} : parse_numbers(text);
}

int parse_depth(Text text) {
  const std::int64_t depth = parse_integer(text);
  if (depth != 8 && depth != 16) fail("expected 8 or 16, not ", depth);
  return static_cast<int>(depth);
}

using enum Option::Group;
using enum Option::Kind;

// clang-format off
constexpr auto options = std::to_array<Option>({
    {"size", geometry, text, "WxH", "Width and height; 640x or x480 keeps the aspect ratio",
     [](Request& r, Text value) { r.size = parse_size(value, true); }},
    {"shape", geometry, integers, "N,N...", "Lengths in axis order, for every axis or for --axes",
     [](Request& r, Text value) { r.shape = parse_shape(value); }},
    {"scale", geometry, numbers, "F[,F...]", "One factor for all spatial axes, or a list as for --shape",
     [](Request& r, Text value) { r.scale = parse_numbers(value); }},
    {"axes", geometry, integers, "A,A...", "The axes that --shape or --scale lists",
     [](Request& r, Text value) { r.axes = parse_axes(value); }},
    {"short-edge", geometry, integer, "N", "Length of the shorter side, by torchvision's rule",
     [](Request& r, Text value) { r.short_edge = parse_length(value); }},
    {"max-edge", geometry, integer, "M", "With --short-edge, a limit on the longer side",
     [](Request& r, Text value) { r.max_edge = parse_length(value); }},
    {"max-edge-rule", geometry, text, "RULE", "Whose rounding --max-edge follows",
     [](Request& r, Text value) { r.max_edge_rule = parse_enum<MaxEdgeRule>(value, max_edge_rule_names); }, max_edge_rule_names},
    {"fit", geometry, text, "WxH", "The largest size within WxH that keeps the aspect ratio",
     [](Request& r, Text value) { r.fit = parse_size(value); }},
    {"cover", geometry, text, "WxH", "The smallest size around WxH that keeps the aspect ratio",
     [](Request& r, Text value) { r.cover = parse_size(value); }},
    {"layout", geometry, text, "LAYOUT", "A tensor's axes: HW, HWC, CHW, NCHW, NHWC, NCW, DHW, NCDHW or NDHWC",
     [](Request& r, Text value) { r.layout = parse_layout(value); }},
    {"roi", geometry, numbers, "STARTS,ENDS", "Source region from 0 to 1, as in ONNX",
     [](Request& r, Text value) { r.roi = parse_numbers(value); }},
    {"box", geometry, numbers, "X0,Y0,X1,Y1", "Source region in pixels, as in Pillow",
     [](Request& r, Text value) { r.box = parse_numbers(value); }},

    {"like", method, text, "PROFILE", "Reproduce FRAMEWORK[:MODE][,key=value...]; see 'halfpixel list'",
     [](Request& r, Text value) { r.like = Profile(value).text(); }},
    {"mode", method, text, "MODE", "The filter; nearest is the default for what may hold labels",
     [](Request& r, Text value) { r.mode = parse_enum<Mode>(value, mode_names); }, mode_names},
    {"coord", method, text, "TRANSFORM", "Where the outputs sample the source",
     [](Request& r, Text value) { r.coord = parse_enum<Coord>(value, coord_names); }, coord_names},
    {"offsets", method, numbers, "I,O", "The transform (x - O) / scale - I, in place of --coord",
     [](Request& r, Text value) { r.offsets = parse_offsets(value); }},
    {"nearest", method, text, "RULE", "How nearest rounds a coordinate",
     [](Request& r, Text value) { r.nearest = parse_enum<Nearest>(value, nearest_names); }, nearest_names},
    {"antialias", method, toggle, "", "Widen the filter on a shrinking axis (the default)",
     [](Request& r, Text value) { r.antialias = parse_bool(value); }},
    {"cubic-a", method, number, "A", "The cubic's coefficient (default -0.5)",
     [](Request& r, Text value) { r.cubic_a = parse_number(value); }},
    {"edge", method, text, "RULE", "What lies beyond the border",
     [](Request& r, Text value) { r.edge = parse_enum<Edge>(value, edge_names); }, edge_names},
    {"fill", method, numbers, "V[,V...]", "Value of constant edges, extrapolation and padding (default 0)",
     [](Request& r, Text value) { r.fill = parse_numbers(value); }},

    {"color", preprocessing, text, "COLOR", "The channels to resize; index gives a palette's labels",
     [](Request& r, Text value) { r.color = parse_enum<Color>(value, color_names); }, color_names},
    {"background", preprocessing, numbers, "V|R,G,B|white", "What shows through when --color drops alpha",
     [](Request& r, Text value) { r.background = parse_background(value); }},
    {"cast", preprocessing, text, "TYPE", "Change the type before resizing, keeping the values",
     [](Request& r, Text value) { r.cast = parse_dtype(value); }},
    {"crop", preprocessing, text, "WxH", "Keep the centre after resizing",
     [](Request& r, Text value) { r.crop = parse_size(value); }},
    {"crop-rounding", preprocessing, text, "RULE", "Where an uneven crop starts; half_even is the default under torchvision",
     [](Request& r, Text value) { r.crop_rounding = parse_enum<CropRounding>(value, crop_rounding_names); }, crop_rounding_names},
    {"pad", preprocessing, text, "WxH", "Centre the result on a canvas of --fill",
     [](Request& r, Text value) { r.pad = parse_size(value); }},
    {"divide", preprocessing, number, "D", "Divide by this, such as 255, giving float32",
     [](Request& r, Text value) { r.divide = parse_number(value); }},
    {"mean", preprocessing, numbers, "V[,V...]", "Then subtract this from each channel",
     [](Request& r, Text value) { r.mean = parse_numbers(value); }},
    {"std", preprocessing, numbers, "V[,V...]", "Then divide each channel by this",
     [](Request& r, Text value) { r.std = parse_numbers(value); }},
    {"dtype", preprocessing, text, "TYPE", "The output's type; values are rounded, and refused if they do not fit",
     [](Request& r, Text value) { r.dtype = parse_dtype(value); }},
    {"depth", preprocessing, integer, "8|16", "The output's bits, from full range to full range (0 to 1 for floats)",
     [](Request& r, Text value) { r.depth = parse_depth(value); }},
    {"truncate", preprocessing, toggle, "", "With --dtype or --depth, drop the fraction as astype does",
     [](Request& r, Text value) { r.truncate = parse_bool(value); }},
    {"out-layout", preprocessing, text, "LAYOUT", "The output's axes, such as NCHW",
     [](Request& r, Text value) { r.out_layout = parse_layout(value); }},
});
// clang-format on

}  // namespace

std::span<const Option> request_options() { return options; }

void set_option(Request& request, std::string_view name, std::string_view value) {
  std::string flag(name);
  std::ranges::replace(flag, '_', '-');
  const auto* const option = std::ranges::find(options, flag, &Option::name);
  if (option == options.end()) {
    std::vector<Text> names;
    names.reserve(options.size());
    for (const Option& known : options) names.push_back(known.name);
    fail(unknown_word("option", name, names));
  }
  try {
    option->set(request, value);
  } catch (const Error& error) {
    fail("--", flag, ": ", error.what());
  }
}

std::string_view name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }
std::string_view name_of(Coord coord) { return coord_names.at(static_cast<std::size_t>(coord)); }
std::string_view name_of(Nearest nearest) {
  return nearest_names.at(static_cast<std::size_t>(nearest));
}
std::string_view name_of(Edge edge) { return edge_names.at(static_cast<std::size_t>(edge)); }

}  // namespace halfpixel
