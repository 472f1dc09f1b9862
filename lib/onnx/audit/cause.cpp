#include "onnx/audit/cause.hpp"

#include "analysis/measure/wording.hpp"
#include "onnx/audit/variants.hpp"

namespace halfpixel::onnx::auditing {
namespace {

/// Past this sum of lengths, trying every variant would take seconds.
constexpr double most_searched_lengths = 1 << 15;

/// The specification has every attribute that ONNX Runtime refuses to combine.
bool computes(const diagnosis::Yardstick& result, const Resizing& node) {
  for (const std::string_view framework : {"onnxruntime", "onnx"}) {
    try {
      return have_same_weights(result,
                               recipe_for(request_of(node, profile_of(node, framework)), node));
    } catch (const Error&) {
      continue;
    }
  }
  return false;
}

std::string export_fault(const Resizing& node, const Original& original,
                         const std::string& effect) {
  if (node.scales.empty() && !original.scales.empty()) {
    return concat("the exporter lost scale_factor=", join(original.scales, ","),
                  ", which places the samples: the node has only sizes");
  }
  return concat("the node is not the original call, ", original.profile, ": it ", effect);
}

/// The variant that the runtime really computes, in words. Empty if there is none.
std::string misreading(const diagnosis::Yardstick& result, Resizing node) {
  // The old operators' rules have names only in the new one.
  if (node.opset < 11) {
    node.opset = 11;
    node.attributes.coordinates = "asymmetric";
    node.attributes.nearest = "floor";
  }
  for (const Attributes& attributes : variants_of(node)) {
    std::vector<std::string> faults;
    for (const auto& [name, from, to] : changes_between(node.attributes, attributes)) {
      faults.push_back(from == "1" && to == "0" ? concat("ignores ", name, "=1")
                                                : concat("computes ", name, "=", from, " as ", to));
    }
    const Resizing variant = with_attributes(node, attributes);
    if (!faults.empty() && computes(result, variant)) return join(faults, ", and ");
    const bool has_own_scale = !node.scales.empty() || node.attributes.aspect_policy != "stretch";
    if (has_own_scale && variant.roi.empty() &&
        computes(result, variant.with_sizes(variant.output()))) {
      faults.emplace_back("places samples by the ratio of the lengths, not by the scale");
      return join(faults, ", and ");
    }
  }
  return {};
}

}  // namespace

std::string cause_of(const Judge& judge, const Outcome& outcome) {
  const Resizing& node = judge.node();
  const diagnosis::Yardstick result(outcome.recipe.value(), 1);
  if (have_same_weights(result, judge.reference().recipe())) {
    return node.roi.empty() ? "has the right weights, but values that overflow or are clamped"
                            : "extrapolates other outputs, or with another value";
  }
  const bool picks = node.attributes.mode == "nearest";
  const double shift = significant(outcome.finding.max_shift, 2);
  std::string cause = picks ? "picks other samples" : "has other weights";
  if (shift >= 0.005) cause += concat(", up to ", counted(shift, "source pixel"), " away");
  if (lengths_of(node) > most_searched_lengths) return cause;

  std::string of_export;
  if (node.original && !computes(judge.reference(), node)) {
    of_export = export_fault(node, *node.original, cause);
    if (computes(result, node)) return of_export;
    of_export.insert(0, "; also, ");
  }
  const std::string misread = misreading(result, node);
  return (misread.empty() ? cause : misread) + of_export;
}

}  // namespace halfpixel::onnx::auditing
