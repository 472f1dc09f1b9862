#include "onnx/audit/survey.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "onnx/audit/inputs.hpp"
#include "onnx/audit/sweep.hpp"
#include "onnx/audit/torch_call.hpp"
#include "onnx/file/messages.hpp"
#include "onnx/shapes/rules.hpp"

namespace halfpixel::onnx::auditing {
namespace {

constexpr std::int64_t longest_audited_axis = 1 << 20;
/// For all the trials together, in the units of `Inference::work`.
constexpr std::int64_t trials_work = 3'000'000;

std::string short_text(std::string_view text, std::size_t longest) {
  return text.size() > longest ? concat(text.substr(0, longest), "...") : std::string(text);
}

std::string label_of(const NodeProto& node, std::size_t longest) {
  const bool is_named = !node.name().empty() || node.output().empty();
  return short_text(is_named ? node.name() : node.output(0), longest);
}

std::string label_of(const shapes::Hop& hop) {
  constexpr std::size_t longest = 200;
  const NodeProto& node = *hop.node;
  const std::string& part =
      hop.attribute >= 0 ? node.attribute(hop.attribute).name() : node.op_type();
  return concat(label_of(node, longest), " (", short_text(part, longest), ")");
}

Attributes attributes_of(const shapes::Operands& node, const shapes::ResizeArguments& arguments) {
  Attributes given;
  const auto read = [&](std::string_view name, std::string& value) {
    value = short_text(node.text(name, value), 100);
  };
  read("mode", given.mode);
  read("coordinate_transformation_mode", given.coordinates);
  read("nearest_mode", given.nearest);
  if (!arguments.sizes.empty()) read("keep_aspect_ratio_policy", given.aspect_policy);
  given.cubic_a = node.real("cubic_coeff_a", given.cubic_a);
  given.extrapolation = node.real("extrapolation_value", 0);
  if (std::isnan(given.cubic_a) || std::isnan(given.extrapolation)) throw shapes::Misfit();
  given.exclude_outside = node.integer("exclude_outside", 0) != 0;
  given.antialias = node.integer("antialias", 0) != 0;
  if (!node.list("axes").empty()) given.axes.assign(arguments.axes.begin(), arguments.axes.end());
  return given;
}

/// Nothing if its scales, sizes, region or axes do not fit its input.
std::optional<Resizing> resizing_of(const shapes::Operands& node) try {
  const shapes::ResizeArguments arguments = shapes::resize_arguments(node);
  const bool is_upsample = node.node->op_type() == "Upsample";
  const std::size_t source = arguments.source;
  Resizing call{
      .opset = is_upsample ? std::min<std::int64_t>(node.opset, 9) : node.opset,
      .attributes = attributes_of(node, arguments),
      .surroundings = {.origin = source == 0 ? shapes::Origin::constant : node.input(source).origin,
                       .states_mode = node.attribute("mode") != nullptr,
                       .is_blocked = node.input(0).storage != shapes::Storage::plain,
                       .is_from_pytorch = node.model->proto.producer_name() == "pytorch"},
      .dtype = node.input(0).dtype.value_or(DType::float32),
      .input = arguments.input,
      .scales = arguments.scales,
      .sizes = arguments.sizes,
      .roi = arguments.roi};
  for (const Numbers* numbers : {&call.scales, &call.sizes}) {
    if (std::ranges::any_of(*numbers, [](double number) { return number <= 0; })) return {};
  }
  call.original = recorded_torch_call(*node.node, call);
  return call;
} catch (const shapes::Misfit&) {
  return std::nullopt;
} catch (const shapes::TooLittleKnown&) {
  return std::nullopt;
}

bool is_too_large(const Resizing& call) {
  const auto is_past = [](const Numbers& shape) {
    return shapes::product(shape) > 0x1p56 ||
           std::ranges::any_of(shape, [](double length) { return length > longest_audited_axis; });
  };
  Numbers original = call.input;
  for (std::size_t k = 0; call.original && k + 2 < original.size(); ++k) {
    if (!call.original->scales.empty()) original[k + 2] *= call.original->scales[k];
    if (!call.original->sizes.empty()) original[k + 2] = call.original->sizes[k];
  }
  return is_past(call.input) || is_past(call.output()) || is_past(original);
}

/// Leaves in `call` only the numbers that `other` has too, on the axes that `is_compared` names.
void keep_shared(Resizing& call, const Resizing& other, const auto& is_compared) {
  const std::vector<std::size_t> listed = call.listed_axes();
  for (Numbers Resizing::* const list :
       {&Resizing::input, &Resizing::scales, &Resizing::sizes, &Resizing::roi}) {
    Numbers& ours = call.*list;
    const Numbers& theirs = other.*list;
    for (std::size_t k = 0; k < ours.size(); ++k) {
      if (!is_compared(list == &Resizing::input ? k : listed[k % listed.size()])) continue;
      if (ours.size() != theirs.size() || ours[k] != theirs[k]) ours[k] = shapes::unknown;
    }
  }
}

/// A length on which several trials agree is taken for fixed, even where the declared shapes do not
/// show that. A batch and channels hardly vary in the trials, so for them only those shapes count.
Resizing shared_by(const std::vector<Resizing>& trials, const Resizing& declared) {
  if (trials.empty()) return declared;
  Resizing shared = trials[0];
  for (const Resizing& trial : trials) keep_shared(shared, trial, [](std::size_t) { return true; });
  keep_shared(shared, declared, [&](std::size_t axis) {
    return trials.size() == 1 || (axis < 2 && !trials[0].is_spatial(axis));
  });
  return shared;
}

void add_samples(Site& site, std::vector<Resizing> calls) {
  for (Resizing& call : calls) {
    if (is_within_limits(call) && std::ranges::count(site.samples, call) == 0) {
      site.samples.push_back(std::move(call));
    }
  }
}

void choose_samples(Site& site, const std::vector<Resizing>& trials) {
  const Resizing& known = site.known;
  if (known.has_one_size()) {
    add_samples(site, sweep_of(trials.empty() ? known : trials[0]));
    return;
  }
  const bool follows_inputs =
      !trials.empty() && std::ranges::all_of(trials, &Resizing::has_one_size);
  for (const Resizing& trial : trials) {
    if (follows_inputs) add_samples(site, sweep_of(trial));
  }
  // Sizes that the model computes come in pairs of its own, and others would never occur.
  const bool has_own_rule = (known.original && !known.original->scales.empty()) ||
                            !known.size_factors.empty() ||
                            (shapes::are_known(known.scales) && shapes::are_known(known.sizes));
  if (!follows_inputs || has_own_rule) add_samples(site, sweep_of(known));
  site.swept = concat(site.samples.size(), " sizes, as ",
                      follows_inputs ? "its shapes vary with the model's input"
                                     : "its shapes cannot be worked out");
}

Site site_of(const shapes::Sighting& sighting, std::vector<Resizing> trials) {
  const shapes::Operands& node = sighting.operands;
  Site site{.name = label_of(*node.node, 1000), .op = node.node->op_type(), .path = sighting.path};
  for (const shapes::Hop& hop : std::span(site.path).first(site.path.size() - 1)) {
    site.within.push_back(label_of(hop));
  }
  const std::optional<Resizing> declared = resizing_of(node);
  if (!declared && trials.empty()) {
    site.flaw = "its scales, sizes, roi or axes are not valid for its input";
    return site;
  }
  site.known = shared_by(trials, declared.value_or(Resizing{}));
  if (constexpr std::size_t sizes = 3; node.has(sizes) && !node.input(sizes).factors.empty()) {
    site.known.size_factors = size_factors_of(trials.empty() ? std::vector{site.known} : trials,
                                              node.input(sizes).factors);
    for (Resizing& trial : trials) trial.size_factors = site.known.size_factors;
  }
  site.is_guessed = !node.input(0).dtype || (!node.input(0).shape && site.known.scales.empty());
  sample_site(site, trials);
  return site;
}

}  // namespace

bool is_within_limits(const Resizing& call) {
  return !is_too_large(call) && shapes::product(call.input) > 0 &&
         shapes::product(call.output()) > 0;
}

void sample_site(Site& site, const std::vector<Resizing>& trials) {
  if (is_too_large(site.known)) {
    fail("node '", one_line(site.name), "' is too large to audit: it resizes ",
         shape_from(site.known.input), " to ", shape_from(site.known.output()),
         ", and an axis may have ", longest_audited_axis, " samples");
  }
  choose_samples(site, trials);
  if (site.samples.empty()) site.flaw = "its input or its result is empty, or far too large";
}

Survey survey_of(const Model& model, const shapes::InputShapes& given) {
  const shapes::Inference declared = shapes::infer(model, given);
  Survey survey;
  if (declared.resizes.empty()) return survey;
  if (declared.misfit != nullptr) {
    survey.notes.push_back(concat("The shapes do not fit node '", label_of(*declared.misfit, 200),
                                  "', so the model may not run at this size."));
  }

  std::vector<std::vector<Resizing>> trials(declared.resizes.size());
  std::int64_t work = 0;
  for (const shapes::InputShapes& inputs : trial_inputs(model, given)) {
    if (work > trials_work) break;
    const shapes::Inference trial = shapes::infer(model, inputs);
    work += trial.work;
    if (trial.misfit != declared.misfit && trial.misfit != nullptr) continue;
    for (std::size_t k = 0; k < trials.size(); ++k) {
      if (trial.resizes[k].is_idle) continue;
      if (auto call = resizing_of(trial.resizes[k].operands)) trials[k].push_back(std::move(*call));
    }
  }
  for (std::size_t k = 0; k < trials.size(); ++k) {
    survey.sites.push_back(site_of(declared.resizes[k], std::move(trials[k])));
  }
  return survey;
}

}  // namespace halfpixel::onnx::auditing
