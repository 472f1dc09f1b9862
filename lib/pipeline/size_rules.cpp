#include "pipeline/size_rules.hpp"

#include "pipeline/formulas/model_rules.hpp"

namespace halfpixel {

SizeRule::SizeRule(std::string_view text)
    : rule(text, entry_named(formula::ModelRules<double>::table, text).keys) {}

Size SizeRule::operator()(Size from) const {
  return plain(size_by(*this, formula::Sides<std::int64_t>::of(from)));
}

std::optional<double> SizeRule::factor(Size from) const {
  return factor_by(*this, formula::Sides<std::int64_t>::of(from));
}

}  // namespace halfpixel
