#include "pipeline/steps.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "pipeline/options.hpp"
#include "pipeline/ruled_box.hpp"

namespace halfpixel::step {
namespace {

Native native_of(const Request& group) {
  return {group.mode,      group.coord,   group.offsets, group.nearest,
          group.antialias, group.cubic_a, group.edge};
}

void check_area(std::string_view flag, const Area& area, const std::optional<Anchor>& anchor) {
  if (area.corner && anchor) fail(flag, "-at cannot go with an offset in ", flag);
  if (area.kind == Area::Kind::percent && !(area.percentage > 0))
    fail(flag, ": a share must be above 0%");
  if (area.kind != Area::Kind::pixels) return;
  for (const std::int64_t length : {area.width, area.height}) check_length(flag, length);
}

std::optional<SizeRule> rule_in(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(SizeRule(text));
}

std::vector<std::int64_t> four_sides(std::vector<std::int64_t> border) {
  if (border.empty()) return border;
  if (border.size() == 3 || border.size() > 4) fail("--border needs N, X,Y or L,T,R,B");
  for (std::size_t k = 0; border.size() < 4; ++k) border.push_back(border[k]);
  for (const std::int64_t width : border) {
    if (width != 0) check_length("--border", width);
  }
  return border;
}

void check_luma(const Request& group) {
  if (group.color != Color::gray) fail("--luma needs --color gray");
  const auto [least, most] = std::ranges::minmax(group.luma);
  const bool are_parts = least >= 0 && most > 0 && most < 1e30;
  if (group.luma.size() != 3 || !are_parts)
    fail("--luma needs the parts of red, green and blue, such as 1,1,1; none may be negative");
}

}  // namespace

std::optional<Recolor> Recolor::from(const Request& group) {
  if (!group.luma.empty()) check_luma(group);
  if (group.color != Color::keep && group.color != Color::index)
    return Recolor{group.color, group.background, group.like, group.luma};
  if (!group.background.empty()) fail("--background needs --color rgb, bgr or gray");
  return std::nullopt;
}

void Recolor::to(Request& group) const {
  group.color = color;
  group.background = background;
  group.luma = luma;
  group.like = like;
}

std::optional<Cast> Cast::from(const Request& group) {
  return group.cast ? std::optional(Cast{*group.cast}) : std::nullopt;
}

void Cast::to(Request& group) const { group.cast = dtype; }

std::optional<Mirror> Mirror::from(const Request& group) {
  return group.flip ? std::optional(Mirror{*group.flip}) : std::nullopt;
}

void Mirror::to(Request& group) const { group.flip = direction; }

std::optional<Turn> Turn::from(const Request& group) {
  const int degrees = group.rotate.value_or(0);
  if (degrees % 90 != 0) fail("--rotate turns by 90, 180 or 270 degrees, not ", degrees);
  const int quarters = ((degrees / 90 % 4) + 4) % 4;
  return quarters == 0 ? std::nullopt : std::optional(Turn{quarters});
}

void Turn::to(Request& group) const { group.rotate = 90 * quarters; }

std::optional<Resize> Resize::from(const Request& group) {
  Resize resize{geometry_of(group), size_rules_of(group), group.roi,
                group.box,          group.like,           native_of(group)};
  if (!group.roi.empty() && !group.box.empty())
    fail("--roi and --box each pick a region; give one");
  if (picks_box(resize.geometry) && !(group.roi.empty() && group.box.empty()))
    fail("--size-rule ", group.size_rule, " picks its own region; leave out --box and --roi");
  if (!group.box.empty() && group.box.size() != 4) fail("--box needs X0,Y0,X1,Y1");
  if (!group.like.empty() && resize.native != Native{}) {
    fail("--", given_options(group, native_options).front(),
         " cannot go with --like; a profile takes its framework's own keys, as in "
         "torch:bilinear,align_corners=true");
  }
  if (group.offsets && group.coord) fail("--offsets takes the place of --coord; give one");
  if (resize == Resize{}) return std::nullopt;
  resize.fill = group.fill;
  return resize;
}

void Resize::to(Request& group) const {
  write_geometry(geometry, rules, group);
  group.roi = roi;
  group.box = box;
  group.like = like;
  group.mode = native.mode;
  group.coord = native.coord;
  group.offsets = native.offsets;
  group.nearest = native.nearest;
  group.antialias = native.antialias;
  group.cubic_a = native.cubic_a;
  group.edge = native.edge;
  group.fill = fill;
}

bool Resize::resamples() const {
  return !std::holds_alternative<SameSize>(geometry) || rules.set_a_size() || !roi.empty() ||
         !box.empty();
}

std::string_view flag_of(const Resize& resize) {
  if (!resize.like.empty()) return "like";
  Request group;
  resize.to(group);
  const auto given = given_options(group, geometry_options);
  return given.empty() ? "mode" : given[0];
}

std::optional<Crop> Crop::from(const Request& group) {
  if (group.crop && !group.crop_rule.empty())
    fail("--crop-rule takes the place of --crop; give one");
  if (!group.crop && group.crop_rule.empty()) {
    if (group.crop_rounding) fail("--crop-rounding needs --crop");
    if (group.crop_at) fail("--crop-at needs --crop");
    return std::nullopt;
  }
  if (group.crop) check_area("--crop", *group.crop, group.crop_at);
  const std::optional<SizeRule> rule = rule_in(group.crop_rule);
  if (rule && rule->has_corner() && group.crop_at)
    fail("--crop-at cannot move ", rule->rule.name(), ", which has a place of its own");
  return Crop{group.crop.value_or(Area{}),
              group.crop_at,
              group.crop_rounding,
              group.size_rounding,
              group.like,
              group.fill,
              rule};
}

void Crop::to(Request& group) const {
  if (rule) group.crop_rule = rule->text();
  if (!rule) group.crop = area;
  group.crop_at = anchor;
  group.crop_rounding = rounding;
  group.size_rounding = size_rounding;
  group.like = like;
  group.fill = fill;
}

std::optional<Pad> Pad::from(const Request& group) {
  if (group.pad && !group.pad_rule.empty()) fail("--pad-rule takes the place of --pad; give one");
  if (!group.pad && !group.pad_multiple && group.pad_rule.empty()) {
    if (group.pad_at) fail("--pad-at needs --pad or --pad-multiple");
    if (group.pad_rounding) fail("--pad-rounding needs --pad or --pad-multiple");
    if (group.border.empty() && group.pad_mode)
      fail("--pad-mode needs --pad, --pad-multiple or --border");
    if (group.border.empty()) return std::nullopt;
  }
  if (group.pad) check_area("--pad", *group.pad, group.pad_at);
  if (group.pad && group.pad->kind == Area::Kind::percent && group.pad->percentage < 100)
    fail("--pad: a share must be at least 100%; --border pads by pixels");
  if (group.pad_multiple) check_length("--pad-multiple", *group.pad_multiple);
  return Pad{group.pad,    four_sides(group.border), group.pad_multiple,
             group.pad_at, group.pad_mode,           group.size_rounding,
             group.fill,   rule_in(group.pad_rule),  group.pad_rounding};
}

void Pad::to(Request& group) const {
  group.pad = area;
  if (rule) group.pad_rule = rule->text();
  group.border = border;
  group.pad_multiple = multiple;
  group.pad_at = anchor;
  group.pad_rounding = rounding;
  group.pad_mode = mode;
  group.size_rounding = size_rounding;
  group.fill = fill;
}

std::optional<Normalize> Normalize::from(const Request& group) {
  if (!group.divide && group.mean.empty() && group.std.empty()) return std::nullopt;
  const auto is_zero = [](double value) { return static_cast<float>(value) == 0; };
  if (is_zero(group.divide.value_or(1))) fail("--divide cannot be zero");
  if (std::ranges::any_of(group.std, is_zero)) fail("--std cannot be zero");
  return Normalize{group.divide, group.mean, group.std};
}

void Normalize::to(Request& group) const {
  group.divide = divide;
  group.mean = mean;
  group.std = std;
}

std::optional<Clamp> Clamp::from(const Request& group) {
  const std::vector<double>& ends = group.clamp;
  if (ends.empty()) return std::nullopt;
  if (ends.size() != 2 || !(ends[0] <= ends[1])) fail("--clamp needs LOW,HIGH, such as 0,255");
  return Clamp{ends[0], ends[1]};
}

void Clamp::to(Request& group) const { group.clamp = {lowest, highest}; }

std::optional<Retype> Retype::from(const Request& group) {
  if (group.dtype && group.depth) fail("--dtype and --depth each set the output's type; give one");
  if (group.dtype) return Retype{*group.dtype, false, group.truncate};
  if (!group.depth) {
    if (group.truncate) fail("--truncate needs --dtype or --depth");
    return std::nullopt;
  }
  if (group.depth != 8 && group.depth != 16) fail("--depth is 8 or 16, not ", *group.depth);
  return Retype{group.depth == 8 ? DType::uint8 : DType::uint16, true, group.truncate};
}

void Retype::to(Request& group) const {
  if (is_depth) {
    group.depth = static_cast<int>(8 * size_of(dtype));
  } else {
    group.dtype = dtype;
  }
  group.truncate = truncates;
}

std::optional<Arrange> Arrange::from(const Request& group) {
  if (!group.out_layout.empty()) return Arrange{parse_layout(group.out_layout)};
  return group.color == Color::gray ? std::optional(Arrange{}) : std::nullopt;
}

void Arrange::to(Request& group) const { group.out_layout = layout; }

}  // namespace halfpixel::step
