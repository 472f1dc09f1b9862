#include "pipeline/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "core/overloaded.hpp"
#include "core/text.hpp"
#include "pipeline/formulas/lengths.hpp"
#include "pipeline/options.hpp"
#include "pipeline/spacing.hpp"

namespace halfpixel {

Size GivenSize::size_for(Extent from, std::optional<SizeRounding> rounding) const {
  return plain(formula::size_for(*this, formula::Sides<double>{from.width, from.height}, rounding));
}

Size ShortEdge::size_for(Extent from, std::optional<SizeRounding> rounding) const {
  return plain(formula::size_for(*this, formula::Sides<double>{from.width, from.height}, rounding));
}

Size Bounds::size_for(Extent from, std::optional<SizeRounding> rounding) const {
  return plain(formula::size_for(*this, formula::Sides<double>{from.width, from.height}, rounding));
}

Size Ruled::size_for(Extent from, std::optional<SizeRounding> /*rounding*/) const {
  const auto whole = [](double length) { return std::max<std::int64_t>(std::llround(length), 1); };
  return rule({whole(from.width), whole(from.height)});
}

void SizeRules::apply(std::span<std::int64_t> lengths, std::span<const double> from) const {
  formula::apply_rules(*this, lengths, from);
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
      fail("torchvision needs --max-edge to exceed --short-edge; DETR's --max-edge-rule does not");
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
  return formula::scaled_length(length, factor, rounding);
}

void check_length(std::string_view flag, std::int64_t length) {
  formula::checked_length(flag, length);
}

}  // namespace halfpixel
