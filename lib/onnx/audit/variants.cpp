#include "onnx/audit/variants.hpp"

#include <algorithm>

#include "analysis/measure/wording.hpp"

namespace halfpixel::onnx::auditing {
namespace {

template <class Value>
void vary_over(std::vector<Attributes>& variants, Value Attributes::* attribute,
               const std::vector<Value>& values) {
  const std::size_t count = variants.size();
  for (const Value& value : values) {
    for (std::size_t k = 0; k < count && value != variants[0].*attribute; ++k) {
      Attributes variant = variants[k];
      variant.*attribute = value;
      variants.push_back(std::move(variant));
    }
  }
}

}  // namespace

std::vector<AttributeChange> changes_between(const Attributes& from, const Attributes& to) {
  std::vector<AttributeChange> changes{
      {"coordinate_transformation_mode", from.coordinates, to.coordinates},
      {"nearest_mode", from.nearest, to.nearest},
      {"cubic_coeff_a", brief(from.cubic_a, 6), brief(to.cubic_a, 6)},
      {"exclude_outside", from.exclude_outside ? "1" : "0", to.exclude_outside ? "1" : "0"},
      {"antialias", from.antialias ? "1" : "0", to.antialias ? "1" : "0"}};
  std::erase_if(changes, [](const AttributeChange& change) { return change.from == change.to; });
  return changes;
}

std::vector<Attributes> variants_of(const Resizing& node) {
  const Attributes& own = node.attributes;
  std::vector<Attributes> variants{own};
  if (node.opset < 11) return variants;
  if (own.mode == "nearest") {
    vary_over<std::string>(variants, &Attributes::nearest,
                           {"floor", "round_prefer_floor", "round_prefer_ceil", "ceil"});
  }
  if (own.mode != "nearest" && node.opset >= 18) {
    vary_over<bool>(variants, &Attributes::antialias, {!own.antialias});
  }
  vary_over<bool>(variants, &Attributes::exclude_outside,
                  {own.mode != "nearest" && !own.exclude_outside});
  if (own.mode == "cubic") vary_over<float>(variants, &Attributes::cubic_a, {-0.75F, -0.5F});
  vary_over<std::string>(variants, &Attributes::coordinates,
                         {"half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"});
  std::ranges::stable_sort(variants, {}, [&](const Attributes& variant) {
    return changes_between(own, variant).size();
  });
  return variants;
}

Resizing with_attributes(Resizing node, const Attributes& attributes) {
  node.attributes = attributes;
  if (attributes.coordinates != "tf_crop_and_resize") node.roi.clear();
  return node;
}

}  // namespace halfpixel::onnx::auditing
