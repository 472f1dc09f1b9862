#include "pipeline/size_rules.hpp"

#include "pipeline/formulas/model_rules.hpp"
#include "pipeline/ruled_box.hpp"

namespace halfpixel {

SizeRule::SizeRule(std::string_view text)
    : rule(text, entry_named(formula::ModelRules<double>::table, text).keys) {}

Size SizeRule::operator()(Size from) const {
  return plain(size_by(*this, formula::Sides<std::int64_t>::of(from)));
}

std::optional<double> SizeRule::factor(Size from) const {
  return factor_by(*this, formula::Sides<std::int64_t>::of(from));
}

bool SizeRule::has_corner() const {
  return formula::entry_for<std::int64_t>(*this).corner != nullptr;
}

bool picks_box(const Geometry& geometry) {
  const auto* const ruled = std::get_if<Ruled>(&geometry);
  return ruled != nullptr && formula::entry_for<std::int64_t>(ruled->rule).region != nullptr;
}

std::vector<double> box_picked_by(const Geometry& geometry, Extent from) {
  const SizeRule& rule = std::get<Ruled>(geometry).rule;
  const auto& entry = formula::entry_for<std::int64_t>(rule);
  const formula::Sides<double> sides{from.width, from.height};
  const auto [width, height] = entry.region(rule.rule, sides);
  const auto [left, top] = entry.corner != nullptr ? entry.corner(rule.rule, sides)
                                                   : formula::Sides{(from.width - width) / 2,
                                                                    (from.height - height) / 2};
  return {left, top, left + width, top + height};
}

}  // namespace halfpixel
