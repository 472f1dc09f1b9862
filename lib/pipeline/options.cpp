// The one table of options, and how each kind of value is read and written.
#include "pipeline/options.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "pipeline/colors.hpp"
#include "pipeline/steps.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;

constexpr auto mode_names =
    std::to_array<Text>({"cubic", "nearest", "linear", "area", "box", "hamming", "mitchell",
                         "gaussian", "lanczos3", "lanczos5", "max", "min", "majority"});
constexpr auto coord_names = std::to_array<Text>(
    {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
     "tf_half_pixel_for_nn", "tf_crop_and_resize"});
constexpr auto nearest_names =
    std::to_array<Text>({"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
constexpr auto edge_names =
    std::to_array<Text>({"renormalize", "clamp", "reflect", "mirror", "constant"});
constexpr auto max_edge_rule_names = std::to_array<Text>({"torchvision", "detr"});
constexpr auto size_rounding_names = std::to_array<Text>({"half_up", "half_even", "floor", "ceil"});
constexpr auto color_names = std::to_array<Text>({"keep", "rgb", "bgr", "gray", "index"});
constexpr auto flip_names = std::to_array<Text>({"horizontal", "vertical"});
constexpr auto crop_rounding_names =
    std::to_array<Text>({"floor", "half_even", "toward_zero", "ceil", "halves"});
constexpr auto anchor_names =
    std::to_array<Text>({"top-left", "top", "top-right", "left", "center", "right", "bottom-left",
                         "bottom", "bottom-right"});
constexpr auto pad_mode_names = std::to_array<Text>({"constant", "clamp", "reflect", "mirror"});
constexpr auto layout_names =
    std::to_array<Text>({"HW", "CHW", "HWC", "NCW", "DHW", "NCHW", "NHWC", "CDHW", "DHWC", "NCDHW",
                         "NDHWC", "THW", "TCHW", "THWC", "CTHW", "NTCHW", "NTHWC", "NCTHW"});

/// WxH, or one number for a square. With `may_omit_one`, a missing side is zero.
template <bool may_omit_one = false>
Size parse_size(Text text) {
  std::string lowered = lower_case(text);
  for (const Text times : {"×", "*"}) {
    if (const std::size_t at = lowered.find(times); at != Text::npos)
      lowered.replace(at, times.size(), "x");
  }
  auto sides = split(lowered, 'x');
  if (lowered.ends_with("px")) sides = split(Text(lowered).substr(0, lowered.size() - 2), 'x');
  if (sides.size() > 2 ||
      std::ranges::count(sides, "") > (may_omit_one ? std::ssize(sides) - 1 : 0) ||
      lowered.find_first_not_of("0123456789+-px \t") != Text::npos) {
    fail("expected WxH, such as 640x480, not '", text, "'");
  }
  return {sides.front().empty() ? 0 : parse_length(sides.front()),
          sides.back().empty() ? 0 : parse_length(sides.back())};
}

Area parse_area(Text text) {
  if (lower_case(text) == "square") return Area::square();
  if (text.ends_with('%')) return Area::percent(parse_number(text.substr(0, text.size() - 1)));
  const std::size_t x = text.find_first_of("+-", text.find_first_of("xX"));
  if (x == Text::npos) return parse_size(text);
  const std::size_t y = text.find_first_of("+-", x + 1);
  if (y == Text::npos) fail("expected WxH+X+Y, such as 640x480+10+0, not '", text, "'");
  const auto offset = [](Text part) {
    const std::int64_t distance = parse_integer(part.substr(1));
    if (distance < 0 || distance > longest_axis) fail("'", part, "' is no offset");
    return part[0] == '-' ? -distance : distance;
  };
  return {parse_size(text.substr(0, x)),
          Corner{offset(text.substr(x, y - x)), offset(text.substr(y))}};
}

/// Also as Python prints a tuple or a list, and with only spaces between the items.
template <auto parse>
auto parse_list(Text text) {
  if ((text.starts_with('(') && text.ends_with(')')) ||
      (text.starts_with('[') && text.ends_with(']'))) {
    text = text.substr(1, text.size() - (text.ends_with(",)") ? 3 : 2));
  }
  auto pieces = split(text, ',');
  if (pieces.size() == 1 && !pieces[0].empty() && text.find_first_of("/%") == Text::npos) {
    pieces = split(pieces[0], ' ');
    std::erase(pieces, "");
  }
  std::vector<decltype(parse(text))> items;
  items.reserve(pieces.size());
  for (const Text piece : pieces) items.push_back(parse(piece));
  return items;
}

/// 1x3x224x224 too. Fewer lengths that are joined so might have the width first.
Shape parse_shape(Text text) {
  std::string list(text);
  if (std::ranges::count(list, 'x') >= 3) std::ranges::replace(list, 'x', ',');
  return parse_list<parse_length>(list);
}

/// A number, 50% or 2x.
double parse_factor(Text text) {
  if (!text.ends_with('%') && !text.ends_with('x')) return parse_number(text);
  const double number = parse_number(text.substr(0, text.size() - 1));
  if (text.ends_with('x')) return number;
  // A division could miss the number that the decimal gives by a bit, and so move a tie.
  const std::string digits = to_text(number);
  return digits.find('e') == Text::npos ? parse_number(digits + "e-2") : number / 100;
}

int parse_axis(Text text) {
  const std::int64_t axis = parse_integer(text);
  if (axis < -max_rank || axis >= max_rank) fail("there is no axis ", axis);
  return static_cast<int>(axis);
}

Offsets parse_offsets(Text text) {
  const std::vector<double> offsets = parse_numbers(text);
  if (offsets.size() != 2) fail("expected I,O, such as 0.5,-0.5, not '", text, "'");
  return {offsets[0], offsets[1]};
}

std::vector<double> parse_fill(Text text) {
  const auto paint = parse_paint(text);
  return paint ? as_numbers(*paint) : parse_list<parse_number>(text);
}

std::vector<double> parse_background(Text text) {
  return lower_case(text) == "white" ? std::vector{step::white_background} : parse_fill(text);
}

NoData parse_nodata(Text text) {
  const std::string word = lower_case(text);
  if (word == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (word == "inf" || word == "-inf") return word == "inf" ? HUGE_VAL : -HUGE_VAL;
  return parse_number(text);
}

int parse_degrees(Text text) {
  const std::int64_t degrees = parse_integer(text);
  if (degrees % 90 != 0) fail("expected 90, 180 or 270, not ", degrees);
  return static_cast<int>(degrees % 360);
}

int parse_depth(Text text) {
  const std::int64_t depth = parse_integer(text);
  if (depth != 8 && depth != 16) fail("expected 8 or 16, not ", depth);
  return static_cast<int>(depth);
}

/// Checks a rule, and gives its one spelling.
template <class Kind>
std::string parse_rule(Text text) {
  return Kind(text).text();
}

std::string parse_output_list(Text text) { return text_of(parse_outputs(text)); }

std::string parse_text(Text text) { return std::string(text); }

std::string written(const auto& value) { return to_text(value); }
std::string written(bool value) { return value ? "true" : "false"; }
std::string written(const NoData& nodata) {
  return std::isnan(nodata.value) ? "nan" : to_text(nodata.value);
}
std::string written(const Offsets& offsets) { return concat(offsets.input, ",", offsets.output); }

std::string written(const Size& size) {
  const auto side = [](std::int64_t length) { return length == 0 ? "" : to_text(length); };
  return concat(side(size.width), "x", side(size.height));
}

std::string written(const Area& area) {
  if (area.kind == Area::Kind::square) return "square";
  if (area.kind == Area::Kind::percent) return concat(area.percentage, "%");
  std::string text = written(Size{area.width, area.height});
  if (!area.corner) return text;
  for (const std::int64_t offset : {area.corner->x, area.corner->y})
    text += concat(offset < 0 ? "" : "+", offset);
  return text;
}

template <class Item>
std::string written(const std::vector<Item>& items) {
  return join(items, ",");
}

std::string written(const std::vector<double>& items) {
  if (const auto paint = paint_in(items)) return text_of(*paint);
  return items.front() == step::white_background ? "white" : join(items, ",");
}

const auto& value_of(const auto& member) { return member; }
template <class Value>
const Value& value_of(const std::optional<Value>& member) {
  return *member;
}

template <auto member>
bool is_given(const Request& request) {
  static const Request defaults;
  return request.*member != defaults.*member;
}

template <auto member>
void copy_member(const Request& from, Request& to) {
  to.*member = from.*member;
}

template <auto member, auto parse>
constexpr Option option(Text name, Option::Group group, Option::Kind kind, Text placeholder,
                        Text help) {
  return {name,
          group,
          kind,
          placeholder,
          help,
          [](Request& request, Text value) { request.*member = parse(value); },
          {},
          [](const Request& request) {
            return is_given<member>(request) ? written(value_of(request.*member)) : std::string();
          },
          copy_member<member>};
}

template <auto member, const auto& names>
constexpr Option choice(Text name, Option::Group group, Text placeholder, Text help) {
  return {name,
          group,
          Option::Kind::text,
          placeholder,
          help,
          [](Request& request, Text value) {
            using Enum = std::remove_cvref_t<decltype(value_of(request.*member))>;
            request.*member = static_cast<Enum>(parse_choice("value", value, names));
          },
          names,
          [](const Request& request) {
            if (!is_given<member>(request)) return std::string();
            return std::string(names.at(static_cast<std::size_t>(value_of(request.*member))));
          },
          copy_member<member>};
}

using enum Option::Group;
using enum Option::Kind;
using R = Request;
constexpr auto parse_values = parse_list<parse_number>;

/// Also as `info` prints it: 0.8x0.8x2.5.
std::vector<double> parse_spacing(Text text) {
  std::string listed = lower_case(text);
  std::ranges::replace(listed, 'x', ',');
  return parse_values(listed);
}

// clang-format off
constexpr auto options = std::to_array<Option>({
    option<&R::size, parse_size<true>>("size", geometry, text, "WxH", "Width and height, or one number for a square; 640x or x480 keeps the aspect ratio. Also 50%, '800x800>' and 224x224^"),
    option<&R::shape, parse_shape>("shape", geometry, integers, "N,N...", "Lengths in axis order, for every axis or for --axes"),
    option<&R::scale, parse_list<parse_factor>>("scale", geometry, numbers, "F[,F...]", "One factor for all spatial axes, such as 0.5 or 50%, or a list as for --shape"),
    option<&R::axes, parse_list<parse_axis>>("axes", geometry, integers, "A,A...", "The axes that --shape or --scale lists"),
    option<&R::spacing, parse_spacing>("spacing", geometry, numbers, "X,Y,Z", "The output's voxel size, in the file's units; or one number for every axis"),
    option<&R::from_spacing, parse_spacing>("from-spacing", geometry, numbers, "X,Y,Z", "The input's voxel size, where no file states it"),
    option<&R::short_edge, parse_length>("short-edge", geometry, integer, "N", "Length of the shorter side, by torchvision's rule"),
    option<&R::max_edge, parse_length>("max-edge", geometry, integer, "M", "With --short-edge, a limit on the longer side"),
    choice<&R::max_edge_rule, max_edge_rule_names>("max-edge-rule", geometry, "RULE", "Whose rounding --max-edge follows"),
    option<&R::fit, parse_size<>>("fit", geometry, text, "WxH", "The largest size within WxH that keeps the aspect ratio"),
    option<&R::cover, parse_size<>>("cover", geometry, text, "WxH", "The smallest size around WxH that keeps the aspect ratio"),
    option<&R::size_rule, parse_rule<SizeRule>>("size-rule", geometry, text, "RULE", "The size that a model computes, as NAME,key=value...; such as sam,edge=1024"),
    option<&R::multiple_of, parse_length>("multiple-of", geometry, integer, "N", "Resize each side to a multiple of N; alone, or after another geometry"),
    option<&R::min_pixels, parse_length>("min-pixels", geometry, integer, "N", "Enlarge to at least this area, at the same aspect ratio"),
    option<&R::max_pixels, parse_length>("max-pixels", geometry, integer, "N", "Shrink to at most this area, at the same aspect ratio"),
    choice<&R::size_rounding, size_rounding_names>("size-rounding", geometry, "RULE", "How the lengths that a rule computes are rounded"),
    option<&R::enlarge, parse_bool>("enlarge", geometry, toggle, "", "Let a smaller input grow (the default)"),
    option<&R::layout, parse_layout>("layout", geometry, text, "LAYOUT", "The input's axes, such as HWC, NCHW, NCDHW or, for a clip, THWC"),
    option<&R::roi, parse_values>("roi", geometry, numbers, "STARTS,ENDS", "Source region from 0 to 1, as in ONNX"),
    option<&R::box, parse_values>("box", geometry, numbers, "X0,Y0,X1,Y1", "Source region in pixels, as in Pillow"),

    option<&R::like, parse_text>("like", method, text, "PROFILE", "Reproduce FRAMEWORK[:MODE][,key=value...]; see 'halfpixel list'"),
    choice<&R::mode, mode_names>("mode", method, "MODE", "The filter; nearest is the default for what may hold labels"),
    choice<&R::coord, coord_names>("coord", method, "TRANSFORM", "Where the outputs sample the source"),
    option<&R::offsets, parse_offsets>("offsets", method, numbers, "I,O", "The transform (x - O) / scale - I, in place of --coord"),
    choice<&R::nearest, nearest_names>("nearest", method, "RULE", "How nearest rounds a coordinate"),
    option<&R::antialias, parse_bool>("antialias", method, toggle, "", "Widen the filter on a shrinking axis (the default)"),
    option<&R::cubic_a, parse_number>("cubic-a", method, number, "A", "The cubic's coefficient (default -0.5)"),
    choice<&R::edge, edge_names>("edge", method, "RULE", "What lies beyond the border"),
    option<&R::fill, parse_fill>("fill", method, numbers, "V[,V...]", "Value of constant edges, extrapolation and padding (default 0); or a colour, such as white or '#ff8000'"),

    option<&R::nodata, parse_nodata>("nodata", preprocessing, numbers, "V|nan", "Samples of this value are missing, and take no part in any sum"),
    choice<&R::color, color_names>("color", preprocessing, "COLOR", "The channels to resize; index gives a palette's labels"),
    option<&R::background, parse_background>("background", preprocessing, numbers, "V|R,G,B", "What shows through when --color drops alpha; or a colour, as for --fill"),
    option<&R::luma, parse_values>("luma", preprocessing, numbers, "R,G,B", "The channels' parts in --color gray, such as 1,1,1 for their mean"),
    option<&R::cast, parse_dtype>("cast", preprocessing, text, "TYPE", "Change the type before resizing, keeping the values"),
    choice<&R::flip, flip_names>("flip", preprocessing, "DIRECTION", "Mirror the picture before resizing"),
    option<&R::rotate, parse_degrees>("rotate", preprocessing, integer, "90|180|270", "Then turn it clockwise"),
    option<&R::crop, parse_area>("crop", preprocessing, text, "WxH", "Keep this much after resizing; also WxH+X+Y, square or a share such as 87.5%"),
    option<&R::crop_rule, parse_rule<SizeRule>>("crop-rule", preprocessing, text, "RULE", "Crop to the size that a rule of --size-rule gives"),
    choice<&R::crop_at, anchor_names>("crop-at", preprocessing, "PLACE", "The part that --crop keeps (default center)"),
    choice<&R::crop_rounding, crop_rounding_names>("crop-rounding", preprocessing, "RULE", "Where an uneven crop starts; half_even is the default under torchvision"),
    option<&R::pad, parse_area>("pad", preprocessing, text, "WxH", "Put the result on a canvas of --fill; also WxH+X+Y, square or a share"),
    option<&R::pad_rule, parse_rule<SizeRule>>("pad-rule", preprocessing, text, "RULE", "Pad to the size that a rule of --size-rule gives"),
    option<&R::border, parse_list<parse_integer>>("border", preprocessing, integers, "N|X,Y|L,T,R,B", "Pad by this much on each side"),
    option<&R::pad_multiple, parse_length>("pad-multiple", preprocessing, integer, "N", "Pad each side up to a multiple of N"),
    choice<&R::pad_at, anchor_names>("pad-at", preprocessing, "PLACE", "Where the picture lies on the canvas (default center)"),
    choice<&R::pad_rounding, crop_rounding_names>("pad-rounding", preprocessing, "RULE", "Where the picture starts on an uneven canvas (default floor)"),
    choice<&R::pad_mode, pad_mode_names>("pad-mode", preprocessing, "RULE", "What a pad adds, as for --edge"),
    option<&R::tiles, parse_rule<TileRule>>("tiles", preprocessing, text, "WxH|RULE", "Cut the picture into tiles, and stack what the later steps make of each"),
    option<&R::divide, parse_number>("divide", preprocessing, number, "D", "Divide by this, such as 255, giving float32"),
    option<&R::mean, parse_values>("mean", preprocessing, numbers, "V[,V...]", "Then subtract this from each channel"),
    option<&R::std, parse_values>("std", preprocessing, numbers, "V[,V...]", "Then divide each channel by this"),
    option<&R::clamp, parse_values>("clamp", preprocessing, numbers, "LOW,HIGH", "Then hold the values within this range"),
    option<&R::dtype, parse_dtype>("dtype", preprocessing, text, "TYPE", "The output's type; values are rounded, and refused if they do not fit"),
    option<&R::depth, parse_depth>("depth", preprocessing, integer, "8|16", "The output's bits, from full range to full range (0 to 1 for floats)"),
    option<&R::truncate, parse_bool>("truncate", preprocessing, toggle, "", "With --dtype or --depth, drop the fraction as astype does"),
    option<&R::out_layout, parse_layout>("out-layout", preprocessing, text, "LAYOUT", "The output's axes, such as NCHW"),
    option<&R::patches, parse_rule<PatchRule>>("patches", preprocessing, text, "N[,key=value...]", "List the picture's patches of N by N, as a vision transformer takes them"),
    option<&R::outputs, parse_output_list>("outputs", preprocessing, text, "NAME=KIND,...", "Further outputs for .npz, such as pixel_mask=mask"),
});
// clang-format on

}  // namespace

std::span<const Option> request_options() { return options; }

const Option* find_option(std::string_view name) {
  // Lowering a list looks up hundreds, and a random crop lowers one for each picture.
  static const auto by_name = [] {
    std::unordered_map<Text, const Option*> all;
    for (const Option& option : options) all.emplace(option.name, &option);
    return all;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::vector<std::string_view> given_options(const Request& group, OptionNames names) {
  std::vector<Text> given;
  std::ranges::copy_if(names, std::back_inserter(given),
                       [&](Text name) { return !find_option(name)->get(group).empty(); });
  return given;
}

std::int64_t parse_length(std::string_view text) {
  const std::int64_t length =
      parse_integer(text.substr(0, text.size() - (text.ends_with("px") ? 2 : 0)));
  if (length < 1) fail("a length must be at least 1, not ", length);
  return length;
}

std::string parse_layout(std::string_view text) {
  return std::string(layout_names.at(parse_choice("layout", text, layout_names)));
}

std::string_view name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }
std::string_view name_of(Coord coord) { return coord_names.at(static_cast<std::size_t>(coord)); }
std::string_view name_of(Nearest nearest) {
  return nearest_names.at(static_cast<std::size_t>(nearest));
}
std::string_view name_of(Edge edge) { return edge_names.at(static_cast<std::size_t>(edge)); }

}  // namespace halfpixel
