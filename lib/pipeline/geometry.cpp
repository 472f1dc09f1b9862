#include "pipeline/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/limits.hpp"
#include "core/overloaded.hpp"
#include "core/text.hpp"
#include "pipeline/options.hpp"
#include "pipeline/spacing.hpp"

namespace halfpixel {
namespace {

/// It holds the product of two lengths exactly.
using Wide = long double;

std::int64_t rounded(Wide length, std::optional<SizeRounding> rounding) {
  length = std::min<Wide>(length, 0x1p62);
  switch (rounding.value_or(SizeRounding::half_up)) {
    case SizeRounding::half_up: return std::llround(length);
    case SizeRounding::half_even: return std::llrint(length);
    case SizeRounding::floor: return static_cast<std::int64_t>(std::floor(length));
    default: return static_cast<std::int64_t>(std::ceil(length));
  }
}

/// length * to / from, and at least 1.
std::int64_t in_proportion(Wide length, Wide to, Wide from, std::optional<SizeRounding> rounding) {
  return std::max<std::int64_t>(rounded(length * to / from, rounding), 1);
}

/// DETR's rule. It works in double, so that the longer side may come out one short of its limit.
Size sized_like_detr(Extent from, std::int64_t short_edge, std::int64_t max_edge) {
  const auto [from_short, from_long] = std::minmax(from.width, from.height);
  auto exact = static_cast<double>(short_edge);
  if (from_long / from_short * exact > static_cast<double>(max_edge)) {
    exact = static_cast<double>(max_edge) * from_short / from_long;
  }
  if (std::rint(exact) == from_short) return {std::llround(from.width), std::llround(from.height)};
  const auto shorter = static_cast<std::int64_t>(std::rint(exact));
  const auto longer = static_cast<std::int64_t>(exact * from_long / from_short);
  return from.width < from.height ? Size{shorter, longer} : Size{longer, shorter};
}

/// No length falls below one multiple.
std::int64_t to_multiple(double length, std::int64_t multiple,
                         std::optional<SizeRounding> rounding) {
  const std::int64_t count = rounded(length / static_cast<double>(multiple), rounding);
  return multiple * std::clamp<std::int64_t>(count, 1, longest_axis + 1);
}

}  // namespace

Size GivenSize::size_for(Extent from, std::optional<SizeRounding> rounding) const {
  const auto [width, height] = size;
  return {width != 0 ? width : in_proportion(from.width, height, from.height, rounding),
          height != 0 ? height : in_proportion(from.height, width, from.width, rounding)};
}

Size ShortEdge::size_for(Extent from, std::optional<SizeRounding> rounding) const {
  if (max_edge && rule == MaxEdgeRule::detr) return sized_like_detr(from, length, *max_edge);
  rounding = rounding.value_or(SizeRounding::floor);
  const auto [from_short, from_long] = std::minmax(from.width, from.height);
  std::int64_t shorter = length;
  std::int64_t longer = in_proportion(from_long, length, from_short, rounding);
  if (max_edge && longer > *max_edge) {
    shorter = rounded(static_cast<Wide>(*max_edge) * shorter / longer, rounding);
    longer = *max_edge;
  }
  return from.width <= from.height ? Size{shorter, longer} : Size{longer, shorter};
}

Size Bounds::size_for(Extent from, std::optional<SizeRounding> rounding) const {
  const bool width_is_tighter =
      static_cast<Wide>(size.width) * from.height <= static_cast<Wide>(size.height) * from.width;
  const Size side = width_is_tighter != covers ? Size{size.width, 0} : Size{0, size.height};
  return GivenSize{side}.size_for(from, rounding);
}

Size Ruled::size_for(Extent from, std::optional<SizeRounding> /*rounding*/) const {
  const auto whole = [](double length) { return std::max<std::int64_t>(std::llround(length), 1); };
  return rule({whole(from.width), whole(from.height)});
}

void SizeRules::apply(std::span<std::int64_t> lengths, std::span<const double> from) const {
  const std::int64_t unit = multiple.value_or(1);
  std::vector<double> wanted(lengths.begin(), lengths.end());
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    if (!enlarges) wanted[k] = std::min(wanted[k], from[k]);
    lengths[k] = to_multiple(wanted[k], unit, rounding);
  }
  if (min_pixels || max_pixels) {
    if (lengths.size() < 2) fail(min_pixels ? "--min-pixels" : "--max-pixels", " needs a height");
    const std::size_t y = lengths.size() - 2;
    const std::size_t x = y + 1;
    const double area = static_cast<double>(lengths[y]) * static_cast<double>(lengths[x]);
    const auto most = static_cast<double>(max_pixels.value_or(0));
    const auto least = static_cast<double>(min_pixels.value_or(0));
    // The order of these operations is that of Qwen2-VL's rule, since it decides whole results.
    for (const std::size_t k : {y, x}) {
      if (max_pixels && area > most) {
        const double excess = std::sqrt(wanted[y] * wanted[x] / most);
        lengths[k] = to_multiple(wanted[k] / excess, unit, SizeRounding::floor);
      } else if (area < least) {
        const double lack = std::sqrt(least / (wanted[y] * wanted[x]));
        lengths[k] = to_multiple(wanted[k] * lack, unit, SizeRounding::ceil);
      }
    }
  }
  for (std::size_t k = 0; k < lengths.size() && !enlarges; ++k) {
    lengths[k] = std::min(lengths[k], to_multiple(std::ceil(from[k]), unit, SizeRounding::floor));
  }
}

Geometry geometry_of(const Request& group) {
  if (const auto given = given_options(group, geometry_options); given.size() > 1) {
    fail("--", join(given, " and --"), " each set the geometry; give one");
  }
  if (group.max_edge && !group.short_edge)
    fail("--max-edge needs --short-edge; --fit limits both sides");
  if (!group.shape.empty()) {
    for (const std::int64_t length : group.shape) check_length("--shape", length);
    return ListedLengths{group.shape, group.axes};
  }
  for (const double factor : group.scale) {
    if (!(factor > 0)) fail("--scale must be above zero, not ", factor);
  }
  if (!group.scale.empty()) return Factors{group.scale, group.axes};
  if (!group.axes.empty()) fail("--axes needs --shape or --scale");
  if (!group.spacing.empty()) return spacing_of(group);
  if (group.size) {
    const auto [width, height] = *group.size;
    if (width != 0 || height == 0) check_length("--size", width);
    if (height != 0) check_length("--size", height);
    return GivenSize{*group.size};
  }
  if (group.short_edge) {
    check_length("--short-edge", *group.short_edge);
    if (!group.max_edge) return ShortEdge{*group.short_edge};
    if (group.max_edge_rule != MaxEdgeRule::detr && *group.max_edge <= *group.short_edge)
      fail("--max-edge must exceed --short-edge");
    return ShortEdge{*group.short_edge, group.max_edge, group.max_edge_rule};
  }
  if (!group.size_rule.empty()) return Ruled{SizeRule(group.size_rule)};
  if (!group.fit && !group.cover) return SameSize{};
  const Size size = group.fit ? *group.fit : *group.cover;
  for (const auto length : {size.width, size.height})
    check_length(group.fit ? "--fit" : "--cover", length);
  return Bounds{size, !group.fit};
}

SizeRules size_rules_of(const Request& group) {
  SizeRules rules{std::nullopt, group.enlarge, group.multiple_of, group.min_pixels,
                  group.max_pixels};
  if (rules.multiple) check_length("--multiple-of", *rules.multiple);
  if (rules.max_pixels && *rules.max_pixels < rules.min_pixels.value_or(1))
    fail("--max-pixels must be at least ", rules.min_pixels ? "--min-pixels" : "1");
  if (const std::int64_t unit = rules.multiple.value_or(1);
      rules.max_pixels && unit * unit > *rules.max_pixels)
    fail("--max-pixels must be at least ", unit * unit,
         ", since each side is at least --multiple-of");
  if (group.size_rounding && !group.size_rule.empty() && !rules.multiple)
    fail("--size-rounding cannot go with a preset's or a model's --size-rule, which has its own");
  if (rules.set_a_size() || !given_options(group, geometry_options).empty()) {
    rules.rounding = group.size_rounding;
  } else {
    rules.enlarges = true;
  }
  return rules;
}

void write_geometry(const Geometry& geometry, const SizeRules& rules, Request& group) {
  std::visit(
      Overloaded{
          [](const SameSize&) {},
          [&](const Ruled& ruled) { group.size_rule = ruled.rule.text(); },
          [&](const ListedLengths& listed) {
            group.shape = listed.lengths;
            group.axes = listed.axes;
          },
          [&](const Factors& listed) {
            group.scale = listed.factors;
            group.axes = listed.axes;
          },
          [&](const Spacing& spacing) { group.spacing = spacing.sizes; },
          [&](const GivenSize& given) { group.size = given.size; },
          [&](const ShortEdge& edge) {
            group.short_edge = edge.length;
            group.max_edge = edge.max_edge;
            group.max_edge_rule = edge.rule;
          },
          [&](const Bounds& bounds) { (bounds.covers ? group.cover : group.fit) = bounds.size; },
      },
      geometry);
  group.size_rounding = rules.rounding;
  group.enlarge = rules.enlarges;
  group.multiple_of = rules.multiple;
  group.min_pixels = rules.min_pixels;
  group.max_pixels = rules.max_pixels;
}

std::int64_t scaled_length(double length, double factor, std::optional<SizeRounding> rounding) {
  const double product = length * factor;
  const double tie = std::rint(2 * product) / 2;
  const double slack = 2 * std::numeric_limits<double>::epsilon() * product;
  return rounded(std::abs(product - tie) <= slack ? tie : product, rounding);
}

void check_length(std::string_view flag, std::int64_t length) {
  if (length < 1 || length > longest_axis) {
    fail(flag, ": the length ", length, " is not between 1 and ", longest_axis);
  }
}

}  // namespace halfpixel
